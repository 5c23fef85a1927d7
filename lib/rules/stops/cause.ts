import type { Finding, LiveCard, ProviderFault } from '@/lib/hermes/facts';
import { bookedError, findProviderFault, soundsLikeRefusal } from '@/lib/hermes/pure/error-text';
import { endingText, isLost } from '@/lib/rules/runs/endings';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

export const STOP_CAUSES = [
  'credentials',
  'guard',
  'question',
  'failures',
  'protocol',
  'block_loop',
  'unknown',
] as const;
export type StopCause = (typeof STOP_CAUSES)[number];

export interface Diagnosis {
  cause: StopCause;
  /** The cause was read from free text, not recorded by Hermes. */
  inferred: boolean;
  fault: ProviderFault | null;
  /** Safe for any viewer. */
  reason: string;
  /** Redacted error lines, for operators only. */
  evidence: string[];
}

const REASON_LENGTH = 600;
const BLOCK_COMMENT_PREFIX = 'BLOCKED: ';

const FAULT_REASONS: Record<ProviderFault, string> = {
  key: 'The provider rejected the key.',
  model: 'The provider does not know the model.',
  tls: 'The provider’s TLS certificate was not accepted.',
  rate_limit: 'Its log shows a rate limit.',
};

const quoted = (text: string): string => cut(redact(cut(text.trim(), 4 * REASON_LENGTH)), REASON_LENGTH);
const isCredential = (finding: Finding | null): finding is Finding =>
  finding !== null && finding.fault !== 'rate_limit';

function plain(cause: StopCause, reason: string, error: string | null = null): Diagnosis {
  return { cause, inferred: false, fault: null, reason, evidence: error ? [bookedError(error)] : [] };
}

function credentials(finding: Finding): Diagnosis {
  const { fault, lines } = finding;
  return { cause: 'credentials', inferred: true, fault, reason: FAULT_REASONS[fault], evidence: lines };
}

/** A `ready` card that `blocker_auth` holds on its last error. */
export function diagnoseHeld(card: LiveCard): Diagnosis {
  const error = card.lastError ?? '';
  const finding = findProviderFault(error);
  const held = 'Hermes holds it in ready for good, and its own unblock refuses a ready card.';
  if (!isCredential(finding) && !soundsLikeRefusal(error)) {
    return plain('guard', `Old error text, and no credential fault, keeps it from starting. ${held}`, error);
  }
  const diagnosis = credentials(isCredential(finding) ? finding : { fault: 'key', lines: [bookedError(error)] });
  return {
    ...diagnosis,
    reason: `${isCredential(finding) ? diagnosis.reason : 'Its last launch was refused.'} ${held}`,
  };
}

function diagnoseBreaker(card: LiveCard, error: string | null): Diagnosis {
  const [latest] = card.details.runs;
  const isOurs = latest?.ending !== 'gateway_fault';
  const finding = isOurs ? [findProviderFault(error), card.logFinding].find(isCredential) : undefined;
  const isCertain = card.details.stop?.isProviderWall || latest?.metadata.terminal_provider === true;
  if (finding) return { ...credentials(finding), inferred: !isCertain };
  if (isCertain || latest?.ending === 'credentials') {
    return { ...plain('credentials', `${endingText('credentials')}.`, error), inferred: !isCertain };
  }
  const last = latest?.ending
    ? ` The last run: ${endingText(latest.ending, latest.exitCode).replace(/^./, (c) => c.toLowerCase())}.`
    : '';
  const isProtocol = latest ? latest.ending === 'protocol_violation' : error?.includes('protocol violation');
  const diagnosis = isProtocol
    ? plain('protocol', 'Its worker kept quitting without reporting a result (exit 0).', error)
    : plain('failures', `Hermes gave up after repeated failures.${last}`, error);
  if (card.logFinding?.fault !== 'rate_limit') return diagnosis;
  const reason = `${diagnosis.reason} ${FAULT_REASONS.rate_limit}`;
  return { ...diagnosis, inferred: true, fault: 'rate_limit', reason, evidence: card.logFinding.lines };
}

/** The log is not consulted: a worker that could ask for a block had a working model. */
function diagnoseRequest(reason: string, blockKind: string | null): Diagnosis {
  const finding = blockKind === 'needs_input' || reason.includes('?') ? null : findProviderFault(reason);
  return isCredential(finding) ? credentials(finding) : plain('question', quoted(reason));
}

/** Why a `blocked` card, or one that the block loop sent to `triage`, is stopped: by its event, run or comment. */
export function diagnoseStopped(card: LiveCard): Diagnosis {
  const { stop, runs, lastComment } = card.details;
  const [latest] = runs;
  if (stop?.by === 'block_loop') {
    const asked = stop.text ? ` It last said: ${quoted(stop.text)}` : '';
    return plain(
      'block_loop',
      `It was blocked twice for the same kind of reason, so Hermes moved it to triage.${asked}`,
    );
  }
  if (stop?.by === 'breaker') return diagnoseBreaker(card, stop.text ?? card.lastError);
  if (stop?.text) return diagnoseRequest(stop.text, stop.blockKind);
  if (latest?.ending === 'blocked' && latest.summary) return diagnoseRequest(latest.summary, card.blockKind);
  if (!stop && (card.lastError || (card.failures > 0 && isLost(latest?.ending ?? null)))) {
    return diagnoseBreaker(card, card.lastError ?? latest?.error ?? null);
  }
  if (lastComment?.startsWith(BLOCK_COMMENT_PREFIX)) {
    return { ...diagnoseRequest(lastComment.slice(BLOCK_COMMENT_PREFIX.length), card.blockKind), inferred: true };
  }
  return plain('unknown', `No reason is on record.${lastComment ? ` Its last comment: ${quoted(lastComment)}` : ''}`);
}
