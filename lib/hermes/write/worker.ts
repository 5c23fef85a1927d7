import type { WorkerClaim } from '@/lib/hermes/board/steered-card';
import { HOST_TABLE, type HostProcess, type ProcessTable } from '@/lib/hermes/host/process-table';
import { commandsOf, identifyWorkers } from '@/lib/hermes/host/run-processes';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';
import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_MS = 5000;
const LOOK_MS = 50;
const COMMAND_LENGTH = { redacted: 2000, shown: 120 };

/** A process that has been proved to be a run's. A pid can be reused; its fingerprint cannot. */
export interface ProvenProcess {
  pid: number;
  fingerprint: string;
  /** Short and redacted. Null for the worker itself. */
  command: string | null;
}

/** All that a stop must end. The claim's own process comes first. */
export interface ProvenWorker {
  claim: WorkerClaim;
  boardFile: string;
  processes: ProvenProcess[];
}

export type Proof = { worker: ProvenWorker | null } | { refusal: string };

const proven = ({ pid, fingerprint }: HostProcess): ProvenProcess => ({ pid, fingerprint, command: null });
const provenCommand = (found: HostProcess): ProvenProcess => ({
  ...proven(found),
  command: cut(redact(cut(found.command(), COMMAND_LENGTH.redacted)).replace(/\s+/g, ' '), COMMAND_LENGTH.shown),
});

/** Finds this run's processes among our own pids. The worker is null if all are proved to have ended. */
export function proveWorker(claim: WorkerClaim, boardFile: string, table: ProcessTable | null = HOST_TABLE): Proof {
  const found = identifyWorkers(claim, boardFile, table);
  if ('refusal' in found) return found;
  const commands = table ? commandsOf(found.workers, claim, boardFile, table) : [];
  const processes = [...found.workers.map(proven), ...commands.map(provenCommand)];
  return { worker: processes.length > 0 ? { claim, boardFile, processes } : null };
}

/** Ends them as Hermes would, checking before each signal that each is still that process. Returns whether all have gone. */
export async function endWorker(
  { claim, boardFile, processes }: ProvenWorker,
  table: ProcessTable | null = HOST_TABLE,
): Promise<boolean> {
  if (!table) return false;
  const stillThere = (known: Pick<ProvenProcess, 'pid' | 'fingerprint'>[]): HostProcess[] =>
    known.flatMap(({ pid, fingerprint }) => {
      const found = table.find(pid);
      return found?.fingerprint === fingerprint ? found : [];
    });
  let left = stillThere(processes);
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    // Children are listed before any signal, since they get another parent as theirs ends.
    left = [...left, ...commandsOf(left, claim, boardFile, table)];
    for (const { pid } of stillThere(left)) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just gone, or is not ours to signal. The next look tells which.
      }
    }
    const deadline = performance.now() + GRACE_MS;
    while ((left = stillThere(left)).length > 0 && performance.now() < deadline) await sleep(LOOK_MS);
  }
  return left.length === 0;
}
