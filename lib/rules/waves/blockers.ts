import type { Assessment } from '@/lib/rules/assess';
import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import type { WaitReason } from '@/lib/rules/dispatch/waiting-cards';

export interface Blocker {
  id: string;
  title: string;
  status: string;
  /** It is no member of the wave, which waits for it all the same. */
  isOutside: boolean;
  reason: string;
  /** Where a person acts on it. */
  action: 'answer' | 'unblock' | 'release' | 'look';
  /** Marks the hold that a release would end. */
  holdId?: number;
  behind: number;
}

/** Waits that end by themselves. */
const PASSING: WaitReason[] = ['parents', 'next_tick', 'capacity', 'rate_limit_cooldown', 'infrastructure_cooldown'];
/** Waits that need a person, but are no one card's fault. */
export const DISPATCHER_WAITS: WaitReason[] = [
  'paused',
  'no_dispatcher',
  'dispatch_off',
  'memory_pressure',
  'bad_config',
];

/** The open cards that a wave needs: its own, and all that they wait for. */
export function neededCards(openIds: string[], dependencies: Dependencies): Set<string> {
  const needed = new Set(openIds);
  for (const id of needed) dependencies.parentsOf(id).forEach(({ parentId }) => needed.add(parentId));
  return needed;
}

/** Every card on the board that will not move by itself, worst first. */
export function holdUps(
  { stopped, waiting }: Pick<Assessment, 'stopped' | 'waiting'>,
  dependencies: Dependencies,
): Omit<Blocker, 'isOutside' | 'behind'>[] {
  const stoppedIds = new Set(stopped.map(({ id }) => id));
  const stuck = waiting.filter(
    ({ id, reason }) => !stoppedIds.has(id) && !PASSING.includes(reason) && !DISPATCHER_WAITS.includes(reason),
  );
  const circling = waiting.filter(({ id, reason }) => reason === 'parents' && dependencies.deadlocked.has(id));
  return [
    ...stopped.map(({ id, title, status, reason, cause, canUnblock }) => ({
      id,
      title,
      status,
      reason,
      action: !canUnblock ? ('look' as const) : cause === 'question' ? ('answer' as const) : ('unblock' as const),
    })),
    ...[...stuck, ...circling].map(({ id, title, status, sentence, hold, holdId }) => ({
      id,
      holdId,
      title,
      status,
      reason: sentence,
      action: hold ? ('release' as const) : ('look' as const),
    })),
  ];
}
