import { median } from '@/lib/util/collections';
import { CAP_WARNING_SHARE } from './forecast';
import type { SessionView } from './progress';

const PACED_REPLIES = 10;

/** A run that uses up its model calls is lost, and Hermes counts a failure. */
export interface Turns {
  used: number;
  limit: number;
  /** When the last would be made, at its recent pace. */
  spentAt: number | null;
}

/** Null until the run is in the last fifth of its allowance. */
export function nearTurnCap(session: SessionView): Turns | null {
  if (typeof session !== 'object' || !session.turns) return null;
  const { used, limit } = session.turns;
  if (used < limit * CAP_WARNING_SHARE) return null;
  const times = session.replies.slice(0, PACED_REPLIES + 1).map(({ at }) => at);
  const pace = median(times.slice(1).map((at, index) => (times[index] ?? at) - at));
  return { used, limit, spentAt: pace === null ? null : Math.round((times[0] ?? 0) + (limit - used) * pace) };
}
