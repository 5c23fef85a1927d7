import { duration, plural } from '@/lib/util/format';
import type { StopCause } from './cause';
import type { StoppedCard } from './stopped-cards';

type Grouped = Pick<StoppedCard, 'cause' | 'profile' | 'fault' | 'isSystemic' | 'status'>;

/** One fault stops every card of its profile, on every board. An exit 78 that names no fault is filed with the key. */
export function stopGroupKey({ cause, profile, fault }: Pick<StoppedCard, 'cause' | 'profile' | 'fault'>): string {
  return [cause, profile ?? '', ...(fault && fault !== 'key' ? [fault] : [])].join(':');
}

const FAULT_NAMES = {
  key: 'key was rejected',
  model: 'model is not set or was not found',
  tls: 'TLS check failed',
  login: 'login is lost',
  balance: 'balance is empty',
  cap: 'spending cap is reached',
  plan: 'plan has reached its usage limit',
};

/** The last of the resets that are known. */
export function lastReset(limited: { resetsAt?: number }[]): number | undefined {
  return limited.reduce((last, { resetsAt = 0 }) => Math.max(last, resetsAt), 0) || undefined;
}

/** A sentence to append, or nothing where no reset is known. */
export function resetText(resetsAt: number | undefined, now: number): string {
  if (resetsAt === undefined) return '';
  return resetsAt > now
    ? ` The limit resets in ${duration(resetsAt - now)}.`
    : ` The limit reset ${duration(now - resetsAt)} ago.`;
}

/** Finishes "3 cards stopped: …". */
export function stopPhrase(cards: [Grouped, ...Grouped[]]): string {
  const [{ cause, profile }] = cards;
  const fault = cards.find((card) => card.fault !== null)?.fault;
  if (fault === 'rate_limit') return 'Hermes gave up at a provider’s rate limit';
  const faultName = fault ? FAULT_NAMES[fault] : 'key, model or TLS was rejected';
  const phrases: Record<StopCause, string> = {
    credentials: `${profile ?? 'a profile'}’s ${faultName}`,
    guard: 'held by old error text',
    question: 'waiting for a person',
    failures: cards.every((card) => card.isSystemic) ? 'their workers were lost together' : 'failed too often',
    protocol: 'the worker quit without a result',
    block_loop: 'blocked again for the same reason',
    deadlock: 'a deadlock between a card and its own children',
    unknown: 'no reason on record',
  };
  return phrases[cause];
}

export const stopText = (cards: number, phrase: string): string => `${plural(cards, 'card')} stopped: ${phrase}`;
export const stopSentence = (cards: [Grouped, ...Grouped[]]): string => stopText(cards.length, stopPhrase(cards));

export function whatToFix({ cause, profile, fault, isSystemic, status }: Grouped): string {
  const whose = profile ? `the ${profile} profile` : 'the profile';
  const thenFree = status === 'blocked' ? ', then free its cards' : '';
  const faultFixes = {
    key: `Give ${whose} a working key, then free its cards.`,
    model: `Set or correct the model name in ${whose}’s config or on the card, then free its cards.`,
    tls: `Fix the certificate or CA bundle that ${whose} uses, then free its cards.`,
    login: `Sign ${whose} in again with hermes${profile ? ` -p ${profile}` : ''} auth, then free its cards.`,
    balance: `Top up the account that ${whose} uses${thenFree}.`,
    cap: `Raise the spending cap on the key or account that ${whose} uses${thenFree}.`,
    plan: `Once the limit has reset, or ${whose} has another model or plan, free its cards. Hermes will not retry them.`,
    rate_limit: 'Once the provider’s limit has passed, free these cards. Hermes will not retry them.',
  };
  if (fault) return faultFixes[fault];
  const fixes: Record<StopCause, string> = {
    credentials: `Check the key, model and TLS settings of ${whose}, then free its cards.`,
    guard: `There is nothing to fix. ${status === 'review' ? 'Reassigning a review card, even to the same profile,' : 'Releasing a card'} clears the old text.`,
    question: 'Your answer is saved as a comment, which the card’s next worker reads.',
    failures: isSystemic
      ? 'Look for one cause on the host, such as a restart or a lack of memory, then free them all.'
      : 'See how the attempts ended before you pay for another.',
    protocol: 'Check the worker log. Older Hermes releases also book provider errors this way.',
    block_loop: 'Hermes cannot unblock a card in triage. Rewrite or split it there, and move it on.',
    deadlock: 'Turn the links round, so that the children start and the card waits for them.',
    unknown: 'Someone may have stopped these on purpose, so they are freed only one at a time.',
  };
  return fixes[cause];
}

/** Questions each need their own answer, and a block with no reason may be deliberate. */
export const allowsBulk = (cause: StopCause): boolean =>
  ['credentials', 'guard', 'failures', 'protocol'].includes(cause);
