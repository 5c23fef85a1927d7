import type { CardState, Step } from '@/lib/hermes/board/finish';
import { dayNamer, type Period, type Window } from '@/lib/rules/spend/calendar';
import { median, sumOf } from '@/lib/util/collections';

export const STATE_NAMES: Record<CardState, string> = {
  queued: 'Queued',
  running: 'Running',
  rateLimited: 'Rate limited',
  waitingForPerson: 'Waiting for a person',
};
export const CARD_STATES = Object.keys(STATE_NAMES) as CardState[];

/** Seconds in each state. */
export type CardTime = Record<CardState, number>;

export interface Flow {
  /** Finished cards on each local day of the window, from the first on which there was one. */
  byDay: (Window & { finished: number })[];
  /** The finished cards whose past is known. The times below are theirs. */
  cards: number;
  seconds: CardTime;
  totalSeconds: number;
  medianSeconds: number | null;
  /** The slowest tenth took at least this long. */
  slowestTenthSeconds: number | null;
}

const NO_TIME: CardTime = { queued: 0, running: 0, rateLimited: 0, waitingForPerson: 0 };
/** Past this many, only the days on which a card finished are listed. */
const MOST_DAYS = 400;

export const wholeOf = (time: CardTime): number => sumOf(CARD_STATES, (state) => time[state]);

/** Gives each second from the first step to the finish to exactly one state, whatever order the clocks put them in. */
export function splitTime(steps: Step[], doneAt: number): CardTime | null {
  const [first] = steps;
  if (!first) return null;
  const time = { ...NO_TIME };
  let reached = Math.min(first.at, doneAt);
  steps.forEach(({ state }, index) => {
    const until = Math.max(reached, Math.min(steps[index + 1]?.at ?? doneAt, doneAt));
    time[state] += until - reached;
    reached = until;
  });
  return time;
}

/** Since when nothing of the card's own had kept its last run from starting. */
export function readySince(steps: Step[]): number | null {
  const before = steps.at(-2);
  return before?.state === 'queued' ? before.at : null;
}

/** Whole percentages that add up to 100. */
export function sharesOf(time: CardTime): CardTime {
  const whole = wholeOf(time) || 1;
  const upTo = (count: number): number =>
    Math.round((100 * sumOf(CARD_STATES.slice(0, count), (state) => time[state])) / whole);
  return Object.fromEntries(CARD_STATES.map((state, index) => [state, upTo(index + 1) - upTo(index)])) as CardTime;
}

export class FlowSum {
  private readonly seconds = { ...NO_TIME };
  private readonly wholes: number[] = [];
  private readonly finishedOn = new Map<number, number>();
  private readonly dayOf: (at: number) => Period;

  constructor(timeZone: string) {
    this.dayOf = dayNamer(timeZone);
  }

  add(doneAt: number, time: CardTime | null): void {
    const { since } = this.dayOf(doneAt);
    this.finishedOn.set(since, (this.finishedOn.get(since) ?? 0) + 1);
    if (!time) return;
    for (const state of CARD_STATES) this.seconds[state] += time[state];
    this.wholes.push(wholeOf(time));
  }

  result(window: Window, now: number): Flow {
    const { wholes, seconds } = this;
    return {
      byDay: this.daysUntil(Math.min(window.until, now + 1)).map(({ since, until }) => ({
        since: Math.max(since, window.since),
        until: Math.min(until, window.until),
        finished: this.finishedOn.get(since) ?? 0,
      })),
      cards: wholes.length,
      seconds,
      totalSeconds: wholeOf(seconds),
      medianSeconds: median(wholes),
      slowestTenthSeconds: Float64Array.from(wholes).sort()[wholes.length - Math.ceil(wholes.length / 10)] ?? null,
    };
  }

  private daysUntil(end: number): Period[] {
    const busy = [...this.finishedOn.keys()].sort((a, b) => a - b);
    const [first] = busy;
    if (first === undefined) return [];
    const until = Math.max(end, (busy.at(-1) ?? first) + 1);
    if (until - first > MOST_DAYS * 86400) return busy.map((at) => this.dayOf(at));
    const days: Period[] = [];
    for (let day = this.dayOf(first); day.since < until; day = this.dayOf(day.until)) days.push(day);
    return days;
  }
}
