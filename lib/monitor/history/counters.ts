import { ALL_ENDINGS } from '@/lib/rules/runs/endings';
import { Sums } from '@/lib/rules/spend/sums';
import type { Counter } from '@/lib/monitor/handle';
import { readCounters, saveCounters } from '@/lib/store/counters';
import { Ledger } from '@/lib/store/ledger';
import { cached, nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';

function countersIn({ total, by }: Sums): Counter[] {
  const [all, lost] = [total.all.total, total.lost.total];
  const amounts = {
    tokens_total: all.tokens,
    lost_tokens_total: lost.tokens ?? 0,
    usd_total: all.usd,
    lost_usd_total: all.usd === null ? null : (lost.usd ?? 0),
  };
  return [
    ...ALL_ENDINGS.map((label): Counter => ({
      metric: 'runs_total',
      label,
      value: by.ending.get(label)?.counts.allRuns ?? 0,
    })),
    ...Object.entries(all.tokens ? amounts : {}).flatMap(([metric, value]) =>
      value === null ? [] : [{ metric, value } as Counter],
    ),
  ];
}

/**
 * A board's totals since its first run. Correcting history can lower one, and Prometheus would read any fall as a restart
 * and count the whole total again. So each holds at the highest value that was ever handed out, across restarts too.
 */
export class Counters {
  private readonly highest = new Map<string, number>();
  private isSaved = true;
  private readonly totals: () => Counter[];

  constructor(
    private readonly ledger: Ledger,
    world: Pick<World, 'clock' | 'tariff' | 'policy'>,
  ) {
    const ever = { since: 0, until: Number.MAX_SAFE_INTEGER };
    this.totals = cached(
      world.clock,
      Infinity,
      () => [ledger.view.version, world.policy],
      () => countersIn(ledger.view.days(world.tariff(), nowOf(world.clock)).sumsIn(ever, 'totals')),
    );
  }

  read(): Counter[] {
    const saved = readCounters(this.ledger.store, this.ledger.board.id);
    return this.totals().map((counter) => {
      const name = `${counter.metric} ${counter.label ?? ''}`;
      const before = Math.max(this.highest.get(name) ?? 0, saved.find((row) => row.name === name)?.value ?? 0);
      this.isSaved &&= counter.value <= before;
      this.highest.set(name, Math.max(before, counter.value));
      return { ...counter, value: Math.max(before, counter.value) };
    });
  }

  save(): void {
    if (this.isSaved) return;
    saveCounters(this.ledger.store, this.ledger.board.id, this.highest);
    this.isSaved = true;
  }
}
