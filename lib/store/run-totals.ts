// What each going run had spent by the end of each day. Hermes keeps only a run's total, so nothing else can tell.
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import type { RunTotal } from '@/lib/rules/spend/carry-over';
import type { StoredBoard } from './boards';
import { readRuns } from './ledger-queries';
import type { Store } from './store';

/** Longer than any period of a budget. */
const KEPT_SECONDS = 40 * 86400;
/** A run that we never saw going is looked for only this far into a period, so that a month is not read whole. */
const UNSEEN_RUN_SECONDS = 86400;

/** Oldest first. */
export function totalsOf(store: Store, { key, startedAt }: LedgerRun): RunTotal[] {
  return store.all('SELECT at, tokens, usd FROM run_totals WHERE run = ? AND at >= ? ORDER BY at', key, startedAt);
}

/** Each replaces its run's last total of the day that began at `daySince`. */
export function saveTotals(store: Store, totals: (RunTotal & { run: number; daySince: number })[], now: number): void {
  store.write(() => {
    store.run('DELETE FROM run_totals WHERE day_since < ?', now - KEPT_SECONDS);
    for (const total of totals)
      store.run('REPLACE INTO run_totals VALUES (@run, @daySince, @at, @tokens, @usd)', total);
  });
}

/** The ended runs that were going at `at`. */
export function runsEndedAcross(store: Store, board: StoredBoard, at: number): LedgerRun[] {
  const soonAfter = 'ended_at >= @at AND ended_at < @later AND started_at < @at';
  const seen = `id IN (SELECT run FROM run_totals WHERE day_since < @later)
    AND +ended_at >= @later AND started_at < @at`;
  return [soonAfter, seen].flatMap((rest) => readRuns(store, board, rest, { at, later: at + UNSEEN_RUN_SECONDS }));
}
