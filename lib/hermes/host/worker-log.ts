import type { Ending, Finding, Run } from '@/lib/hermes/facts';
import { findProviderFault } from '@/lib/hermes/pure/error-text';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const TAIL_BYTES = 16 * 1024;
/** A run opens with its prompt, and closes with a message count or an exit line. */
const RUN_BOUNDARY = /^(?=Query: )|^Messages: +\d.*$|^\[kanban-worker-exit\] rc=.*$/m;
/** Model replies are boxed and tool calls are marked; either may merely talk about a 401. */
const WORKER_SPEECH = /^╭[\s\S]*?^╰.*$|^\s*┊.*$/gm;
/** A worker that was killed, or never launched, may have written nothing, so the log's tail is an earlier run's. */
const SELF_ENDED = new Set<Ending | null>(['protocol_violation', 'crashed', 'credentials', 'vanished']);

function readTail(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const tail = Buffer.alloc(TAIL_BYTES);
    const length = readSync(descriptor, tail, 0, TAIL_BYTES, Math.max(0, fstatSync(descriptor).size - TAIL_BYTES));
    return tail.toString('utf8', 0, length);
  } catch {
    // Logs are optional: Hermes's gc deletes them.
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Looks for a provider error in the part of a card's log that its latest run wrote. */
export function findFaultInLog(logFolder: string, latestRun: Run | undefined): Finding | null {
  if (!latestRun || !SELF_ENDED.has(latestRun.ending)) return null;
  const name = `${latestRun.cardId}.log`;
  if (basename(name) !== name) return null;
  const parts = stripVTControlCharacters(readTail(join(logFolder, name))).split(RUN_BOUNDARY);
  return findProviderFault(parts.findLast((part) => part.trim() !== '')?.replace(WORKER_SPEECH, '') ?? null);
}
