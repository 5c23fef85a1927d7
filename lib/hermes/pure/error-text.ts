import type { Finding, ProviderFault } from '@/lib/hermes/facts';
import { unique } from '@/lib/util/collections';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

const MAX_LINES = 3;
const MAX_LINE_LENGTH = 300;

/** A bare 401 could be a pid or a line number, so a status needs "HTTP", "code" or the like before it. */
const status = (codes: string): string =>
  `(?:HTTP(?:/[\\d.]+)?|status|code|error|returned|got|received)[\\s:='"_[(]{0,4}(?:${codes})\\b`;
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'i');

/** What Hermes prints when a login or key cannot even be loaded, with no HTTP status. */
const LOST_LOGIN = anyOf(
  'to re-authenticate',
  'No \\w+(?: OAuth)? credentials',
  'refresh token was already consumed',
  'is not logged into Nous Portal',
);
const MISSING_KEY = anyOf(
  'No inference provider configured',
  'returned an empty API key',
  'No API key found for provider',
  'no_api_key_for_provider',
);

const PERIOD = '(?:hourly|daily|weekly|monthly|\\d+[ -]hour)';

/** The first match wins. Words come before statuses, since a spent account can arrive as 400, 402, 403 or 429. */
const PATTERNS: [ProviderFault, RegExp][] = [
  ['login', LOST_LOGIN],
  ['key', MISSING_KEY],
  [
    'cap',
    anyOf(
      'spend(?:ing)?[ _-](?:limit|cap)',
      'key limit exceeded',
      'billing[ _]hard[ _]limit',
      'budget has been exceeded',
    ),
  ],
  [
    'plan',
    anyOf(
      'usage[ _]limit',
      'session limit',
      `${PERIOD} (?:\\w+ )?(?:limit|quota)`,
      '(?:hit|reached) your (?:plan.s |plan )?limit',
      '(?:tokens|requests) per day',
      'provider quota exhausted',
    ),
  ],
  // Google words a limit of a minute as OpenAI words an empty balance.
  ['rate_limit', anyOf('exceeded your current quota.*(?:retry in|per.?minute|RESOURCE_EXHAUSTED)')],
  // A 402 about a limit that resets is a rate limit.
  ['rate_limit', anyOf(`${status('402')}.*(?:\\bresets?\\b|try again)`)],
  [
    'balance',
    anyOf(
      status('402'),
      'insufficient[ _](?:balance|credits|funds|quota)',
      'credit balance',
      'credits (?:have been )?exhausted',
      'out of (?:extra usage|funds|credits)',
      'no[ _]usable[ _]credits',
      'top up your credits',
      'payment[ _]required',
      'balance[ _]depleted',
      'billing_not_active',
      'exceeded your current quota',
      'account is deactivated',
      'plan does not include',
      'on[ _](?:the )?free[ _]tier',
    ),
  ],
  [
    'tls',
    anyOf(
      'certificate[ _]verify[ _]failed',
      'ssl_?cert_?verification',
      'self[ -]signed certificate',
      'certificate has expired',
      'unable to get local issuer',
      '\\b(?:TLS|SSL) (?:handshake|error|certificate)',
    ),
  ],
  [
    'model',
    anyOf(
      'No model configured for profile',
      'model[ _]not[ _]found',
      '\\bmodel\\b.{1,80}(?:does not exist|not found)',
      '(?:unknown|invalid|no such) model',
    ),
  ],
  [
    'key',
    anyOf(
      status('401|403'),
      '^\\W*40[13]\\b',
      '\\b401\\W{1,3}unauthori[sz]ed',
      '\\b403\\W{1,3}forbidden',
      'authentication[ _]?(?:error|failed)',
      'PermissionDeniedError',
      '(?:invalid|incorrect|expired|missing|no)[ _](?:x-)?api[ _-]?key',
      'api[ _-]?key\\b.{0,20}(?:rejected|invalid|expired|revoked|not (?:set|valid|found))',
    ),
  ],
  [
    'rate_limit',
    anyOf(
      status('429'),
      'RateLimitError',
      'too many requests',
      'rate[ _-]limit[ _](?:exceeded|reached|error)',
      'Rate limited after',
      'rate limit active',
    ),
  ],
];

const WORKER_OUTPUT = " Worker's last output:";

/** Where a later run begins in a quoted log. Before 0.23 a session was named only in a run's closing summary. */
const NEXT_RUN = /Session: \S+(?!\S|\s+(?:Duration|Title):)|\[kanban-worker-exit\] rc=\d+(?= +[^\s[])/;

const NOT_ABOUT_THE_PROVIDER = /^(?:workspace: |PR acceptance |pid \d+ |worker exited)/;

export const forDisplay = (line: string): string =>
  cut(redact(line.replace(/^[^\p{L}\p{N}[]+/u, '').trim()), MAX_LINE_LENGTH);

export const faultIn = (line: string): ProviderFault | null =>
  PATTERNS.find(([, pattern]) => pattern.test(line))?.[0] ?? null;

/** Only a payment or a higher cap ends it. */
export const needsMoney = (fault: ProviderFault | undefined): boolean => fault === 'balance' || fault === 'cap';

/** It ends by itself. */
export const isPassingLimit = (fault: ProviderFault | undefined): boolean => fault === 'plan' || fault === 'rate_limit';

/** The worker's output as a run's error quotes it, without the earlier runs that the quote can reach into. */
export const ownOutputIn = (error: string): string => error.split(WORKER_OUTPUT)[1]?.split(NEXT_RUN).at(-1) ?? '';

export const isStartupFault = (line: string): boolean => LOST_LOGIN.test(line) || MISSING_KEY.test(line);

/** The fault that Hermes's own lines end on, with the lines that show it. A bare status yields to the words around it. */
export function findingIn(ownLines: string[]): Finding | null {
  const matches = ownLines.flatMap((line) => {
    const fault = faultIn(line);
    return fault ? [{ fault, line }] : [];
  });
  const fault = (matches.findLast(({ line }) => !line.endsWith('Aborting.')) ?? matches.at(-1))?.fault;
  if (!fault) return null;
  return {
    fault,
    lines: unique(matches.filter((match) => match.fault === fault).map(({ line }) => forDisplay(line))).slice(
      -MAX_LINES,
    ),
  };
}

/**
 * The provider fault in an error that the dispatcher booked. Errors about a workspace or a pull request quote paths and
 * GitHub. The worker's last output mixes in the model's speech, so it counts only after exit 78, which proves a fault.
 */
export function findBookedFault(error: string | null, isProviderWall: boolean = false): Finding | null {
  const [booked = ''] = (error ?? '').split(WORKER_OUTPUT);
  if (isProviderWall) {
    const parts = ownOutputIn(error ?? '').split(/(?=❌|💡|Provider said:)/u);
    return findingIn(parts.filter((part) => !part.startsWith('💡')));
  }
  return NOT_ABOUT_THE_PROVIDER.test(booked) ? null : findingIn(booked.split('\n'));
}

/** A launch error that sounds like a refused credential, and not like a folder that could not be created. */
export function soundsLikeRefusal(error: string): boolean {
  const refusal = /\b(?:unauthori[sz]ed|forbidden|40[13]|auth|authentication|(?:access|permission)[\s_]denied)\b/i;
  return refusal.test(error) && !NOT_ABOUT_THE_PROVIDER.test(error) && !/\[Errno \d+\]|quota|rate.?limit/i.test(error);
}

/** What the dispatcher wrote about a failure, redacted, without the worker's own words. */
export function bookedError(error: string): string {
  return forDisplay(error.split(WORKER_OUTPUT)[0]?.trim().split('\n')[0] ?? '');
}
