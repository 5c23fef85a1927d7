import type { Pause } from '@/lib/contract/pauses';
import type { Assessment } from '@/lib/rules/assess';
import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import type { WaitReason } from '@/lib/rules/dispatch/waiting-cards';
import type { RunningCard } from '@/lib/rules/runs/running-cards';

export interface Blocker {
  id: string;
  title: string;
  status: string;
  /** It is no member of the wave, which waits for it all the same. */
  isOutside: boolean;
  /** Under a `pause` or the `dispatcher`, the card is only the first of those that wait. */
  cause: 'card' | 'run' | 'pause' | 'dispatcher';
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
const DISPATCHER_WAITS: WaitReason[] = ['paused', 'no_dispatcher', 'dispatch_off', 'memory_pressure', 'bad_config'];

/** The open cards that a wave needs: its own, and all that they wait for. */
export function neededCards(openIds: string[], dependencies: Dependencies): Set<string> {
  const needed = new Set(openIds);
  for (const id of needed) dependencies.parentsOf(id).forEach(({ parentId }) => needed.add(parentId));
  return needed;
}

export type HoldUp = Omit<Blocker, 'isOutside' | 'behind'>;

export const isCardsOwn = ({ cause }: HoldUp): boolean => cause === 'card' || cause === 'run';

const isFailing = ({ concern, gate }: RunningCard): boolean =>
  gate !== 'waiting' && (concern?.severity === 'act' || concern?.kind === 'looping');

/** Every card on the board that will not finish by itself, worst first. A card may be listed for several causes. */
export function holdUps(
  { running, stopped, waiting }: Pick<Assessment, 'running' | 'stopped' | 'waiting'>,
  dependencies: Dependencies,
  pauses: Pause[],
): HoldUp[] {
  const stoppedIds = new Set(stopped.map(({ id }) => id));
  const stuck = waiting.filter(
    ({ id, reason }) => !stoppedIds.has(id) && !PASSING.includes(reason) && !DISPATCHER_WAITS.includes(reason),
  );
  const circling = waiting.filter(({ id, reason }) => reason === 'parents' && dependencies.deadlocked.has(id));
  const unstarted = waiting.filter(({ reason, isParked }) => DISPATCHER_WAITS.includes(reason) && !isParked);
  const toLookAt = (
    { id, title, status = 'running' }: { id: string; title: string; status?: string },
    cause: HoldUp['cause'],
    reason: string,
  ): HoldUp => ({ id, title, status, cause, reason, action: 'look' });
  return [
    ...running.filter(isFailing).map((run) => toLookAt(run, 'run', run.concern?.predicate ?? '')),
    ...stopped.map((card): HoldUp => ({
      ...toLookAt(card, 'card', card.reason),
      action: !card.canUnblock ? 'look' : card.cause === 'question' ? 'answer' : 'unblock',
    })),
    ...[...stuck, ...circling].map((card): HoldUp => ({
      ...toLookAt(card, 'card', card.sentence),
      holdId: card.holdId,
      action: card.hold ? 'release' : 'look',
    })),
    // A run with no gate goes on under a pause.
    ...[...running.filter(({ gate }) => gate !== 'none'), ...waiting].flatMap((card) => {
      const pause = pauses.find(({ id }) => card.pauseIds?.includes(id));
      return pause ? [toLookAt(card, 'pause', `paused by ${pause.by}`)] : [];
    }),
    ...unstarted.map((card) => toLookAt(card, 'dispatcher', card.sentence)),
  ];
}
