import type { Edge, MemberCard } from '@/lib/hermes/board/lineage';
import { groupBy } from '@/lib/util/collections';
import { standingOf } from './standing';

const MOST_NODES = 40;

type FoldedCard = Pick<MemberCard, 'id' | 'status' | 'completedAt'> & { isOutside?: boolean };

export interface GraphNode {
  /** The first of `cardIds`. */
  id: string;
  cardIds: string[];
}

/**
 * A large wave's graph, with alike cards drawn as one: first those that are finished, then any with one status.
 * Cards are alike when they stand the same, on one side of the wave and at one depth. Those in `kept` always stand alone.
 */
export function foldGraph(
  cards: FoldedCard[],
  links: Edge[],
  kept: Set<string>,
): { nodes: GraphNode[]; edges: Edge[] } {
  const parents = groupBy(links, ([, child]) => child);
  const depths = new Map<string, number>();
  // Cards come oldest first, so most parents have their depth before their children ask for it.
  for (const { id } of [...cards, ...cards])
    depths.set(
      id,
      (parents.get(id) ?? []).reduce((deepest, [parent]) => Math.max(deepest, (depths.get(parent) ?? -1) + 1), 0),
    );
  const isOver = (card: FoldedCard): boolean => ['done', 'dropped'].includes(standingOf(card));
  const likeness = (card: FoldedCard): string => `${standingOf(card)} ${Boolean(card.isOutside)}`;
  const foldings: ((card: FoldedCard) => string)[] = [
    ({ id }) => id,
    (card) => (isOver(card) ? `${likeness(card)} ${depths.get(card.id)}` : card.id),
    (card) => (kept.has(card.id) ? card.id : `${likeness(card)} ${depths.get(card.id)}`),
    (card) => (kept.has(card.id) ? card.id : likeness(card)),
  ];
  const groupings = foldings.map((keyOf) => [...groupBy(cards, keyOf).values()]);
  const groups = groupings.find(({ length }) => length <= MOST_NODES) ?? groupings.at(-1) ?? [];
  const nodes = groups.map((own) => ({ id: own[0].id, cardIds: own.map(({ id }) => id) }));
  const nodeOf = new Map(nodes.flatMap(({ id, cardIds }) => cardIds.map((cardId) => [cardId, id] as const)));
  const edges = links.map((link) => link.map((id) => nodeOf.get(id) ?? id) as Edge).filter(([from, to]) => from !== to);
  return { nodes, edges: [...groupBy(edges, (edge) => edge.join(' ')).values()].map(([edge]) => edge) };
}
