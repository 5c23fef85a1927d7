import type { WorkerClaim } from '@/lib/hermes/board/steered-card';
import { isAlive, ownPidSpace, sharesPids, startTicksOf } from '@/lib/hermes/host/processes';
import { isClaimedHere } from '@/lib/hermes/host/worker-probe';
import { readOptionalTextFile } from '@/lib/util/files';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_MS = 5000;
const LOOK_MS = 50;

/** A process that has been proved to be a run's worker. A pid can be reused; this cannot. */
export interface ProvenWorker {
  pid: number;
  fingerprint: string;
}

export type Proof = { worker: ProvenWorker | null } | { refusal: string };

/** Only these two variables are kept. The rest of a worker's environment holds its keys. */
function pinsOf(pid: number): { runId?: string; boardFile?: string } {
  const variables = readOptionalTextFile(`/proc/${pid}/environ`)?.split('\0') ?? [];
  const valueOf = (name: string): string | undefined =>
    variables.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  return { runId: valueOf('HERMES_KANBAN_RUN_ID'), boardFile: valueOf('HERMES_KANBAN_DB') };
}

function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((file) => statSync(file, { throwIfNoEntry: false }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

function namesCard(pid: number, cardId: string): boolean {
  const words =
    readOptionalTextFile(`/proc/${pid}/cmdline`)
      ?.split(/[\0\s]+/)
      .join(' ') ?? '';
  return `${words} `.includes(`work kanban task ${cardId} `);
}

function maySignal(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Finds this run's worker among our own pids. The worker is null if it is proved to have ended. */
export function proveWorker(claim: WorkerClaim, boardFile: string): Proof {
  const { workerPid: pid, workerFingerprint: fingerprint } = claim;
  if (pid === null || pid <= 1) return { refusal: 'Its claim names no worker process.' };
  if (!isClaimedHere(claim)) return { refusal: 'Its worker runs on another host.' };
  if (startTicksOf(process.pid) === null)
    return { refusal: 'Lapsewatch can identify a worker’s process only on Linux.' };
  const isShared = sharesPids(fingerprint);
  if (isShared === false) return { refusal: 'Its worker runs in another container, or began before a restart.' };

  const ticks = startTicksOf(pid);
  if (isShared && !isAlive(pid, { fingerprint })) return { worker: null };
  const { runId = String(claim.runId), boardFile: ownFile = boardFile } = pinsOf(pid);
  const isWorker = ticks !== null && isAlive(pid, { fingerprint }) && (isShared || namesCard(pid, claim.cardId));
  if (!isWorker || runId !== String(claim.runId))
    return { refusal: `Process ${pid} cannot be shown to be its worker from here.` };
  if (!isSameFile(ownFile, boardFile)) return { refusal: 'Its worker belongs to another copy of this board.' };
  if (!maySignal(pid)) return { refusal: 'Its worker belongs to another user.' };
  return { worker: { pid, fingerprint: `${ownPidSpace()}|${ticks}` } };
}

/** Ends it as Hermes would, checking before each signal that it is still that process. Returns whether it has gone. */
export async function endWorker({ pid, fingerprint }: ProvenWorker): Promise<boolean> {
  const isThere = (): boolean => sharesPids(fingerprint) === true && isAlive(pid, { fingerprint });
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    if (!isThere()) return true;
    try {
      process.kill(pid, signal);
    } catch {
      // It has just gone, or is not ours to signal. The next look tells which.
    }
    const deadline = performance.now() + GRACE_MS;
    while (isThere() && performance.now() < deadline) await sleep(LOOK_MS);
  }
  return !isThere();
}
