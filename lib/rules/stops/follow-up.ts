import type { Ending } from '@/lib/hermes/facts';
import { isGuard } from '@/lib/rules/dispatch/obstacles';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import { endingText, isLost } from '@/lib/rules/runs/endings';
import type { StopCause } from './cause';
import { allowsBulk } from './groups';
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
  /** Why it had been stopped. */
  cause: StopCause;
}

/** Each cause has its own proof: a model call says nothing of a crash that comes an hour in. */
function proofOf({ runs, cause }: Aftermath): string | null {
  if (cause === 'credentials')
    return runs.some((run) => run.mainCalls > 0) ? 'Its worker completed a model call' : null;
  if (cause === 'guard') return runs.length > 0 ? 'Hermes started it' : null;
  const hasFinished = runs.some(({ ending }) => ending === 'completed' || ending === 'review');
  return allowsBulk(cause) && hasFinished ? 'It ran to the end' : null;
}

/** What became of an unblocked card. Runs with a rejected key still beat and make side calls, so neither is proof. */
export function followUp(aftermath: Aftermath): FollowUp {
  const { runs, stopped, waiting, canReadUsage, cause } = aftermath;
  const result = (progress: Stage, sentence: string, until: number | null = null): FollowUp => ({
    progress,
    sentence,
    until,
  });
  const proof = proofOf(aftermath);

  if (stopped && (!proof || stopped.cause === cause))
    return result('blocked_again', `Blocked again. ${stopped.reason}`);
  if (proof) return result('proven', `${proof}${stopped ? ', and it has since stopped for another reason' : ''}.`);

  const failed = runs.findLast((run) => isLost(run.ending));
  if (failed?.ending)
    return result(
      'failed_again',
      `It ran again, and was lost: ${endingText(failed.ending, failed.exitCode).toLowerCase()}.`,
    );
  if (cause !== 'credentials' && runs.some((run) => run.ending === null))
    return result('claimed', 'It is running again.');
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
