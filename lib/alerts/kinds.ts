import type { ConditionKind } from '@/lib/rules/verdict/verdict';
import type { Alert, AlertKind, Facts } from './alert';

/** Total, so that no condition can need a person and have no alert. */
export const ALERT_KIND_OF: Record<ConditionKind, AlertKind> = {
  unreadable: 'unreadable',
  stalled: 'stalled',
  looping: 'runaway',
  over_limit: 'runaway',
  leftover_worker: 'runaway',
  rerun: 'runaway',
  runaway: 'runaway',
  at_risk: 'at_risk',
  near_cap: 'at_risk',
  quiet: 'at_risk',
  unfinished_action: 'stuck',
  hung: 'stuck',
  frozen: 'stuck',
  same_failure: 'stuck',
  stuck: 'stuck',
  launch_refused: 'stuck',
  leftover_claim: 'stuck',
  unassigned: 'stuck',
  forgotten: 'stuck',
  budget: 'budget',
  credentials: 'credentials',
  guardrail_hold: 'guardrail',
  paused: 'guardrail',
  stopped: 'stopped',
  problem: 'problem',
  rate_limit: 'rate_limit',
  lost_together: 'lost',
  silent_reclaim: 'lost',
};

const words = (one: string, many: string, over = ''): Record<'one' | 'many' | 'over', string> => ({ one, many, over });

/** What follows a count of each kind, and what its recovery means. */
export const ALERT_WORDS: Record<Alert['kind'], ReturnType<typeof words>> = {
  at_risk: words('run is about to be lost', 'runs are about to be lost', 'Hermes is no longer about to take it.'),
  lost: words('run was lost', 'runs were lost'),
  credentials: words(
    'profile is turned away by its provider',
    'profiles are turned away by their providers',
    'The cards were retried, unblocked or moved. Their next runs will show whether the fix worked.',
  ),
  stopped: words('card needs a person', 'cards need a person', 'No card waits for a person for that cause now.'),
  rate_limit: words('rate limit goes on', 'rate limits go on', 'Hermes is no longer retrying cards against it.'),
  stalled: words('dispatcher is stalled', 'dispatchers are stalled', 'No card is waiting on it now.'),
  unreadable: words('board cannot be read', 'boards cannot be read', 'It is being watched again.'),
  budget: words('budget needs a look', 'budgets need a look'),
  runaway: words('card is running away', 'cards are running away', 'The card is no longer running away.'),
  stuck: words('card is stuck', 'cards are stuck', 'The card is no longer stuck.'),
  guardrail: words('card was held by a guardrail', 'cards were held by a guardrail', 'The card was released or moved.'),
  pause: words('pause of work', 'pauses of work'),
  problem: words('fault needs fixing', 'faults need fixing', 'The fault is no longer there.'),
  digest: words('digest', 'digests'),
  test: words('test', 'tests'),
};

export const TOPIC_WORDS: Record<NonNullable<Facts['topic']>, ReturnType<typeof words>> = {
  paused: ALERT_WORDS.pause,
  resumed: words('pause has ended', 'pauses have ended'),
  kept: words('run was kept by a guardrail', 'runs were kept by a guardrail'),
};
