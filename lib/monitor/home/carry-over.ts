import type { AlertHost, Boards } from '@/lib/monitor/handle';
import { newestIn } from '@/lib/rules/runs/progress';
import { dayNamer } from '@/lib/rules/spend/calendar';
import { spentBefore, totalBetween, type RunTotal } from '@/lib/rules/spend/carry-over';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { spendOf } from '@/lib/rules/spend/tally';
import { unlessStoreFails } from '@/lib/store/faults';
import { saveTotals, totalsOf } from '@/lib/store/run-totals';
import { sumOf } from '@/lib/util/collections';

/** When a going run's session was last written to, once it has been found. */
export function lastSignOf({ boards }: Boards, run: LedgerRun): number | null {
  const session = boards.find(({ slug }) => slug === run.board)?.sessionOf(run.cardId);
  return session ? newestIn(session.tail) : null;
}

/** The ledger counts a run whole, at its end or now. This tells how much of that belongs to an earlier period. */
export class CarryOver {
  private watchingSince = Infinity;

  constructor(private readonly monitor: AlertHost) {}

  /** Saves the totals that have changed. */
  note(going: LedgerRun[]): void {
    const { store, now, policy, clock } = this.monitor;
    if (clock.isFrozen) return;
    this.watchingSince = Math.min(this.watchingSince, now);
    const dayOf = dayNamer(policy.timeZone);
    const { since } = dayOf(now);
    const changesOf = (run: LedgerRun): Parameters<typeof saveTotals>[1] => {
      const whole = this.wholeOf(run);
      const last = totalsOf(store, run).at(-1) ?? { at: run.startedAt, tokens: 0, usd: 0 };
      if (whole.tokens === last.tokens) return [];
      // Midnight passed unseen, so what was spent meanwhile is shared out by time.
      const wasMissed = last.at < since && this.watchingSince >= since;
      const totals = [...(wasMissed ? [totalBetween(last, whole, since - 1)] : []), { ...whole, at: now }];
      return totals.map((total) => ({ ...total, run: run.key, daySince: dayOf(total.at).since }));
    };
    const changed = going.length > 0 ? store.read(() => going.flatMap(changesOf)) : [];
    if (changed.length > 0) unlessStoreFails(() => saveTotals(store, changed, now), undefined);
  }

  /** What these runs had spent before `since`. */
  into(since: number, runs: LedgerRun[]): Pick<RunTotal, 'tokens' | 'usd'> {
    const { store } = this.monitor;
    const totals = runs
      .filter(({ startedAt }) => startedAt < since)
      .map((run) => spentBefore(since, run.startedAt, totalsOf(store, run), this.wholeOf(run)));
    return { tokens: sumOf(totals, ({ tokens }) => tokens), usd: sumOf(totals, ({ usd }) => usd) };
  }

  private wholeOf(run: LedgerRun): RunTotal {
    const { monitor } = this;
    const { tokens, usd } = spendOf(run, monitor.tariff());
    const at = run.endedAt ?? Math.min(lastSignOf(monitor, run) || Infinity, monitor.now);
    return { at, tokens: tokens ?? 0, usd: usd ?? 0 };
  }
}
