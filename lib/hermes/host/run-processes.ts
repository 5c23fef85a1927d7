// Which of the host's processes belong to a run.
import type { WorkerClaim } from '@/lib/hermes/board/steered-card';
import { groupBy, isPresent } from '@/lib/util/collections';
import { statSync } from 'node:fs';
import type { HostProcess, ProcessTable } from './process-table';
import { sharesPids } from './processes';
import { isClaimedHere } from './worker-probe';
import type { GatewayRun } from '@/lib/hermes/facts';

/** An agent reports itself within moments of its start. */
const BINDING_SECONDS = 300;
/** `ps` gives whole seconds, and /proc's boot time is rounded. */
const ROUNDING_SECONDS = 2;
const RUNS_HERMES_ITSELF = /\b(?:gateway (?:run|start)|kanban daemon)\b/;

/** `workers` are the claim's process and, on 0.23, the agent. None means that both are proved to have ended. */
export type Identified = { workers: HostProcess[] } | { refusal: string };

function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((file) => statSync(file, { throwIfNoEntry: false }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

function maySignal({ pid }: HostProcess): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** A process that began just before its pid was recorded, and is still there, has had that pid ever since. */
function findAgent({ agentPid, agentFingerprint, boundAt }: GatewayRun, table: ProcessTable): HostProcess | null {
  const agent = agentPid !== null && agentPid > 1 ? table.find(agentPid) : null;
  if (!agent) return null;
  if (table.knowsHermesFingerprints && sharesPids(agentFingerprint) !== null)
    return agent.fingerprint === agentFingerprint ? agent : null;
  const age = (boundAt ?? 0) - agent.startedAt();
  return age >= -ROUNDING_SECONDS && age <= BINDING_SECONDS ? agent : null;
}

export function identifyWorkers(claim: WorkerClaim, boardFile: string, table: ProcessTable | null): Identified {
  const { workerPid: pid, workerFingerprint: fingerprint, gateway } = claim;
  if (pid === null || pid <= 1) return { refusal: 'Its claim names no worker process.' };
  if (!isClaimedHere(claim)) return { refusal: 'Its worker runs on another host.' };
  if (!table) return { refusal: 'Lapsewatch cannot identify a worker’s process on Windows.' };
  const isShared = table.knowsHermesFingerprints ? sharesPids(fingerprint) : null;
  if (isShared === false) return { refusal: 'Its worker runs in another container, or began before a restart.' };

  const found = table.find(pid);
  const isWorker = isShared
    ? found?.fingerprint === fingerprint
    : `${found?.command().replace(/\s+/g, ' ')} `.includes(`work kanban task ${claim.cardId} `);
  const worker = isWorker ? found : null;
  const { runId = String(claim.runId), boardFile: ownFile = boardFile } = worker?.pins() ?? {};
  // With no fingerprint, a missing pid on Linux may only be in another container.
  const isGone = !worker && (isShared === true || (!table.knowsHermesFingerprints && !found));
  if ((!worker && !isGone) || runId !== String(claim.runId))
    return { refusal: `Process ${pid} cannot be shown to be its worker from here.` };
  if (!isSameFile(ownFile, boardFile)) return { refusal: 'Its worker belongs to another copy of this board.' };

  const workers = [worker, gateway && findAgent(gateway, table)]
    .filter(isPresent)
    .filter((own) => own.pid !== gateway?.pid);
  return workers.every(maySignal) ? { workers } : { refusal: 'Its worker belongs to another user.' };
}

/**
 * The commands that these processes started, and those that have left them but still carry the run's pins. A worker can
 * start a gateway, another card's worker or Lapsewatch; those, and all below them, are never its commands.
 */
export function commandsOf(
  workers: HostProcess[],
  claim: WorkerClaim,
  boardFile: string,
  table: ProcessTable,
): HostProcess[] {
  const all = table.all();
  const children = groupBy(all, ({ parent }) => parent);
  const below = (tops: HostProcess[], admits: (found: HostProcess) => boolean): Map<number, HostProcess> => {
    const reached = new Map(tops.map((top) => [top.pid, top]));
    for (const pid of reached.keys())
      for (const child of children.get(pid) ?? []) if (admits(child)) reached.set(child.pid, child);
    return reached;
  };
  const isWorker = ({ pid }: HostProcess): boolean => workers.some((worker) => worker.pid === pid);
  const isPinned = (found: HostProcess): boolean => {
    const { cardId, runId, boardFile: file } = found.pins();
    return cardId === claim.cardId && runId === String(claim.runId) && isSameFile(file ?? '', boardFile);
  };
  const isApart = (found: HostProcess): boolean =>
    !isWorker(found) &&
    ([1, process.pid, claim.gateway?.pid].includes(found.pid) ||
      (found.pins().runId ?? String(claim.runId)) !== String(claim.runId) ||
      RUNS_HERMES_ITSELF.test(found.command()));

  const pinned = all.filter(isPinned);
  const apart = below([...below([...workers, ...pinned], () => true).values()].filter(isApart), () => true);
  const owned = [
    ...below(workers, (child) => !isApart(child)).values(),
    ...below(
      pinned.filter(({ pid }) => !apart.has(pid)),
      ({ pid }) => !apart.has(pid),
    ).values(),
  ];
  return [...new Map(owned.map((found) => [found.pid, found])).values()].filter(
    (found) => !isWorker(found) && maySignal(found),
  );
}
