import type { Waiter } from '@/lib/contract/report';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { Assessment } from '@/lib/rules/assess';
import { pausesOf } from '@/lib/rules/pauses/pause';
import type { Condition } from '@/lib/rules/verdict/verdict';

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

/** All that will not move until a person acts, the longest wait first. A pause over several boards is one. */
export function waitersOn(boards: JudgedBoard[]): Waiter[] {
  const pauses = pausesOf(boards.map(({ state }) => state.snapshot))
    .filter(({ needsPerson }) => needsPerson)
    .map((pause): Waiter => ({ kind: 'pause', since: pause.since, pause }));
  return [...boards.flatMap(cardsOn), ...pauses].sort((a, b) => (a.since ?? 0) - (b.since ?? 0));
}

const AMONG_THE_WAITING = ['guardrail_hold', 'paused'];

/** It needs a person now, though nothing waits for one: a loop, a run about to be lost, a stalled dispatcher. */
export const isOtherTrouble = ({ severity, stop, kind }: Condition): boolean =>
  severity === 'act' && !stop && !AMONG_THE_WAITING.includes(kind);
