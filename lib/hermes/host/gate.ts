// The files in `<home>/lapsewatch/`, through which Lapsewatch and the plugin in each worker speak. See docs/architecture.md.
import { integer, json, record } from '@/lib/hermes/cells';
import { readOptionalTextFile } from '@/lib/util/files';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home';

export const gateFolder = ({ root }: Home): string => join(root, 'lapsewatch');
export const gateFile = (home: Home): string => join(gateFolder(home), 'gate.json');

/** A worker waits while it matches any entry. A null field matches every worker. */
export interface GateEntry {
  /** The store that made it. Another Lapsewatch's entries are kept. */
  owner: string;
  board: string | null;
  profile: string | null;
  cards: string[] | null;
  until: number | null;
}

/** Present while a spending limit may act. */
export interface GateCount {
  /** Every call that had been booked by this moment, in Unix milliseconds, is reflected in the entries. */
  countedAtMs: number;
  /** How many calls a worker may have made since, before it must ask for a new count. */
  freeCalls: number;
}

export interface GateFile {
  version: 1;
  pauses: GateEntry[];
  count: GateCount | null;
}

/** What the plugin says of the run that it is in. */
export interface GateRecord {
  runId: number | null;
  /** Since when it has been waiting, with no call in flight; null while it is not. */
  waitingSince: number | null;
  /** It is rewritten once a minute during a wait. */
  writtenAt: number | null;
}

export const gateRecordFolder = (home: Home): string => join(gateFolder(home), 'runs');

export function readGateRecord(home: Home, slug: string, cardId: string): GateRecord | null {
  const source = /^[\w-]+$/.test(cardId)
    ? readOptionalTextFile(join(gateRecordFolder(home), `${slug}.${cardId}.json`))
    : null;
  if (source === null) return null;
  const { runId, waitingSince, writtenAt } = json(source);
  return { runId: integer(runId), waitingSince: integer(waitingSince), writtenAt: integer(writtenAt) };
}

/** A worker touches this file when it wants its last call counted. In Unix milliseconds; 0 if none ever has. */
export function countAskedAtMs(home: Home): number {
  try {
    return statSync(join(gateFolder(home), 'ask'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  } catch {
    return 0;
  }
}

/** How many pauses stand in the gate's file, whichever Lapsewatch made them. */
export function pausesAtGate(home: Home, now: number): number {
  const { pauses } = json(readOptionalTextFile(gateFile(home)));
  return (Array.isArray(pauses) ? pauses : []).filter((entry) => now < (integer(record(entry).until) ?? Infinity))
    .length;
}

export const isGateShut = (home: Home, now: number): boolean => pausesAtGate(home, now) > 0;
