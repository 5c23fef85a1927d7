import { admit } from '@/lib/demo/sim-gateway';
import { isAlive, ownPidSpace, startTicksOf } from '@/lib/hermes/host/processes';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';

/** For each line it is sent, it starts that child in a session of its own, as Hermes starts a command, and prints its pid. */
const SOURCE = `
  if (process.argv.includes('stubborn')) process.on('SIGTERM', () => 0);
  require('readline').createInterface(process.stdin).on('line', (line) => {
    const [command, env] = JSON.parse(line);
    const options = { detached: true, stdio: 'ignore', env: { ...process.env, PATH: '/bin:/usr/bin', ...env } };
    console.log(require('child_process').spawn('/bin/sh', ['-c', command], options).pid);
  });
  setInterval(() => 0, 1000);
  console.log(process.pid);`.replaceAll('\n', ' ');

function known(pid) {
  const fingerprint = `${ownPidSpace()}|${startTicksOf(pid)}`;
  const isThere = () => isAlive(pid, { fingerprint });
  onTestFinished(() => void (isThere() && process.kill(pid, 'SIGKILL')));
  return { pid, fingerprint, isAlive: isThere, birth: Number(startTicksOf(pid)) / 100 };
}

async function realProcess(words, env = {}) {
  const child = spawn(process.execPath, ['-e', SOURCE, ...words], { env });
  const lines = createInterface(child.stdout);
  const nextPid = async () => Number((await once(lines, 'line'))[0]);
  const start = async (command, own = {}) => {
    child.stdin.write(`${JSON.stringify([command, own])}\n`);
    return known(await nextPid());
  };
  const kill = () => (child.kill('SIGKILL'), once(child, 'exit'));
  return { ...known(await nextPid()), start, kill };
}

/** A real process that looks like this card's worker. A stubborn one ignores SIGTERM. */
export const workerProcess = (cardId, { isStubborn = false, env = {} } = {}) =>
  realProcess([`work kanban task ${cardId}`, ...(isStubborn ? ['stubborn'] : [])], env);

/** A card that such a process is working on. */
export async function runningProcess(board, now, options = {}) {
  const id = board.card('A running card', now - 600);
  const worker = await workerProcess(options.worksOn ?? id, options);
  const runId = board.claim(id, now - 600, { pid: worker.pid, ...options.claimer });
  board.beat(id, now);
  return { id, runId, worker };
}

/** A 0.23 run in its three real processes: the client that holds the claim, the gateway, and the agent. */
export async function gatewayRun(
  { home, board },
  now,
  { age = 600, silent = 0, birthOf = (own) => own.birth, ...more } = {},
) {
  const id = board.card('Run by a gateway', now - age);
  const [client, gateway, agent] = await Promise.all([
    workerProcess(id),
    realProcess(['gateway', 'run']),
    realProcess([]),
  ]);
  const runId = board.claim(id, now - age, { pid: client.pid, fingerprint: client.fingerprint });
  const state = home.state('coder');
  const session = admit(board, state, id, now - age, {
    gateway: { pid: gateway.pid, birth: birthOf(gateway) },
    agent,
    ...more,
  });
  if (silent !== null) board.beat(id, now - silent);
  board.renewLease(id, now);
  return { id, runId, client, gateway, agent, state, session };
}
