import type { Finding, LiveCard, ProviderFault } from '@/lib/hermes/facts';
import { bookedError, findBookedFault, needsMoney, soundsLikeRefusal } from '@/lib/hermes/pure/error-text';
import type { Dependencies } from '@/lib/rules/dispatch/dependencies';
import { endingText, isLost } from '@/lib/rules/runs/endings';
import { unique } from '@/lib/util/collections';
import { cut, plural } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

export const STOP_CAUSES = [
  'credentials',
  'guard',
  'question',
  'failures',
  'protocol',
  'block_loop',
  'deadlock',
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
  /** Stopped along with others by one failure each. */
  isSystemic?: boolean;
  /** When the provider said that its limit resets. */
  resetsAt?: number;
  /** In a deadlock, the children that it waits for. */
  waitsFor?: string[];
}

const REASON_LENGTH = 600;
const BLOCK_COMMENT_PREFIX = 'BLOCKED: ';

const FAULT_REASONS: Record<ProviderFault, string> = {
  key: 'The provider rejected the key.',
  model: 'No model is set, or the provider does not know it.',
  tls: 'The provider’s TLS certificate was not accepted.',
  login: 'The profile’s login is missing or has expired.',
  balance: 'The provider’s balance is empty.',
  cap: 'The account’s spending cap is reached.',
  plan: 'The plan’s usage limit is reached.',
  rate_limit: 'The provider turned it away with a rate limit.',
};

const quoted = (text: string): string => cut(redact(cut(text.trim(), 4 * REASON_LENGTH)), REASON_LENGTH);
const isCredential = (finding: Finding | null): finding is Finding =>
  finding !== null && finding.fault !== 'rate_limit';

function plain(cause: StopCause, reason: string, error: string | null = null): Diagnosis {
  return { cause, inferred: false, fault: null, reason, evidence: error ? [bookedError(error)] : [] };
}

function blame({ fault, lines, resetsAt }: Finding, cause: StopCause = 'credentials'): Diagnosis {
  return { cause, inferred: true, fault, reason: FAULT_REASONS[fault], evidence: lines, ...(resetsAt && { resetsAt }) };
}

/** A `ready` card that `blocker_auth` holds on its last error. */
export function diagnoseGuarded(card: LiveCard): Diagnosis {
  const error = card.lastError ?? '';
  const finding = findBookedFault(error);
  const guarded =
    card.status === 'review'
      ? 'Hermes holds it in review for good, and only a change of assignee frees it.'
      : 'Hermes lists it as ready, but will never start it, and cannot unblock it.';
  if (!isCredential(finding) && !soundsLikeRefusal(error)) {
    return plain('guard', `Old error text, and no credential fault, keeps it from starting. ${guarded}`, error);
  }
  const diagnosis = blame(isCredential(finding) ? finding : { fault: 'key', lines: [bookedError(error)] });
  return {
    ...diagnosis,
    reason: `${isCredential(finding) ? diagnosis.reason : 'Its last launch was refused.'} ${guarded}`,
  };
}

/** Late releases book an empty balance or a spending cap as a rate limit, and retry it for ever. */
export function diagnoseEmptyBalance({ status, assignee, log, details }: LiveCard): Diagnosis | null {
  const [latest] = details.runs;
  const isRetried = ['ready', 'review', 'running'].includes(status) && latest?.ending === 'rate_limited';
  // Another profile has another account.
  const isMoved = assignee && latest?.profile && assignee !== latest.profile;
  if (!isRetried || isMoved || !log?.finding || !needsMoney(log.finding.fault)) return null;
  const outlook =
    status === 'running'
      ? 'Hermes is trying it again, and the model has not answered yet.'
      : 'Hermes books that as a rate limit, and will go on by itself once there is money to spend.';
  return { ...blame(log.finding), reason: `${FAULT_REASONS[log.finding.fault]} ${outlook}` };
}

function breakerReason({ details: { stop } }: LiveCard): string {
  if (stop?.isSystemic)
    return 'Its worker failed along with several others in the same tick, so Hermes gave up at once.';
  return stop?.failures === 1 ? 'Hermes gave up after one failure.' : 'Hermes gave up after repeated failures.';
}

function diagnoseBreaker(card: LiveCard, error: string | null): Diagnosis {
  const diagnosis = diagnoseFailure(card, error);
  const lastLine = diagnosis.fault ? null : card.log?.lastErrorLine;
  return lastLine ? { ...diagnosis, evidence: unique([...diagnosis.evidence, lastLine]) } : diagnosis;
}

function diagnoseFailure(card: LiveCard, error: string | null): Diagnosis {
  const [latest] = card.details.runs;
  const logFinding = card.log?.finding ?? null;
  const isCertain = card.details.stop?.isProviderWall || latest?.metadata.terminal_provider === true;
  const finding =
    latest?.ending === 'gateway_fault' ? undefined : [logFinding, findBookedFault(error, isCertain)].find(isCredential);
  if (finding) return { ...blame(finding), inferred: !isCertain };
  if (isCertain || latest?.ending === 'credentials') {
    return { ...plain('credentials', `${endingText('credentials')}.`, error), inferred: !isCertain };
  }

  const last = latest?.ending ? ` ${endingText(latest.ending, latest.exitCode)} on its last try.` : '';
  const isProtocol = latest ? latest.ending === 'protocol_violation' : error?.includes('protocol violation');
  const diagnosis = isProtocol
    ? plain('protocol', 'Its worker kept quitting without reporting a result (exit 0).', error)
    : {
        ...plain('failures', breakerReason(card) + last, error),
        ...(card.details.stop?.isSystemic && { isSystemic: true }),
      };
  if (logFinding?.fault !== 'rate_limit') return diagnosis;
  const reason = `${FAULT_REASONS.rate_limit} Hermes took that for a failure and gave up, so it will not retry.`;
  return { ...blame(logFinding, diagnosis.cause), reason };
}

/** The goal loop takes a provider's error for a reply, and spends its turns on more of them. */
function diagnoseGoalLoop({ log }: LiveCard, said: string): Diagnosis {
  if (!log?.finding) return plain('failures', `Hermes’s goal loop gave up: ${quoted(said)}`);
  const diagnosis = blame(log.finding, isCredential(log.finding) ? 'credentials' : 'failures');
  return { ...diagnosis, reason: `${diagnosis.reason} Hermes’s goal loop spent its turns on that, and gave up.` };
}

/** It asked to wait for a dependency, has no open parent, and the cards that it made wait for it. */
function diagnoseDeadlock({ id, details }: LiveCard, dependencies: Dependencies): Diagnosis | null {
  const waitsFor = details.ownChildren.filter((child) => dependencies.waitsFor(child, id));
  if (waitsFor.length === 0 || dependencies.parentsOf(id).length > 0) return null;
  const said = details.stop?.text ? ` It said: ${quoted(details.stop.text)}` : '';
  const reason = `It is in a deadlock: it waits for ${plural(waitsFor.length, 'card')} that it made, which cannot start until it is done. Unlink them from it, and they will.${said}`;
  return { ...plain('deadlock', reason), inferred: true, waitsFor };
}

/** A worker's or a person's words are never a cause, whatever they mention. */
const question = (reason: string): Diagnosis => plain('question', quoted(reason));

/** Why a `blocked` card, or one that the block loop sent to `triage`, is stopped: by its event, run or comment. */
export function diagnoseStopped(card: LiveCard, dependencies: Dependencies): Diagnosis {
  const { stop, runs, lastComment } = card.details;
  const [latest] = runs;
  const deadlock = diagnoseDeadlock(card, dependencies);
  if (deadlock) return deadlock;
  const goal = stop?.isByGoalLoop ? diagnoseGoalLoop(card, stop.text ?? '') : null;
  if (stop?.by === 'block_loop') {
    if (goal?.cause === 'credentials')
      return { ...goal, reason: `${goal.reason} That was its second block, so it is in triage: move it on in Hermes.` };
    const asked = stop.text ? ` It last said: ${quoted(stop.text)}` : '';
    return plain(
      'block_loop',
      `It was blocked twice for the same kind of reason, so Hermes moved it to triage.${asked}`,
    );
  }
  if (goal) return goal;
  if (stop?.by === 'breaker') return diagnoseBreaker(card, stop.text ?? card.lastError);
  if (stop?.text) return question(stop.text);
  if (latest?.ending === 'blocked' && latest.summary) return question(latest.summary);
  if (!stop && (card.lastError || (card.failures > 0 && isLost(latest?.ending ?? null)))) {
    return diagnoseBreaker(card, card.lastError ?? latest?.error ?? null);
  }
  if (lastComment?.startsWith(BLOCK_COMMENT_PREFIX)) {
    return { ...question(lastComment.slice(BLOCK_COMMENT_PREFIX.length)), inferred: true };
  }
  return plain('unknown', `No reason is on record.${lastComment ? ` Its last comment: ${quoted(lastComment)}` : ''}`);
}
