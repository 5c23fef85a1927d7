import type { OpenLink } from '@/lib/hermes/facts';
import { groupBy } from '@/lib/util/collections';

/** Who waits for whom, among unfinished cards. Links may form cycles. */
export class Dependencies {
  private readonly byParent: Map<string, OpenLink[]>;
  private readonly byChild: Map<string, OpenLink[]>;
  private readonly behindCounts = new Map<string, number>();
  /** Cards that are in a cycle, or wait behind one, and so can never start. */
  readonly deadlocked: ReadonlySet<string>;

  constructor(links: OpenLink[]) {
    this.byParent = groupBy(links, (link) => link.parentId);
    this.byChild = groupBy(links, (link) => link.childId);
    this.deadlocked = this.findDeadlocked();
  }

  parentsOf(cardId: string): OpenLink[] {
    return this.byChild.get(cardId) ?? [];
  }

  /** How many other cards wait, directly or not, for any of these. */
  behindAll(cardIds: string[]): number {
    const reached = new Set(cardIds);
    const own = reached.size;
    for (const id of reached) this.byParent.get(id)?.forEach((link) => reached.add(link.childId));
    return reached.size - own;
  }

  behind(cardId: string): number {
    const count = this.behindCounts.get(cardId) ?? this.behindAll([cardId]);
    this.behindCounts.set(cardId, count);
    return count;
  }

  /** Peels off cards whose parents can all finish. What is left cannot. */
  private findDeadlocked(): Set<string> {
    const parentsLeft = new Map([...this.byChild].map(([id, links]) => [id, links.length]));
    const free = new Set([...this.byParent.keys()].filter((id) => !parentsLeft.has(id)));
    for (const id of free) {
      for (const { childId } of this.byParent.get(id) ?? []) {
        const left = (parentsLeft.get(childId) ?? 0) - 1;
        parentsLeft.set(childId, left);
        if (left === 0) free.add(childId);
      }
    }
    return new Set([...parentsLeft.keys()].filter((id) => !free.has(id)));
  }
}
