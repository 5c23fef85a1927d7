import type { Ending, LiveCard, LogReading, Run } from '@/lib/hermes/facts';
import { exitCodeIn, lastRunIn, readLogText } from '@/lib/hermes/pure/log-text';
import type { Release } from '@/lib/hermes/releases';
import { readBytes } from '@/lib/util/files';
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const TAIL_BYTES = 16 * 1024;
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
export function readLogTail(logFolder: string, cardId: string): string {
  const file = logOf(logFolder, cardId);
  return file ? stripVTControlCharacters(readBytes(file, -TAIL_BYTES, TAIL_BYTES).toString()) : '';
}

/** What the log says of a card's latest run, if that run was lost. */
export function readRunLog(logFolder: string, run: Run | undefined, release: Release): LogReading | null {
  if (!run || !(SELF_ENDED.has(run.ending) || TAKEN.has(run.ending))) return null;
  const { text, isClosed } = lastRunIn(readLogTail(logFolder, run.cardId));
  // A killed worker writes no ending, so this is an earlier run's.
  if (run.ending === 'killed' && isClosed) return null;
  const reading = readLogText(text);
  const hadWorkingModel = run.ending === 'protocol_violation' && release.hasTrueExitCodes;
  return SELF_ENDED.has(run.ending) && !hadWorkingModel ? reading : { ...reading, finding: null };
}

/** The exit code that the log ends on, unless that may be an earlier run's. */
export function loggedExitOf(logFolder: string, card: LiveCard): number | null {
  const code = exitCodeIn(readLogTail(logFolder, card.id));
  if (code === null || card.details.runs.length === 0) return code;
  const writtenAt = (statSync(logOf(logFolder, card.id) ?? '', { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000;
  return writtenAt > (card.run?.startedAt ?? Infinity) + FIRST_OUTPUT_SECONDS ? code : null;
}
