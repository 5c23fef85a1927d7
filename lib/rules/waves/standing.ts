import type { MemberCard } from '@/lib/hermes/board/lineage';

/** A card's status as far as its wave goes: archiving finished work leaves it done, and any other is dropped. */
export function standingOf({ status, completedAt }: Pick<MemberCard, 'status' | 'completedAt'>): string {
  if (status !== 'archived') return status;
  return completedAt === null ? 'dropped' : 'done';
}
