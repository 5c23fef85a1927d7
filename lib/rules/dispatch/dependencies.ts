import type { OpenLink } from '@/lib/hermes/facts';
import { groupBy, memoised } from '@/lib/util/collections';

const WORD_BITS = 32;

function countBits(words: Uint32Array): number {
  let count = 0;
  for (let word of words) {
    word -= (word >>> 1) & 0x55555555;
    word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
    count += Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}

/** Who waits for whom, among unfinished cards. Links may form cycles. */
export class Dependencies {
  private readonly byParent: Map<string, OpenLink[]>;
  private readonly byChild: Map<string, OpenLink[]>;
  /** Cards that can start some day, parents before children. */
  private readonly ordered: Set<string>;
  private behindCounts: Map<string, number> | null = null;
  /** Cards that are in a cycle, or wait behind one, and so can never start. */
  readonly deadlocked: ReadonlySet<string>;

  constructor(links: OpenLink[]) {
    this.byParent = groupBy(links, (link) => link.parentId);
    this.byChild = groupBy(links, (link) => link.childId);
    this.ordered = this.peel();
    this.deadlocked = new Set([...this.byChild.keys()].filter((id) => !this.ordered.has(id)));
  }

  parentsOf(cardId: string): OpenLink[] {
    return this.byChild.get(cardId) ?? [];
  }

  waitsFor(childId: string, parentId: string): boolean {
    return this.parentsOf(childId).some((link) => link.parentId === parentId);
  }

  /** How many other cards wait, directly or not, for any of these. */
  behindAll(cardIds: string[]): number {
    return this.reachedFrom(cardIds).size - new Set(cardIds).size;
  }

  behind(cardId: string): number {
    if (!this.byParent.has(cardId)) return 0;
    return (this.behindCounts ??= this.countBehind()).get(cardId) ?? this.behindAll([cardId]);
  }

  private reachedFrom(cardIds: string[]): Set<string> {
    const reached = new Set(cardIds);
    for (const id of reached) this.byParent.get(id)?.forEach((link) => reached.add(link.childId));
    return reached;
  }

  /** Every card's count in one pass, since a search from each of many cards that share a hub would be quadratic. */
  private countBehind(): Map<string, number> {
    const positions = new Map([...this.byChild.keys()].map((id, position) => [id, position]));
    const setOf = (ids: Iterable<string>): Uint32Array => {
      const bits = new Uint32Array(Math.ceil(positions.size / WORD_BITS));
      for (const id of ids) {
        const position = positions.get(id) ?? 0;
        bits[position >>> 5] = (bits[position >>> 5] ?? 0) | (1 << (position % WORD_BITS));
      }
      return bits;
    };
    const inCycle = memoised((id: string) => setOf(this.reachedFrom([id])));
    const below = new Map<string, Uint32Array>();
    const counts = new Map<string, number>();
    for (const id of [...this.ordered].reverse()) {
      const children = this.byParent.get(id)?.map(({ childId }) => childId);
      if (!children) continue;
      const bits = setOf(children);
      for (const child of children)
        (this.deadlocked.has(child) ? inCycle(child) : below.get(child))?.forEach(
          (word, at) => (bits[at] = (bits[at] ?? 0) | word),
        );
      if (positions.has(id)) below.set(id, bits);
      counts.set(id, countBits(bits));
    }
    return counts;
  }

  /** Peels off cards whose parents can all finish. What is left cannot. */
  private peel(): Set<string> {
    const parentsLeft = new Map([...this.byChild].map(([id, links]) => [id, links.length]));
    const free = new Set([...this.byParent.keys()].filter((id) => !parentsLeft.has(id)));
    for (const id of free) {
      for (const { childId } of this.byParent.get(id) ?? []) {
        const left = (parentsLeft.get(childId) ?? 0) - 1;
        parentsLeft.set(childId, left);
        if (left === 0) free.add(childId);
      }
    }
    return free;
  }
}
