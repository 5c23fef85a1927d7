// Whose words are whose in a worker's log.
import type { Finding, LogReading } from '@/lib/hermes/facts';
import { faultIn, findingIn, forDisplay, isPassingLimit, isStartupFault, needsMoney } from './error-text';
import { resetTimeIn } from './reset-time';

/** Some builds print message keys. */
const PROMPT = /^(?:Query: |cli\.single_query\.query_label)/;
/** A run opens with its prompt or, from 0.23, its session. It closes with a message count, a session or an exit line. */
const RUN_START = /^(?=Query: |cli\.single_query\.query_label|Session: \S+$)/m;
const RUN_END = /^(?:Messages: +\d.*|session_id: \S+|\[kanban-worker-exit\] rc=.*)$/m;
const BOX_START = /^\s*(?:╭|─+\s+[⚕☤] )/u;
const BOX_END = /^\s*(?:╰|─+\s*$)/u;
const TOOL_LINE = /^\s*┊/u;
const ERROR_REPORT = /^\s*(?:[⚠❌📝💀]|API call failed|[\w.]*Error:)/u;
/** The provider's whole answer, under a failed attempt. */
const DETAILS = /^\s*📋/u;
/** What Hermes gives in place of a reply when a turn has failed. */
const FAILED_TURN = /^(?:HTTP \d{3}\b[: ]|Error(?: code)?: |API call failed after |You['’]ve (?:hit|reached) your )/;
/** These are followed by a few lines of advice. */
const ADVISED_TURN = /^(?:Billing or credits exhausted: |⏳ Nous Portal )/u;
const ADVICE_LINES = 8;
const SOUNDS_LIKE_AN_ERROR = /[❌💀]|error|exception|failed|fatal/iu;

/** What the newest run wrote, and whether it wrote its own ending. */
export function lastRunIn(tail: string): { text: string; isClosed: boolean } {
  const parts = (tail.split(RUN_START).at(-1) ?? '').split(RUN_END);
  return {
    text: parts.findLast((part) => part.trim() !== '') ?? '',
    isClosed: parts.length > 1 && parts.at(-1)?.trim() === '',
  };
}

/** The log without a run that is still writing. */
export function closedRunsIn(tail: string): string {
  const end = [...tail.matchAll(new RegExp(RUN_END, 'gm'))].at(-1);
  return end ? tail.slice(0, end.index + end[0].length) : '';
}

export function exitCodeIn(tail: string): number | null {
  const code = /\[kanban-worker-exit\] rc=(\d+)\s*$/.exec(tail)?.[1];
  return code === undefined ? null : Number(code);
}

/** Hermes's own lines since the model last got anything done. A tool call or a reply shows that earlier errors passed. */
function lastOwnLines(text: string): string[] {
  let own: string[] = [];
  let isInBox = false;
  for (const line of text.split(/[\r\n]+/)) {
    if (isInBox) isInBox = !BOX_END.test(line);
    else if (BOX_START.test(line)) {
      isInBox = true;
      // After a final error, the box is Hermes's restatement of it.
      if (!own.some((earlier) => earlier.trimStart().startsWith('❌'))) own = [];
    } else if (TOOL_LINE.test(line) || BOX_END.test(line)) own = [];
    else if (line.trim()) own.push(line.trimEnd());
  }
  return own;
}

function withReset(finding: Finding | null, ownLines: string[], endedAt: number): Finding | null {
  const isLimit = isPassingLimit(finding?.fault) || needsMoney(finding?.fault);
  const resetsAt = isLimit ? resetTimeIn(ownLines, endedAt) : undefined;
  return finding && resetsAt !== undefined ? { ...finding, resetsAt } : finding;
}

/** A goal-mode worker before 0.21.4, and every worker from 0.23, logs no prompt, box or tool line: only last words. */
export const isQuiet = (text: string): boolean => !PROMPT.test(text) && !/[┊╭⚕☤❌]/u.test(text);

/** The fault in a quiet worker's last words. They may be the model's, unless its exit code proves a provider's refusal. */
export function findInLastWords(text: string, endedAt: number, isRefusal: boolean): Finding | null {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
  const last = lines.slice(-ADVICE_LINES - 1);
  const summary = last.findLast(
    (line, at) => ADVISED_TURN.test(line) || (at === last.length - 1 && FAILED_TURN.test(line)),
  );
  const own = summary ? [summary] : isRefusal ? last : [];
  return withReset(findingIn(own), own, endedAt);
}

export function readLogText(text: string, endedAt: number): LogReading {
  const own = lastOwnLines(text);
  const reports = own.filter((line) => ERROR_REPORT.test(line));
  // Hermes wraps a start-up error over several lines.
  const startup = own.filter((line) => !RUN_START.test(line)).join(' ');
  const isStartupFailure =
    reports.every((line) => !faultIn(line)) &&
    !/[┊╭⚕☤]/u.test(text) &&
    (isStartupFault(startup) || startup.includes('provider quota exhausted'));
  const lastError = own.findLast((line) => SOUNDS_LIKE_AN_ERROR.test(line));
  const aboutLimits = isStartupFailure
    ? [startup]
    : own.filter((line) => ERROR_REPORT.test(line) || DETAILS.test(line));
  return {
    finding: withReset(findingIn(isStartupFailure ? [startup] : reports), aboutLimits, endedAt),
    lastErrorLine: lastError ? forDisplay(lastError) : null,
  };
}
