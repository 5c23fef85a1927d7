import type { Reply } from '@/lib/hermes/sessions/facts';

export const LONGEST_CYCLE = 4;

export interface Cycle {
  /** In replies. */
  length: number;
  laps: number;
  /** How many replies repeat it, a lap that has only begun included. */
  replies: number;
}

/** Ids, text and results are left out: they differ by timestamps and Hermes's own counters. */
const signatureOf = (reply: Reply): string => reply.calls.map((call) => call.signature).join();

/** The shortest cycle that the first of these replies repeat and that `counts` accepts. */
export function findCycle(replies: Reply[], counts: (cycle: Cycle) => boolean): Cycle | null {
  const signatures = replies.map(signatureOf);
  for (let length = 1; length <= LONGEST_CYCLE; length += 1) {
    let end = Math.min(length, signatures.length);
    while (end < signatures.length && signatures[end] === signatures[end - length]) end += 1;
    const cycle = { length, laps: Math.floor(end / length), replies: end };
    if (counts(cycle)) return cycle;
  }
  return null;
}

/** Replies, newest first, with each stretch of repeats folded into one lap and a count. */
export function foldRepeats(replies: Reply[], limit: number): { lap: Reply[]; laps: number; firstAt: number }[] {
  const folded: ReturnType<typeof foldRepeats> = [];
  for (let start = 0; start < replies.length && folded.length < limit;) {
    const rest = replies.slice(start);
    const { length, laps } = findCycle(rest, (cycle) => cycle.laps >= (cycle.length === 1 ? 2 : 3)) ?? {
      length: 1,
      laps: 1,
    };
    folded.push({ lap: rest.slice(0, length).reverse(), laps, firstAt: rest[length * laps - 1]?.at ?? 0 });
    start += length * laps;
  }
  return folded;
}
