import type { Waiter } from '@/lib/contract/report';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { Assessment } from '@/lib/rules/assess';
import { pausesOf } from '@/lib/rules/pauses/pause';
import { allowsBulk, stopGroupKey } from '@/lib/rules/stops/groups';
import type { Condition } from '@/lib/rules/verdict/verdict';
import { groupBy } from '@/lib/util/collections';

export interface JudgedBoard {
  slug: string;
  name: string;
  state: { snapshot: Snapshot; assessment: Assessment | null };
}

function cardsOn({ slug, name, state: { assessment } }: JudgedBoard): Waiter[] {
  const place = { board: slug, boardName: name };
  return [
    ...(assessment?.stopped ?? []).map((card): Waiter => ({
      kind: 'stopped',
      since: card.since,
      card: { ...card, ...place },
    })),
    ...(assessment?.waiting ?? []).flatMap(({ id, title, profile, hold, holdId }): Waiter[] =>
      hold ? [{ kind: 'held', since: hold.at, card: { ...place, id, title, profile, hold, holdId } }] : [],
    ),
  ];
}

/** Cards that one fix would free share a cause. Anything else is its own. */
const causeOf = (waiter: Waiter): unknown =>
  waiter.kind === 'stopped' && allowsBulk(waiter.card.cause) ? stopGroupKey(waiter.card) : waiter;

/**
 * All that will not move until a person acts. Each cause comes once, the longest wait first, and then the other cards of
 * each, so that one rejected key buries no question. A pause over several boards is one.
 */
export function waitersOn(boards: JudgedBoard[]): Waiter[] {
  const pauses = pausesOf(boards.map(({ state }) => state.snapshot))
    .filter(({ needsPerson }) => needsPerson)
    .map((pause): Waiter => ({ kind: 'pause', since: pause.since, pause }));
  const oldestFirst = [...boards.flatMap(cardsOn), ...pauses].sort((a, b) => (a.since ?? 0) - (b.since ?? 0));
  const causes = [...groupBy(oldestFirst, causeOf).values()];
  return [...causes.map(([first]) => first), ...causes.flatMap(([, ...others]) => others)];
}

const AMONG_THE_WAITING = ['guardrail_hold', 'paused'];

/** It needs a person now, though nothing waits for one: a loop, a run about to be lost, a stalled dispatcher. */
export const isOtherTrouble = ({ severity, stop, kind }: Condition): boolean =>
  severity === 'act' && !stop && !AMONG_THE_WAITING.includes(kind);
