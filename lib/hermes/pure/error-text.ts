import { unique } from '@/lib/util/collections';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';
import type { Finding, ProviderFault } from '../facts';

const MAX_LINES = 3;
const MAX_LINE_LENGTH = 300;

/** A bare 401 could be a pid or a line number, so a status needs "HTTP", "code" or the like before it. */
const status = (codes: string): string =>
  `(?:HTTP(?:/[\\d.]+)?|status|code|error|returned|got|received)[\\s:='"_[(]{0,4}(?:${codes})\\b`;
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'i');

const PATTERNS: [ProviderFault, RegExp][] = [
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
      'insufficient_quota',
    ),
  ],
];

const WORKER_OUTPUT = " Worker's last output:";

const forDisplay = (line: string): string => cut(redact(line.replace(/^[^\p{L}\p{N}[]+/u, '').trim()), MAX_LINE_LENGTH);

/** The provider fault that the text ends on, with the lines that show it. Nothing else of the text is kept. */
export function findProviderFault(source: string | null): Finding | null {
  // A quoted copy of worker output has its line breaks escaped.
  const lines = (source ?? '').replace(WORKER_OUTPUT, '\n').split(/[\r\n]+|\\n/);
  const matches = lines.flatMap((line) => {
    const fault = PATTERNS.find(([, pattern]) => pattern.test(line))?.[0];
    return fault ? [{ fault, line }] : [];
  });
  const fault = matches.at(-1)?.fault;
  if (!fault) return null;
  const shown = matches.filter((match) => match.fault === fault).map(({ line }) => forDisplay(line));
  return { fault, lines: unique(shown).slice(0, MAX_LINES) };
}

/** What the dispatcher wrote about a failure, redacted, without the worker's own words. */
export function bookedError(error: string): string {
  return forDisplay(error.split(WORKER_OUTPUT)[0]?.trim().split('\n')[0] ?? '');
}

/** Sounds like a refused credential, and not like a folder that could not be created. */
export function soundsLikeRefusal(error: string): boolean {
  const refusal = /\b(?:unauthori[sz]ed|forbidden|40[13]|auth|authentication|(?:access|permission)[\s_]denied)\b/i;
  return refusal.test(error) && !/^workspace: |\[Errno \d+\]|quota|rate.?limit/i.test(error);
}
