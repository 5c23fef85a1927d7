import type { Ending } from '@/lib/hermes/facts';

export const ENDING_GROUPS = [
  'finished',
  'handed_off',
  'waiting',
  'silent_reclaim',
  'rate_limited',
  'failed',
  'unknown',
] as const;
export type EndingGroup = (typeof ENDING_GROUPS)[number];

export const ENDING_GROUP_NAMES: Record<EndingGroup, string> = {
  finished: 'Finished',
  handed_off: 'Handed off',
  waiting: 'Stopped to ask or wait',
  silent_reclaim: 'Silently reclaimed',
  rate_limited: 'Rate limited',
  failed: 'Failed or stopped',
  unknown: 'Ending unknown',
};

const ENDINGS: Record<Ending, [EndingGroup, string]> = {
  completed: ['finished', 'Finished'],
  review: ['handed_off', 'Handed over for review or changes'],
  blocked: ['waiting', 'Stopped to wait for a person or a card'],
  scheduled: ['waiting', 'Put off until later'],
  swarm_root: ['handed_off', 'Opened a swarm; no worker ran'],
  other: ['unknown', 'Ended in a way Lapsewatch does not know'],
  stale: ['silent_reclaim', 'Taken by the stale sweep'],
  wedged: ['silent_reclaim', 'Reclaimed after an hour of silence'],
  claim_expired: ['silent_reclaim', 'Reclaimed when its claim expired'],
  orphaned: ['silent_reclaim', 'Reclaimed as an orphan'],
  rate_limited: ['rate_limited', 'Rate limit or provider outage (exit 75)'],
  protocol_violation: ['failed', 'Quit without reporting a result (exit 0)'],
  credentials: ['failed', 'Key, model or TLS rejected (exit 78)'],
  crashed: ['failed', 'Failed with an error'],
  killed: ['failed', 'Killed by a signal'],
  vanished: ['failed', 'Died, exit code unknown'],
  max_runtime: ['failed', 'Hit its runtime cap'],
  iteration_budget: ['failed', 'Used up its iteration budget'],
  gateway_fault: ['failed', 'Its gateway refused or dropped it'],
  spawn_failed: ['failed', 'Could not be launched'],
  operator: ['failed', 'Stopped by an operator'],
  guardrail: ['failed', 'Held by a guardrail'],
  deleted: ['failed', 'Removed from the board while running'],
};

export const ALL_ENDINGS = Object.keys(ENDINGS) as Ending[];

export const groupOf = (ending: Ending): EndingGroup => ENDINGS[ending][0];
export const isSilentReclaim = (ending: Ending | null): boolean =>
  ending !== null && groupOf(ending) === 'silent_reclaim';

/** A person or a guardrail ended it on purpose. */
export const isDeliberateStop = (ending: Ending | null | undefined): boolean =>
  ending === 'operator' || ending === 'guardrail';

const LOST_GROUPS: EndingGroup[] = ['silent_reclaim', 'rate_limited', 'failed'];

/** Blocks and review handoffs are work passed on, not lost. */
export function isLost(ending: Ending | null): boolean {
  return ending !== null && LOST_GROUPS.includes(groupOf(ending));
}

/** It was lost, or only repeated an earlier run of its card. */
export const boughtNothing = (run: { ending: Ending | null; isRepeat: boolean }): boolean =>
  run.isRepeat || isLost(run.ending);

export function endingText(ending: Ending, exitCode: number | null = null): string {
  const name = ENDINGS[ending][1];
  return exitCode === null || name.includes('(exit') ? name : `${name} (exit ${exitCode})`;
}
