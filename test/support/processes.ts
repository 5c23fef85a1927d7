import { isAlive, ownPidSpace, startTicksOf } from '@/lib/hermes/host/processes';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** A real process that looks like this card's worker. A stubborn one ignores SIGTERM. */
export async function workerProcess(cardId, { isStubborn = false, env = {} } = {}) {
  const source = `${isStubborn ? 'process.on("SIGTERM", () => 0);' : ''} setInterval(() => 0, 1000); console.log()`;
  const child = spawn(process.execPath, ['-e', source, `work kanban task ${cardId}`], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return {
    pid: child.pid,
    isAlive: () => isAlive(child.pid),
    fingerprint: `${ownPidSpace()}|${startTicksOf(child.pid)}`,
  };
}

/** A card that such a process is working on. */
export async function runningProcess(board, now, options = {}) {
  const id = board.card('A running card', now - 600);
  const worker = await workerProcess(options.worksOn ?? id, options);
  const runId = board.claim(id, now - 600, { pid: worker.pid, ...options.claimer });
  board.beat(id, now);
  return { id, runId, worker };
}
