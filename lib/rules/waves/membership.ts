import type { Birth, Edge, Lineage } from '@/lib/hermes/board/lineage';
import { groupBy } from '@/lib/util/collections';

/** Strongest first. */
const EVIDENCE: Lineage['evidence'][] = ['swarm', 'decomposition', 'creator', 'verified', 'session'];

export type WaveKind = 'swarm' | 'decomposition' | 'fanout' | 'linked';

export interface Wave {
  root: string;
  kind: WaveKind;
  /** Those that still exist, oldest first. The root may not be among them. */
  cardIds: string[];
  createdAt: number;
}

/** A split is recorded exactly, so its cards stay together when their root is deleted. */
const isSplit = (evidence: Lineage['evidence']): evidence is 'swarm' | 'decomposition' =>
  evidence === 'swarm' || evidence === 'decomposition';

function ownersOf(lineage: Lineage[], births: Map<string, Birth>): Map<string, Lineage> {
  const weakestFirst = lineage
    .filter(({ cardId, ownerId, evidence }) => cardId !== ownerId && (births.has(ownerId) || isSplit(evidence)))
    .sort((a, b) => EVIDENCE.indexOf(b.evidence) - EVIDENCE.indexOf(a.evidence));
  return new Map(weakestFirst.map((claim) => [claim.cardId, claim]));
}

/** Each owned card's topmost owner. In a cycle of owners, that is the oldest. */
function rootsOf(owners: Map<string, Lineage>, byAge: (a: string, b: string) => number): Map<string, string> {
  const roots = new Map<string, string>();
  for (const start of owners.keys()) {
    const path = new Set<string>();
    let top = start;
    for (; owners.has(top) && !roots.has(top) && !path.has(top); top = owners.get(top)?.ownerId ?? top) path.add(top);
    const cycle = path.has(top) ? [...path].slice([...path].indexOf(top)) : [];
    const root = roots.get(top) ?? cycle.sort(byAge)[0] ?? top;
    for (const id of [...path, top]) roots.set(id, root);
  }
  return roots;
}

function connectedSets(links: Edge[]): string[][] {
  const neighbours = groupBy(
    links.flatMap(([a, b]): Edge[] => [
      [a, b],
      [b, a],
    ]),
    ([from]) => from,
  );
  const sets: string[][] = [];
  for (const start of neighbours.keys()) {
    const reached = new Set([start]);
    for (const id of reached) {
      neighbours.get(id)?.forEach(([, other]) => reached.add(other));
      neighbours.delete(id);
    }
    sets.push([...reached]);
  }
  return sets;
}

/** Groups cards by who made them. A link means only "waits for", so it joins none but the cards left over. Newest first. */
export function groupIntoWaves(lineage: Lineage[], links: Edge[], births: Map<string, Birth>): Wave[] {
  const byAge = (a: string, b: string): number => {
    const [first, second] = [births.get(a), births.get(b)];
    return first && second
      ? first.createdAt - second.createdAt || first.rowid - second.rowid
      : Number(!first) - Number(!second);
  };
  const waveOf = (ids: string[], kind: WaveKind, root?: string): Wave[] => {
    const cardIds = ids.filter((id) => births.has(id)).sort(byAge);
    const [oldest] = cardIds;
    const isJob = cardIds.length > (kind === 'swarm' || kind === 'decomposition' ? 0 : 1);
    return oldest && isJob
      ? [{ root: root ?? oldest, kind, cardIds, createdAt: births.get(oldest)?.createdAt ?? 0 }]
      : [];
  };
  const owners = ownersOf(lineage, births);
  const claims = groupBy(owners.values(), ({ ownerId }) => ownerId);
  const roots = rootsOf(owners, byAge);
  const made = [...groupBy(roots.keys(), (id) => roots.get(id) ?? id)].flatMap(([root, ids]) => {
    const kind = EVIDENCE.filter(isSplit).find((split) => claims.get(root)?.some(({ evidence }) => evidence === split));
    return waveOf(ids, kind ?? 'fanout', root);
  });
  const taken = new Set(made.flatMap(({ cardIds }) => cardIds));
  const loose = links.filter((link) => link.every((id) => births.has(id) && !taken.has(id)));
  const linked = connectedSets(loose).flatMap((ids) => waveOf(ids, 'linked'));
  return [...made, ...linked].sort((a, b) => byAge(b.cardIds[0] ?? '', a.cardIds[0] ?? ''));
}

export class WaveIndex {
  private readonly byRoot: Map<string, Wave>;
  private readonly byCard: Map<string, Wave>;

  constructor(
    /** Newest first. */
    readonly all: Wave[] = [],
    private readonly titles: Map<string, string> = new Map(),
  ) {
    this.byRoot = new Map(all.map((wave) => [wave.root, wave]));
    this.byCard = new Map(all.flatMap((wave) => wave.cardIds.map((id) => [id, wave] as const)));
  }

  /** The wave that has this card, or had it for a root. */
  of(cardId: string): Wave | undefined {
    return this.byRoot.get(cardId) ?? this.byCard.get(cardId);
  }

  nameOf(cardId: string): WaveName | null {
    const root = this.of(cardId)?.root;
    return root === undefined ? null : { root, title: this.titles.get(root) ?? DELETED_ROOT };
  }
}

export interface WaveName {
  root: string;
  title: string;
}

export const DELETED_ROOT = 'A job whose root was deleted';
