import { onWrite } from '@/lib/hermes/change';
import type { Clock } from '@/lib/monitor/clock';
import { Lull } from './lull';

/** With no sign of a write, a board is still looked at this often, since some file systems report none. */
export const IDLE_POLL_MS = { active: 500, resting: 3000 };
/** A commit shows only once it is synced, so after a sign of a write the board is looked at on every turn for this long. */
const ALERT_MS = 2000;
const FIRST_RECHECK_MS = 25;

/** Decides, turn by turn, whether a board is worth a look. */
export class Attention {
  isDue = true;
  private readonly lull: Lull;
  private polledMs = -Infinity;
  private stirredMs = -Infinity;
  private stopListening: (() => void) | null = null;

  constructor(
    private readonly file: string,
    private readonly clock: Clock,
  ) {
    this.lull = new Lull(file);
  }

  /** A burst of commits is under way. */
  get awaitsLull(): boolean {
    return this.lull.isAwaited;
  }

  get isFlooded(): boolean {
    return this.lull.isFlooded;
  }

  /** After a write, each wait is twice the last. */
  get nextLookInMs(): number {
    return this.awaitsLull ? this.lull.msLeft : Math.max(FIRST_RECHECK_MS, this.clock.elapsedMs() - this.stirredMs);
  }

  stir(): void {
    this.stirredMs = this.clock.elapsedMs();
  }

  check(wake: () => void, isResting: boolean): void {
    this.stopListening ??= onWrite(this.file, () => {
      this.stir();
      wake();
    });
    const isAlert = this.awaitsLull || this.clock.elapsedMs() - this.stirredMs < ALERT_MS;
    this.isDue = isAlert || this.clock.elapsedMs() - this.polledMs >= IDLE_POLL_MS[isResting ? 'resting' : 'active'];
    if (!this.isDue) return;
    this.polledMs = this.clock.elapsedMs();
    this.lull.check(this.clock.elapsedMs());
    this.isDue = this.lull.mayRefresh;
  }

  /** The next check listens afresh, as it must when the folder may have been replaced. */
  release(): void {
    this.stopListening?.();
    this.stopListening = null;
  }
}
