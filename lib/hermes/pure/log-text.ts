// Whose words are whose in a worker's log.
import type { LogReading } from '@/lib/hermes/facts';
import { faultIn, findingIn, forDisplay, isStartupFault } from './error-text';

/** A run opens with its prompt, and closes with a message count or an exit line. Some builds print message keys. */
const RUN_START = /^(?=Query: |cli\.single_query\.query_label)/m;
const RUN_END = /^(?:Messages: +\d.*|\[kanban-worker-exit\] rc=.*)$/m;
const BOX_START = /^\s*(?:╭|─+\s+[⚕☤] )/u;
const BOX_END = /^\s*(?:╰|─+\s*$)/u;
const TOOL_LINE = /^\s*┊/u;
const ERROR_REPORT = /^\s*(?:[⚠❌📝💀]|API call failed|[\w.]*Error:)/u;
const SOUNDS_LIKE_AN_ERROR = /[❌💀]|error|exception|failed|fatal/iu;

/** What the newest run wrote, and whether it wrote its own ending. */
export function lastRunIn(tail: string): { text: string; isClosed: boolean } {
  const parts = (tail.split(RUN_START).at(-1) ?? '').split(RUN_END);
  return {
    text: parts.findLast((part) => part.trim() !== '') ?? '',
    isClosed: parts.length > 1 && parts.at(-1)?.trim() === '',
  };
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

export function readLogText(text: string): LogReading {
  const own = lastOwnLines(text);
  const reports = own.filter((line) => ERROR_REPORT.test(line));
  // Hermes wraps a start-up error over several lines.
  const startup = own.filter((line) => !RUN_START.test(line)).join(' ');
  const isStartupFailure = reports.every((line) => !faultIn(line)) && !/[┊╭⚕☤]/u.test(text) && isStartupFault(startup);
  const lastError = own.findLast((line) => SOUNDS_LIKE_AN_ERROR.test(line));
  return {
    finding: findingIn(isStartupFailure ? [startup] : reports),
    lastErrorLine: lastError ? forDisplay(lastError) : null,
  };
}
