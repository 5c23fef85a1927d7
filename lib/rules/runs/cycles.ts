import type { Reply } from '@/lib/hermes/sessions/facts';
import { groupBy } from '@/lib/util/collections';

const LONGEST_FOLD = 8;

export const callsOf = (reply: Reply): string => reply.calls.map((call) => call.signature).join();

/** Equal for replies that made the same calls and got the same results. */
export const stepOf = (reply: Reply): string => `${callsOf(reply)} ${reply.outcome}`;

const likenessOf = ({ calls, outcome }: Reply): string => `~${calls.map(({ shape }) => shape).join()} ${outcome}`;

/** Steps that repeat in all but a counter are one step. A numbered batch, in which each is new, stays apart. */
function foldKeys(replies: Reply[]): string[] {
  const lone = [...groupBy(replies, stepOf).values()].flatMap((same) => (same.length === 1 ? same : []));
  const counting = new Set(lone.filter(({ novelty }) => novelty === 'repeat').map(likenessOf));
  return replies.map((reply) => {
    // The first of many pauses is only a wait, and no lap of their loop.
    if (reply.novelty === 'waiting') return `waiting ${stepOf(reply)}`;
    return counting.has(likenessOf(reply)) ? likenessOf(reply) : stepOf(reply);
  });
}

/** The shortest cycle that these steps repeat from `start`, or that one step alone. */
function cycleAt(steps: string[], start: number): { length: number; laps: number } {
  for (let length = 1; length <= LONGEST_FOLD; length += 1) {
    let end = start + length;
    while (end < steps.length && steps[end] === steps[end - length]) end += 1;
    const laps = Math.floor((end - start) / length);
    if (laps >= (length === 1 ? 2 : 3)) return { length, laps };
  }
  return { length: 1, laps: 1 };
}

/** Replies, newest first, with each stretch of repeats folded into one lap and a count. */
export function foldRepeats(replies: Reply[], limit: number): { lap: Reply[]; laps: number; firstAt: number }[] {
  const folded: ReturnType<typeof foldRepeats> = [];
  const steps = foldKeys(replies);
  for (let start = 0; start < replies.length && folded.length < limit;) {
    const { length, laps } = cycleAt(steps, start);
    const firstAt = replies[start + length * laps - 1]?.at ?? 0;
    folded.push({ lap: replies.slice(start, start + length).reverse(), laps, firstAt });
    start += length * laps;
  }
  return folded;
}
