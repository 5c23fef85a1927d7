// What a limit would have done to runs that have ended. A run counts whole, at its end.
import type { LimitEffect, LimitName } from '@/lib/contract/set-up';
import { tidy } from './tally';

export interface PastRun {
  key: number;
  /** Each names its board too. */
  card: string;
  wave: string | null;
  profile: string | null;
  endedAt: number;
  /** Only measured, priced dollars, as a limit counts them. */
  usd: number;
  isLost: boolean;
  isFinished: boolean;
}

/** Names what a run's cost adds to under a limit, or null if the limit does not apply to it. */
export type SubjectOf = (run: PastRun) => string | number | null;

export interface Replay {
  /** In the order of their ends. */
  runs: PastRun[];
  subjectOf: SubjectOf;
  /** What each subject had cost before the first of them. */
  opening: ReadonlyMap<string | number, number>;
}

export const isBudget = (name: LimitName): boolean => name === 'day_usd' || name === 'month_usd';

/** Each run that the limit would have caught, with what it spent beyond it. A budget acts once reached, the rest once passed. */
export function runsPast({ runs, subjectOf, opening }: Replay, name: LimitName, limit: number): Map<PastRun, number> {
  const totals = new Map(opening);
  const caught = new Map<PastRun, number>();
  for (const run of runs) {
    const subject = subjectOf(run);
    if (subject === null) continue;
    const total = (totals.get(subject) ?? 0) + run.usd;
    if (name !== 'run_usd') totals.set(subject, total);
    const beyond = tidy(total - limit);
    if (beyond > 0 || (beyond === 0 && isBudget(name))) caught.set(run, Math.min(run.usd, beyond));
  }
  return caught;
}

export function effectOf(caught: Map<PastRun, number>): Omit<LimitEffect, 'usd' | 'isReachedNow'> {
  let [lostRuns, lostUsd, finishedRuns] = [0, 0, 0];
  for (const [{ isLost, isFinished }, beyond] of caught) {
    lostRuns += Number(isLost);
    lostUsd += isLost ? beyond : 0;
    finishedRuns += Number(isFinished);
  }
  return { lostRuns, lostUsdBeyond: tidy(lostUsd), finishedRuns };
}
