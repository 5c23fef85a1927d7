import type { Edge } from '@/lib/hermes/board/lineage';
import { groupBy } from '@/lib/util/collections';

const MOST_NODES = 40;

export interface GraphNode {
  /** The first of `cardIds`. */
  id: string;
  cardIds: string[];
}

/**
 * A large wave's graph, with alike cards drawn as one: first those that are finished, then any with one status.
 * Cards are alike when they lie at the same depth. Those in `kept` always stand alone.
 */
export function foldGraph(
  cards: { id: string; status: string }[],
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
  const isOver = (status: string): boolean => status === 'done' || status === 'archived';
  const foldings: ((card: { id: string; status: string }) => string)[] = [
    ({ id }) => id,
    ({ id, status }) => (isOver(status) ? `over ${depths.get(id)}` : id),
    ({ id, status }) => (kept.has(id) ? id : `${isOver(status) ? 'over' : status} ${depths.get(id)}`),
    ({ id, status }) => (kept.has(id) ? id : isOver(status) ? 'over' : status),
  ];
  const groupings = foldings.map((keyOf) => [...groupBy(cards, keyOf).values()]);
  const groups = groupings.find(({ length }) => length <= MOST_NODES) ?? groupings.at(-1) ?? [];
  const nodes = groups.map((own) => ({ id: own[0].id, cardIds: own.map(({ id }) => id) }));
  const nodeOf = new Map(nodes.flatMap(({ id, cardIds }) => cardIds.map((cardId) => [cardId, id] as const)));
  const edges = links.map((link) => link.map((id) => nodeOf.get(id) ?? id) as Edge).filter(([from, to]) => from !== to);
  return { nodes, edges: [...groupBy(edges, (edge) => edge.join(' ')).values()].map(([edge]) => edge) };
}
