import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { groupBy } from '@/lib/util/collections';

const SPANS = [3600, 6 * 3600, 86400];
/** A span is long enough once it shows this many runs. */
const ENOUGH_RUNS = 15;
const MOST_ROWS = 6;

type Timed = Pick<LedgerRun, 'profile' | 'startedAt' | 'endedAt'>;

/** The shortest usual span that shows enough of these runs. */
export function spanFor(runs: Timed[], now: number): number {
  const shown = (span: number): number => runs.filter(({ endedAt }) => (endedAt ?? now) > now - span).length;
  return SPANS.find((span) => shown(span) >= Math.min(ENOUGH_RUNS, runs.length)) ?? 86400;
}

/** A lane for each profile, whose runs share a row unless they overlap. Past a few rows, they overlap anyway. */
export function lanesOf<Run extends Timed>(runs: Run[]): { profile: string | null; rows: Run[][] }[] {
  const lanes = [
    ...groupBy(
      runs.toSorted((a, b) => a.startedAt - b.startedAt),
      (run) => run.profile,
    ),
  ].map(([profile, own]) => {
    const rows: Run[][] = [];
    for (const [index, run] of own.entries()) {
      const row =
        rows.find((earlier) => (earlier.at(-1)?.endedAt ?? Infinity) <= run.startedAt) ??
        (rows.length < MOST_ROWS ? undefined : rows[index % MOST_ROWS]);
      if (row) row.push(run);
      else rows.push([run]);
    }
    return { profile, rows };
  });
  return lanes.sort((a, b) => (a.profile ?? '').localeCompare(b.profile ?? ''));
}
