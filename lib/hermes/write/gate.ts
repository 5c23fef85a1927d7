import { json, record } from '@/lib/hermes/cells';
import {
  gateFile,
  gateFolder,
  gateRecordFolder,
  type GateCount,
  type GateEntry,
  type GateFile,
} from '@/lib/hermes/host/gate';
import type { Home } from '@/lib/hermes/host/home';
import { readOptionalTextFile } from '@/lib/util/files';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const RECORD_KEPT_MS = 7 * 86400_000;

/**
 * Makes the gate's file hold exactly these of the owner's entries. Nothing is made in a home with no plugin and no pause.
 * `dropsOthers` also removes those of any other owner, such as a data folder that has been lost.
 */
export function writeGate(
  home: Home,
  owner: string,
  entries: Omit<GateEntry, 'owner'>[],
  count: GateCount | null,
  dropsOthers: boolean = false,
): void {
  const file = gateFile(home);
  const before = readOptionalTextFile(file);
  if (before === null && entries.length === 0 && (count === null || !existsSync(gateFolder(home)))) return;
  const { pauses: found } = json(before);
  const others =
    Array.isArray(found) && !dropsOthers ? found.filter((entry) => (record(entry).owner ?? owner) !== owner) : [];
  const pauses = [...(others as GateEntry[]), ...entries.map((entry) => ({ owner, ...entry }))];
  // In one order, so that two owners do not keep rewriting it.
  const content = JSON.stringify({
    version: 1,
    pauses: pauses.sort((a, b) => String(a.owner).localeCompare(b.owner)),
    count,
  } satisfies GateFile);
  if (content === before) return;
  mkdirSync(gateFolder(home), { recursive: true });
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, content);
  renameSync(draft, file);
}

/** A worker that is killed cannot remove its own record. */
export function sweepGateRecords(home: Home, isRunning: (name: string) => boolean): void {
  const folder = gateRecordFolder(home);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const age = Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (age > RECORD_KEPT_MS && !isRunning(name)) rmSync(join(folder, name), { force: true });
  }
}
