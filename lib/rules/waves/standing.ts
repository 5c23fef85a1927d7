import type { MemberCard } from '@/lib/hermes/board/lineage';

/** A card's status as far as its wave goes: archiving finished work leaves it done, and any other is dropped. */
export function standingOf({ status, completedAt }: Pick<MemberCard, 'status' | 'completedAt'>): string {
  if (status !== 'archived') return status;
  return completedAt === null ? 'dropped' : 'done';
}

/** Whether a card in this state has a trouble of its own, which a pause or a stalled dispatcher is not. */
export const isTroubled = (state: string): boolean =>
  ['in trouble', 'to watch', 'stuck', 'blocked', 'triage'].includes(state);
