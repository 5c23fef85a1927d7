import type { Ending, Finding, Run } from '@/lib/hermes/facts';
import { findProviderFault } from '@/lib/hermes/pure/error-text';
import { readBytes } from '@/lib/util/files';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const TAIL_BYTES = 16 * 1024;
/** A run opens with its prompt, and closes with a message count or an exit line. */
const RUN_BOUNDARY = /^(?=Query: )|^Messages: +\d.*$|^\[kanban-worker-exit\] rc=.*$/m;
/** Model replies are boxed and tool calls are marked; either may merely talk about a 401. */
const WORKER_SPEECH = /^╭[\s\S]*?^╰.*$|^\s*┊.*$/gm;
/** A worker that was killed, or never launched, may have written nothing, so the log's tail is an earlier run's. */
const SELF_ENDED = new Set<Ending | null>(['protocol_violation', 'crashed', 'credentials', 'vanished']);

/** Empty where there is no log: Hermes's gc deletes them. */
const readTail = (file: string): string => readBytes(file, -TAIL_BYTES, TAIL_BYTES).toString();

/** Looks for a provider error in the part of a card's log that its latest run wrote. */
export function findFaultInLog(logFolder: string, latestRun: Run | undefined): Finding | null {
  if (!latestRun || !SELF_ENDED.has(latestRun.ending)) return null;
  const name = `${latestRun.cardId}.log`;
  if (basename(name) !== name) return null;
  const parts = stripVTControlCharacters(readTail(join(logFolder, name))).split(RUN_BOUNDARY);
  return findProviderFault(parts.findLast((part) => part.trim() !== '')?.replace(WORKER_SPEECH, '') ?? null);
}
