import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import type { TrackedCondition } from '@/lib/rules/verdict/conditions';
import { unique } from '@/lib/util/collections';
import { WaveIndex } from './membership';

/** Adds what else is at stake: the job that the cards belong to, and the cards that wait. */
export function withStakes(
  condition: TrackedCondition,
  waves: WaveIndex,
  dependencies: Dependencies,
): TrackedCondition {
  const { card, cardIds = card ? [card.id] : [] } = condition;
  const [root, ...others] = unique(cardIds.flatMap((id) => waves.of(id)?.root ?? []));
  const wave = root !== undefined && others.length === 0 ? waves.nameOf(root) : null;
  const behind = card ? dependencies.behind(card.id) : 0;
  return { ...condition, ...(wave && { wave }), ...(behind > 0 && { behind }) };
}
