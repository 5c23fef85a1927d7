import type { MemberCard } from '@/lib/hermes/board/lineage';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { groupBy } from '@/lib/util/collections';
import type { HoldUp } from './blockers';
import { standingOf } from './standing';

const HELD_STATES = { card: 'stuck', run: 'in trouble', pause: 'paused', dispatcher: 'cannot start' };

/** Returns a card's standing, or what is wrong with it where its status would hide that. */
export function stateReader(
  holdUps: HoldUp[],
  running: RunningCard[],
): (card: Pick<MemberCard, 'id' | 'status' | 'completedAt'>) => string {
  const held = groupBy(holdUps, ({ id }) => id);
  const watched = new Set(running.filter(({ concern }) => concern).map(({ id }) => id));
  return (card) => {
    const cause = held.get(card.id)?.[0].cause;
    if (!['running', 'ready', 'review', 'todo', 'scheduled'].includes(card.status)) return standingOf(card);
    return cause ? HELD_STATES[cause] : watched.has(card.id) ? 'to watch' : card.status;
  };
}
