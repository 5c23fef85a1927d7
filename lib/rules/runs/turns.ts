import { median } from '@/lib/util/collections';
import { CAP_WARNING_SHARE } from './forecast';
import type { SessionView } from './progress';

const PACED_REPLIES = 10;

/** A run that uses up its model calls is lost, and Hermes counts a failure. */
export interface Turns {
  used: number;
  limit: number;
  /** The usual time between its recent calls, and when it made the latest. */
  pace: { seconds: number; lastAt: number } | null;
}

/** Null until the run is in the last fifth of its allowance. */
export function nearTurnCap(session: SessionView): Turns | null {
  if (typeof session !== 'object' || !session.turns) return null;
  const { used, limit } = session.turns;
  if (used < limit * CAP_WARNING_SHARE) return null;
  const times = session.replies.slice(0, PACED_REPLIES + 1).map(({ at }) => at);
  const seconds = median(times.slice(1).map((at, index) => (times[index] ?? at) - at));
  return { used, limit, pace: seconds === null ? null : { seconds, lastAt: times[0] ?? 0 } };
}

/** When the last call would be made. A call that is late can come at any moment, so the rest are counted from now. */
export function turnsSpentAt({ used, limit, pace }: Turns, now: number): number | undefined {
  if (!pace) return undefined;
  const nextAt = Math.max(now, pace.lastAt + pace.seconds);
  return Math.max(now, Math.round(nextAt + (limit - used - 1) * pace.seconds));
}
