import type { Edge } from '@/lib/hermes/board/lineage';
import { groupBy } from '@/lib/util/collections';
import { isTroubled } from './standing';

const MOST_NODES = 40;
/** The boxes of one column that are in view at once. */
export const MOST_ABREAST = 8;

interface FoldedCard {
  id: string;
  state: string;
  isOutside?: boolean;
}

export interface GraphNode {
  /** The first of `cardIds`. */
  id: string;
  cardIds: string[];
}

/**
 * A large wave's graph, with alike cards drawn as one: first those that are finished, then any in one state.
 * Cards are alike when they stand the same, on one side of the wave and at one depth.
 * Those in trouble or in `kept` always stand alone.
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
  const isAlone = ({ id, state }: FoldedCard): boolean => kept.has(id) || isTroubled(state);
  const likeness = (card: FoldedCard): string => `${card.state} ${Boolean(card.isOutside)}`;
  const inColumn = (card: FoldedCard): string => `${likeness(card)} ${depths.get(card.id)}`;
  const foldedBy = (keyOf: (card: FoldedCard) => string): [FoldedCard, ...FoldedCard[]][] => [
    ...groupBy(cards, (card) => (isAlone(card) ? card.id : keyOf(card))).values(),
  ];
  const fits = (some: [FoldedCard, ...FoldedCard[]][]): boolean =>
    some.length <= MOST_NODES &&
    [...groupBy(some, ([{ id }]) => depths.get(id)).values()].every(({ length }) => length <= MOST_ABREAST);
  const byColumn = foldedBy(inColumn);
  const groups =
    [
      foldedBy(({ id }) => id),
      foldedBy((card) => (['done', 'dropped'].includes(card.state) ? inColumn(card) : card.id)),
    ].find(fits) ?? (byColumn.filter(([card]) => !isAlone(card)).length <= MOST_NODES ? byColumn : foldedBy(likeness));
  const nodes = groups.map((own) => ({ id: own[0].id, cardIds: own.map(({ id }) => id) }));
  const nodeOf = new Map(nodes.flatMap(({ id, cardIds }) => cardIds.map((cardId) => [cardId, id] as const)));
  const edges = links.map((link) => link.map((id) => nodeOf.get(id) ?? id) as Edge).filter(([from, to]) => from !== to);
  return { nodes, edges: [...groupBy(edges, (edge) => edge.join(' ')).values()].map(([edge]) => edge) };
}
