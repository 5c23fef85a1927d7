import type { Window } from '@/lib/rules/spend/calendar';
import { Ledger } from '@/lib/store/ledger';
import { nowOf, pace } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';

const RECHECK_MS = 10_000;
const DAYS_A_WRITE = { most: 8, ms: 8 };

/** Sums up the past days of one board whose sums are missing, newest first. */
export class DayKeeper {
  private queue: Window[] = [];
  private checked = '';
  private readonly mayCheck: () => boolean;

  constructor(
    private readonly ledger: Ledger,
    private readonly world: Pick<World, 'clock' | 'tariff'>,
  ) {
    this.mayCheck = pace(world.clock, RECHECK_MS);
  }

  /** Returns whether there was anything to do. */
  step(): boolean {
    if (this.queue.length === 0 && !this.mayCheck()) return false;
    const now = nowOf(this.world.clock);
    const days = this.ledger.view.days(this.world.tariff(), now);
    const state = [
      this.ledger.view.version,
      Math.floor(now / 86400),
      JSON.stringify([...this.world.tariff().prices]),
    ].join();
    if (this.queue.length === 0 && state !== this.checked) this.queue = days.unsummed();
    this.checked = state;
    if (this.queue.length === 0) return false;

    const deadline = performance.now() + DAYS_A_WRITE.ms;
    this.ledger.store.write(() => {
      for (const span of this.queue.slice(0, DAYS_A_WRITE.most)) {
        this.queue.shift();
        days.save(span);
        if (performance.now() >= deadline) break;
      }
    });
    return true;
  }
}
