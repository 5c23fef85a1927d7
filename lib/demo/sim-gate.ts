// What the plugin does inside a worker, for simulated ones.
import { gateFile, gateRecordFolder, type GateEntry } from '@/lib/hermes/host/gate';
import { resolveHome } from '@/lib/hermes/host/home';
import { json } from '@/lib/hermes/cells';
import { readOptionalTextFile } from '@/lib/util/files';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SimBoard } from './sim-board';

/** The worker of this card comes to the gate before a model call, and records that. Returns whether it must wait. */
export function comeToGate(root: string, slug: string, board: SimBoard, cardId: string, now: number): boolean {
  const home = resolveHome({ home: root }, {});
  const { assignee, current_run_id: runId } = board.row(cardId);
  const { pauses = [] } = json(readOptionalTextFile(gateFile(home))) as { pauses?: GateEntry[] };
  const mustWait = pauses.some(
    ({ board: own, profile, cards, until }) =>
      (own ?? slug) === slug &&
      (profile ?? assignee) === assignee &&
      (cards?.includes(cardId) ?? true) &&
      now < (until ?? Infinity),
  );
  const file = join(gateRecordFolder(home), `${slug}.${cardId}.json`);
  const before = json(readOptionalTextFile(file));
  const waitingSince = mustWait ? (before.runId === runId && before.waitingSince) || now : null;
  mkdirSync(gateRecordFolder(home), { recursive: true });
  writeFileSync(file, JSON.stringify({ runId, waitingSince, writtenAt: now }));
  return mustWait;
}
