// Reads what one run has used, and decides when it need not be read again.
import { Connection } from '@/lib/hermes/connection';
import { findSession, type SessionLink } from '@/lib/hermes/sessions/link';
import { activityAfter, readUsage, worksOnAfter } from '@/lib/hermes/sessions/usage';
import { isExact, usageTokens, type Measurement, type UnsettledRun } from '@/lib/store/usage-records';

/** By this long after a run's end its session has been found, if it has one. */
export const SETTLING_SECONDS = 300;
/** Blocking or scheduling a card does not stop its worker, so a session is followed until it has been quiet this long. */
const QUIET_SECONDS = 6 * 3600;
/** Workers make a closing call or two after their run has ended. */
const CLOSING_SECONDS = 60;
/** A session begins some seconds after its claim, and so can begin after a very short run has ended. */
const LATE_START_SECONDS = 120;

export const isSettledAt = ({ endedAt }: UnsettledRun, now: number): boolean =>
  endedAt !== null && now - endedAt >= SETTLING_SECONDS;

/** Null once a settled run's worker is surely gone. */
export const lingersFrom = (activeAt: number | null, now: number): number | null =>
  activeAt !== null && now - activeAt < QUIET_SECONDS ? activeAt : null;

export interface Reading {
  state: Connection;
  file: string;
  now: number;
  /** Since when runs have been measured without a break. */
  watchedFrom: number;
  isTaken: (sessionId: string) => boolean;
  /** The live linker's answer, for a run that is going. */
  liveLink?: SessionLink | null;
}

function linkOf(run: UnsettledRun, { state, now, isTaken, liveLink }: Reading): SessionLink | null {
  const { sessionId, method } = run;
  const hasExactClue = run.admittedSessionId !== null || run.reportedSessionId !== null;
  const known = sessionId && method ? { sessionId, method, isAmbiguous: run.isAmbiguous === 1 } : null;
  if (liveLink !== undefined) return liveLink ?? known;
  const to = Math.min((run.endedAt ?? now) + LATE_START_SECONDS, run.nextStartedAt ?? Infinity);
  const isFinal = isExact(method) || (method === 'prompt' && !hasExactClue) || run.activeAt !== null;
  return (isFinal ? null : findSession(state, { ...run, from: run.startedAt, to }, isTaken)) ?? known;
}

export function measureRun(run: UnsettledRun, reading: Reading): Measurement | null {
  const { state, file, now, watchedFrom } = reading;
  const link = linkOf(run, reading);
  const usage = link && readUsage(state, link.sessionId);
  if (!link || !usage) return null;
  const measurement = { stateFile: file, link, usage, activeAt: null, lateTokens: 0 };
  if (run.endedAt === null || now <= run.endedAt + CLOSING_SECONDS) return measurement;

  const { lastAt, lateShare } = activityAfter(state, link.sessionId, run.endedAt + CLOSING_SECONDS);
  const wasWatched =
    run.tokens !== null && run.sessionId === link.sessionId && (run.activeAt !== null || watchedFrom <= run.endedAt);
  const growth = Math.max(0, usageTokens(usage) - (run.tokens ?? 0));
  return {
    ...measurement,
    activeAt: wasWatched && growth > 0 ? now : Math.max(run.endedAt, Math.min(now, lastAt), run.activeAt ?? 0),
    worksOn: lateShare > 0 && worksOnAfter(state, link.sessionId, run.endedAt, run.endedAt + CLOSING_SECONDS),
    // Hermes keeps no time for a call, so an end that we did not see is placed by the count of replies.
    lateTokens: wasWatched ? run.lateTokens + growth : Math.round(usageTokens(usage) * lateShare),
  };
}

/** Pruning can remove part of a session tree, so a total is never lowered. */
export function isNews(run: UnsettledRun, { link, usage }: Measurement): boolean {
  if (run.tokens === null || link.sessionId !== run.sessionId) return true;
  const growth = usageTokens(usage) - run.tokens;
  return growth > 0 || (growth === 0 && (usage.mainCalls > run.mainCalls || link.method !== run.method));
}
