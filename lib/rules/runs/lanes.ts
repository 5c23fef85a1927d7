import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { groupBy } from '@/lib/util/collections';
import { groupOf } from './endings';

const SPANS = [3600, 6 * 3600, 86400];
/** A span is long enough once it shows this many runs. */
const ENOUGH_RUNS = 15;

type Timed = Pick<LedgerRun, 'profile' | 'startedAt' | 'endedAt' | 'ending'>;

/** The shortest usual span that shows enough of these runs. */
export function spanFor(runs: Timed[], now: number): number {
  const shown = (span: number): number => runs.filter(({ endedAt }) => (endedAt ?? now) > now - span).length;
  return SPANS.find((span) => shown(span) >= Math.min(ENOUGH_RUNS, runs.length)) ?? 86400;
}

interface Lane<Run> {
  name: string;
  rows: Run[][];
}

/** A bar is never drawn shorter than `leastSeconds`, so only a run of its own colour may follow it sooner. */
function rowsOf<Run extends Timed>(runs: Run[], leastSeconds: number): Run[][] {
  const colorOf = ({ ending }: Run): string | null => ending && groupOf(ending);
  const canFollow = (last: Run | undefined, run: Run): boolean =>
    last !== undefined &&
    (last.endedAt ?? Infinity) <= run.startedAt &&
    (last.startedAt + leastSeconds <= run.startedAt || colorOf(last) === colorOf(run));
  const rows: Run[][] = [];
  for (const run of runs.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const row = rows.find((earlier) => canFollow(earlier.at(-1), run));
    if (row) row.push(run);
    else rows.push([run]);
  }
  return rows;
}

/** A lane for each profile, with as many rows as keep its runs apart. Profiles beyond `mostLanes` share the last. */
export function lanesOf<Run extends Timed>(
  runs: Run[],
  leastSeconds: number,
  mostLanes: number = Infinity,
): Lane<Run>[] {
  const profiles = [...groupBy(runs, ({ profile }) => profile ?? 'no profile')].sort(([a], [b]) => a.localeCompare(b));
  const rest = profiles.length > mostLanes ? profiles.splice(mostLanes - 1) : [];
  const lanes = profiles.map(([name, own]) => ({ name, rows: rowsOf(own, leastSeconds) }));
  const others = rest.flatMap(([, own]) => own);
  return rest.length > 0 ? [...lanes, { name: `${rest.length} others`, rows: rowsOf(others, leastSeconds) }] : lanes;
}
