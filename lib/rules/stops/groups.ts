import { plural } from '@/lib/util/format';
import type { StopCause } from './cause';
import type { StoppedCard } from './stopped-cards';

type Grouped = Pick<StoppedCard, 'cause' | 'profile' | 'fault' | 'isSystemic' | 'status'>;

/** One fault stops every card of its profile, on every board. An exit 78 that names no fault is filed with the key. */
export function stopGroupKey({ cause, profile, fault }: Pick<StoppedCard, 'cause' | 'profile' | 'fault'>): string {
  return [cause, profile ?? '', ...(cause === 'credentials' && fault && fault !== 'key' ? [fault] : [])].join(':');
}

const FAULT_NAMES = {
  key: 'key was rejected',
  model: 'model was not found',
  tls: 'TLS check failed',
  login: 'login is lost',
  balance: 'balance is empty',
};

/** Finishes "3 cards stopped: …". */
export function stopPhrase(cards: [Grouped, ...Grouped[]]): string {
  const [{ cause, profile }] = cards;
  const fault = cards.find((card) => card.fault !== null)?.fault;
  const faultName = fault && fault !== 'rate_limit' ? FAULT_NAMES[fault] : 'key, model or TLS was rejected';
  const phrases: Record<StopCause, string> = {
    credentials: `${profile ?? 'a profile'}’s ${faultName}`,
    guard: 'held by old error text',
    question: 'waiting for a person',
    failures: cards.every((card) => card.isSystemic) ? 'their workers were lost together' : 'failed too often',
    protocol: 'the worker quit without a result',
    block_loop: 'sent to triage by the block loop',
    unknown: 'no reason on record',
  };
  return phrases[cause];
}

export const stopSentence = (cards: [Grouped, ...Grouped[]]): string =>
  `${plural(cards.length, 'card')} stopped: ${stopPhrase(cards)}`;

export function whatToFix({ cause, profile, fault, isSystemic, status }: Grouped): string {
  const whose = profile ? `the ${profile} profile` : 'the profile';
  const credentialFixes = {
    key: `Give ${whose} a working key, then free its cards.`,
    model: `Correct the model name in ${whose}’s config or on the card, then free its cards.`,
    tls: `Fix the certificate or CA bundle that ${whose} uses, then free its cards.`,
    login: `Sign ${whose} in again with hermes${profile ? ` -p ${profile}` : ''} auth, then free its cards.`,
    balance: `Top up the account that ${whose} uses${status === 'blocked' ? ', then free its cards' : ''}.`,
    rate_limit: null,
  };
  const fixes: Record<StopCause, string> = {
    credentials:
      (fault && credentialFixes[fault]) ?? `Check the key, model and TLS settings of ${whose}, then free its cards.`,
    guard: `There is nothing to fix. ${status === 'review' ? 'Reassigning a review card, even to the same profile,' : 'Releasing a card'} clears the old text.`,
    question: 'Read why each was stopped. An answer is saved as a comment that its next worker reads.',
    failures: isSystemic
      ? 'Look for one cause on the host, such as a restart or a lack of memory, then free them all.'
      : 'See how the attempts ended before you pay for another.',
    protocol: 'Check the worker log. Older Hermes releases also book provider errors this way.',
    block_loop: 'Hermes cannot unblock a card in triage. Rewrite or split it there, and move it on.',
    unknown: 'Someone may have stopped these on purpose, so they are freed only one at a time.',
  };
  return fixes[cause];
}

/** Questions each need their own answer, and a block with no reason may be deliberate. */
export const allowsBulk = (cause: StopCause): boolean =>
  ['credentials', 'guard', 'failures', 'protocol'].includes(cause);
