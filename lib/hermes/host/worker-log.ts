import type { Ending, LiveCard, LogReading, Run, RunRecord } from '@/lib/hermes/facts';
import { closedRunsIn, exitCodeIn, findInLastWords, isQuiet, lastRunIn, readLogText } from '@/lib/hermes/pure/log-text';
import { modifiedAtMs, readBytes } from '@/lib/util/files';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

export interface LogFolders {
  cards: string;
  /** Null for a name that can be no profile's. */
  ofProfile: (profile: string) => string | null;
}

const TAIL_BYTES = 16 * 1024;
/** Hermes rotates the agents' log at half of this. */
const AGENT_LOG_BYTES = 2 * 1024 * 1024;
const AGENT_LINES = 40;
const NEWLINE = Buffer.from('\n');
/** A worker that has just been started has not yet written past its forerunner's exit line. */
const FIRST_OUTPUT_SECONDS = 5;

/** The worker chose to exit, so a provider's error may be why. */
const SELF_ENDED = new Set<Ending | null>(['protocol_violation', 'crashed', 'credentials', 'vanished', 'rate_limited']);
const TAKEN = new Set<Ending | null>([
  'killed',
  'max_runtime',
  'iteration_budget',
  'wedged',
  'stale',
  'claim_expired',
  'gateway_fault',
]);

function logOf(logFolder: string, cardId: string): string | null {
  const name = `${cardId}.log`;
  return basename(name) === name ? join(logFolder, name) : null;
}

/** Unredacted. Empty where there is no log: Hermes's gc deletes them. */
function readLogTail(logFolder: string, cardId: string): string {
  const file = logOf(logFolder, cardId);
  return file ? stripVTControlCharacters(readBytes(file, -TAIL_BYTES, TAIL_BYTES).toString()) : '';
}

const writtenAt = (logFolder: string, cardId: string): number =>
  (modifiedAtMs(logOf(logFolder, cardId) ?? '') ?? 0) / 1000;

/** Empty until a run that began at this time has written to it, since all before that is an earlier run's. */
export const readLogSince = (logFolder: string, cardId: string, startedAt: number): string =>
  writtenAt(logFolder, cardId) < startedAt ? '' : readLogTail(logFolder, cardId);

/** The last lines that one agent wrote to the log which all of a profile's agents share. */
function readAgentLines(profileFolder: string, pid: number): string {
  const file = join(profileFolder, 'logs', 'managed-worker.log');
  const log = Buffer.concat(
    [`${file}.1`, file].flatMap((name) => [NEWLINE, readBytes(name, -AGENT_LOG_BYTES, AGENT_LOG_BYTES)]),
  );
  const mark = `\n[pid ${pid}] `;
  const lines: string[] = [];
  for (
    let at = log.lastIndexOf(mark);
    at >= 0 && lines.length < AGENT_LINES;
    at = log.subarray(0, at).lastIndexOf(mark)
  ) {
    const end = log.indexOf(NEWLINE, at + 1);
    lines.unshift(log.toString('utf8', at + mark.length, Math.min(end < 0 ? log.length : end, at + TAIL_BYTES)));
  }
  return stripVTControlCharacters(lines.join('\n'));
}

/** A gateway's agent leaves its last words on the board, and its errors in its profile's log. */
function readAgent(folders: LogFolders, run: Run, agent: NonNullable<RunRecord['agent']>, logged: string): LogReading {
  const endedAt = run.endedAt ?? run.startedAt;
  const folder = folders.ofProfile(run.profile ?? 'default');
  const own = readLogText(folder && agent.pid !== null ? readAgentLines(folder, agent.pid) : '', endedAt);
  if (agent.hasThrown) return own;
  const exitCode = agent.exitCode ?? run.exitCode;
  const isRefusal = exitCode === 75 || exitCode === 78;
  const said = findInLastWords(agent.lastOutput || logged, endedAt, isRefusal);
  const finding = said
    ? { ...(own.finding?.fault === said.fault && own.finding), ...said }
    : isRefusal
      ? own.finding
      : null;
  return { finding, lastErrorLine: own.lastErrorLine ?? readLogText(logged, endedAt).lastErrorLine };
}

function readWorker(run: Run, { endedInGoalLoop }: RunRecord, logged: string): LogReading {
  const endedAt = run.endedAt ?? run.startedAt;
  const reading = readLogText(logged, endedAt);
  if (!isQuiet(logged)) return reading;
  const said = findInLastWords(logged, endedAt, run.ending === 'rate_limited' || run.ending === 'credentials');
  // A goal loop's log is mostly the model's speech.
  return { ...reading, finding: endedInGoalLoop ? said : (said ?? reading.finding) };
}

/** Whether a run was lost, so that its logs may say why. */
export const wasLost = ({ ending }: Run): boolean => SELF_ENDED.has(ending) || TAKEN.has(ending);

/** What the logs say of a card's latest closed run. */
export function readRunLog(folders: LogFolders, run: Run, record: RunRecord): LogReading | null {
  const tail = readLogTail(folders.cards, run.cardId);
  const { text, isClosed } = lastRunIn(record.isRetried ? closedRunsIn(tail) : tail);
  // A killed worker writes no ending, so this is an earlier run's.
  if (run.ending === 'killed' && isClosed) return null;
  const reading = record.agent ? readAgent(folders, run, record.agent, text) : readWorker(run, record, text);
  const hadWorkingModel = run.ending === 'protocol_violation' && record.hasTrueExitCode;
  const mayBeRefused = record.endedInGoalLoop || (SELF_ENDED.has(run.ending) && !hadWorkingModel);
  return mayBeRefused ? reading : { ...reading, finding: null };
}

/** The exit code that the log ends on, unless that may be an earlier run's. */
export function loggedExitOf(logFolder: string, card: LiveCard): number | null {
  const code = exitCodeIn(readLogTail(logFolder, card.id));
  if (code === null || card.details.runs.length === 0) return code;
  return writtenAt(logFolder, card.id) > (card.run?.startedAt ?? Infinity) + FIRST_OUTPUT_SECONDS ? code : null;
}
