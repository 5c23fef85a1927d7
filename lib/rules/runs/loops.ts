import type { Reply, SessionTail } from '@/lib/hermes/sessions/facts';
import type { Thresholds } from '@/lib/rules/context';
import { callsOf, stepOf } from './cycles';

const SHORT_CYCLE = 4;
/** A new step among repeats is a stray, unless another comes this soon after it. */
const STRAY_GAP = 4;
/** How many repeats a stray takes back. */
const STRAY_COST = 5;
const NAMED_BY_STEPS = 80;
const NAMED_COMPACTIONS = 3;
/** A failure that has not come for this many replies is behind the run. */
const FAILURE_GAP = 10;

export type LoopKind = 'same_call' | 'same_error' | 'same_answer' | 'round' | 'compaction';

interface Loop {
  loop: LoopKind;
  since: number;
  tool: string | null;
  repeats: number;
  cycle: number;
  isSure: boolean;
}

export interface SameFailure {
  edits: number;
  since: number;
}

const isRepeat = ({ novelty }: Reply): boolean => novelty === 'repeat';
const isStep = ({ novelty }: Reply): boolean => novelty === 'repeat' || novelty === 'new';
const distinct = (steps: Reply[], keyOf: (step: Reply) => string): number => new Set(steps.map(keyOf)).size;

/** How many of these steps, newest first, belong to the present stretch of repeats and strays. */
function stretchLength(steps: Reply[]): number {
  let [length, strayAt] = [0, -Infinity];
  for (const [index, step] of steps.entries()) {
    if (isRepeat(step)) length = index + 1;
    else if (index - strayAt < STRAY_GAP) return Math.min(length, strayAt);
    else strayAt = index;
  }
  return length;
}

/** The stretch's repeats less what its strays took back: as they stand now, and at their most. */
function weigh(stretch: Reply[]): { now: number; most: number } {
  let [now, most] = [0, 0];
  for (const step of stretch.toReversed()) {
    now = isRepeat(step) ? now + 1 : Math.max(0, now - STRAY_COST);
    most = Math.max(most, now);
  }
  return { now, most };
}

/** For each length of short cycle, the most replies in a row that go round it within the stretch, first lap included. */
function shortCycles(steps: Reply[], stretch: number): { length: number; replies: number }[] {
  const keys = steps.slice(0, stretch + SHORT_CYCLE).map(stepOf);
  return Array.from({ length: SHORT_CYCLE }, (_, index) => {
    const length = index + 1;
    let [row, most] = [0, 0];
    for (let at = 0; at < stretch; at += 1) {
      row = keys[at] === keys[at + length] ? row + 1 : 0;
      most = Math.max(most, row);
    }
    return { length, replies: most > 0 ? most + length : 0 };
  });
}

function nameOf(repeats: Reply[], compactions: number): Pick<Loop, 'loop' | 'cycle' | 'repeats' | 'tool'> {
  const latest = repeats.slice(0, NAMED_BY_STEPS);
  const calls = distinct(latest, callsOf);
  const shapes = distinct(latest, (step) => step.calls.map(({ shape }) => shape).join());
  const cycle = calls < latest.length ? calls : shapes;
  // By name, so that it does not change as the cycle turns.
  const [tool = null] = latest.flatMap((step) => step.calls.map((call) => call.tool)).sort();
  const tries = { tool, cycle: 1, repeats: repeats.length + 1 };
  if (compactions >= NAMED_COMPACTIONS) return { loop: 'compaction', tool, cycle, repeats: compactions };
  if (calls === 1) return { loop: 'same_call', ...tries };
  const hasOneOutcome = distinct(latest, ({ outcome }) => outcome) === 1;
  if (hasOneOutcome && latest[0]?.hasFailed) return { loop: 'same_error', ...tries };
  if (cycle === 1 || (hasOneOutcome && cycle === latest.length)) return { loop: 'same_answer', ...tries };
  return { loop: 'round', tool, cycle, repeats: Math.floor(repeats.length / cycle) + 1 };
}

/** The loop that a session is in, counting only what it did from `from` on. */
export function findLoop({ replies, compactions }: SessionTail, thresholds: Thresholds, from: number): Loop | null {
  const lately = replies.slice(0, STRAY_GAP + 1);
  if (!lately.some(isRepeat)) return null;
  const steps = replies.filter((reply) => isStep(reply) && reply.at >= from);
  const stretch = steps.slice(0, stretchLength(steps));
  const repeats = stretch.filter(isRepeat);
  const cycles = shortCycles(steps, stretch.length);
  const { loopLaps, loopReplies, loopRepeats, sureLoopRepeats } = thresholds;
  // A stretch that is nothing but one short cycle is judged by its laps alone.
  const isLoop =
    cycles.some(({ length, replies: count }) => count >= Math.max(loopReplies, loopLaps * length)) ||
    (weigh(stretch).most >= Math.max(loopRepeats, loopReplies - 1) &&
      cycles.every((cycle) => cycle.replies < repeats.length));
  if (!isLoop) return null;
  const name = nameOf(repeats, compactions);
  return {
    ...name,
    repeats: name.loop === 'compaction' ? name.repeats : Math.min(name.repeats, steps.length),
    since: (steps[stretch.length - 1 + name.cycle] ?? stretch.at(-1))?.at ?? 0,
    isSure: weigh(stretch.filter(({ isEcho }) => !isEcho)).now >= sureLoopRepeats,
  };
}

/** New edits, after each of which one check has failed just as it did before. */
export function findSameFailure(replies: Reply[], thresholds: Thresholds): SameFailure | null {
  const check = replies.slice(0, FAILURE_GAP).find((reply) => reply.hasFailed && isRepeat(reply));
  if (!check) return null;
  const [calls, found] = [callsOf(check), { edits: 0, since: check.at }];
  let isChecked = false;
  for (const reply of replies) {
    if (!isStep(reply)) continue;
    if (callsOf(reply) === calls) {
      if (reply.answer !== check.answer) break;
      isChecked = true;
    } else if (isChecked && !isRepeat(reply) && reply.calls.some(({ kind }) => kind === 'edit')) {
      isChecked = false;
      Object.assign(found, { edits: found.edits + 1, since: reply.at });
    }
  }
  return found.edits >= thresholds.sameFailureEdits ? found : null;
}
