import type { DispatcherSettings } from '@/lib/rules/dispatch/settings';
import { groupBy, memoised } from '@/lib/util/collections';
import type { ReportedRun } from './reported-run';

const LONG_WAIT_SECONDS = 900;
const ENOUGH_WAITS = 5;
/** One burst among many cards that started at once is no reason to change anything. */
const ENOUGH_SHARE = 0.25;

const CAP_KEYS = {
  maxInProgress: 'max_in_progress',
  maxSpawn: 'max_spawn',
  maxPerProfile: 'max_in_progress_per_profile',
} as const;

interface FullCap {
  key: string;
  cap: number;
  waits: { run: ReportedRun; seconds: number }[];
}

/** For how many seconds, up to each of these runs' own times, exactly `cap` were going. With more, it was not in force. */
function secondsFullBy(runs: ReportedRun[], cap: number): Map<number, number> {
  const changes = new Map<number, number>();
  const change = (at: number | null, by: number): void =>
    void (at !== null && changes.set(at, (changes.get(at) ?? 0) + by));
  for (const { startedAt, endedAt, notes } of runs) {
    change(notes.readyAt, 0);
    change(startedAt, 1);
    change(endedAt, -1);
  }
  const fullBy = new Map<number, number>();
  let [going, seconds, last] = [0, 0, 0];
  for (const at of Float64Array.from(changes.keys()).sort()) {
    if (going === cap) seconds += at - last;
    fullBy.set(at, seconds);
    going += changes.get(at) ?? 0;
    last = at;
  }
  return fullBy;
}

/** The cap that ready cards kept waiting behind. More workers would only add to a rate limit, so then there is none. */
export function findFullCap(runs: ReportedRun[], caps: DispatcherSettings): FullCap | null {
  const timed = runs.filter(({ notes }) => notes.readyAt !== null);
  const slow = timed.filter(({ startedAt, notes }) => startedAt - (notes.readyAt ?? startedAt) >= LONG_WAIT_SECONDS);
  const enough = Math.max(ENOUGH_WAITS, ENOUGH_SHARE * timed.length);
  if (slow.length < enough || runs.some(({ ending }) => ending === 'rate_limited')) return null;

  for (const [name, key] of Object.entries(CAP_KEYS) as [keyof typeof CAP_KEYS, string][]) {
    const cap = caps[name];
    if (!cap) continue;
    const poolOf = (run: ReportedRun): string | null => (name === 'maxPerProfile' ? run.profile : null);
    const pools = groupBy(runs, poolOf);
    const fullIn = memoised((pool: string | null) => secondsFullBy(pools.get(pool) ?? [], cap));
    const waits = slow
      .map((run) => {
        const fullBy = fullIn(poolOf(run));
        return { run, seconds: (fullBy.get(run.startedAt) ?? 0) - (fullBy.get(run.notes.readyAt ?? 0) ?? 0) };
      })
      .filter(({ seconds }) => seconds >= LONG_WAIT_SECONDS);
    if (waits.length >= enough) return { key, cap, waits };
  }
  return null;
}
