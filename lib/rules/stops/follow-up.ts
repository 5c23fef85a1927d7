import type { Ending } from '@/lib/hermes/facts';
import { isGuard } from '@/lib/rules/dispatch/obstacles';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import { endingText, isLost } from '@/lib/rules/runs/endings';
import type { StoppedCard } from './stopped-cards';

export type Stage =
  'queued' | 'held' | 'not_moving' | 'claimed' | 'proven' | 'failed_again' | 'blocked_again' | 'moved_on';

export interface FollowUp {
  progress: Stage;
  sentence: string;
  until: number | null;
}

export interface Aftermath {
  /** The card's runs since the unblock, oldest first. */
  runs: { ending: Ending | null; exitCode: number | null; mainCalls: number }[];
  stopped: StoppedCard | undefined;
  waiting: WaitingCard | undefined;
  canReadUsage: boolean;
}

/** What became of an unblocked card. Runs with a rejected key still beat and make side calls, so neither is proof. */
export function followUp({ runs, stopped, waiting, canReadUsage }: Aftermath): FollowUp {
  const result = (progress: Stage, sentence: string, until: number | null = null): FollowUp => ({
    progress,
    sentence,
    until,
  });
  const isProven = runs.some((run) => run.mainCalls > 0);
  if (stopped && (!isProven || stopped.cause === 'credentials'))
    return result('blocked_again', `Blocked again. ${stopped.reason}`);
  if (isProven)
    return result(
      'proven',
      `Its worker completed a model call${stopped ? ', and has since stopped for another reason' : ''}.`,
    );

  const failed = runs.findLast((run) => isLost(run.ending));
  if (failed?.ending) {
    return result(
      'failed_again',
      `It ran again with no completed model call: ${endingText(failed.ending, failed.exitCode).toLowerCase()}.`,
    );
  }
  if (runs.some((run) => run.ending === null)) {
    return result(
      'claimed',
      canReadUsage
        ? 'Claimed, and waiting for its first model call.'
        : 'Claimed. Its usage cannot be read, so the key cannot be proven.',
    );
  }
  if (!waiting)
    return result('moved_on', runs.at(-1)?.ending === 'completed' ? 'It has finished.' : 'It has since been moved.');
  const { reason, sentence, until } = waiting;
  if (reason === 'next_tick' || reason === 'capacity') return result('queued', sentence, until);
  return result(isGuard(reason) ? 'held' : 'not_moving', sentence, until);
}
