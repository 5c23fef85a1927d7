import { SimFile } from '@/lib/demo/sim-file';
import { readOptionalTextFile } from '@/lib/util/files';
import { envIn } from '@/test/support/launch';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { inject, onTestFinished } from 'vitest';
import { stringify } from 'yaml';

/** The processes that work on this card. */
export function workersOf(cardId) {
  const commandOf = (pid) => readOptionalTextFile(`/proc/${pid}/cmdline`) ?? '';
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(`work kanban task ${cardId}`))
    .map(Number);
}

/**
 * A real gateway in the site's home, whose real workers talk to the model at `modelUrl`. `kanban` and `env` add to its settings
 * and its environment.
 */
export async function realGateway(site, modelUrl, more = {}) {
  const bin = dirname(inject('python'));
  const { root } = site.home;
  const config = stringify({
    model: {
      provider: 'custom',
      default: 'scripted',
      base_url: modelUrl,
      api_key: 'not-a-key',
      context_length: 400_000,
    },
    security: { tirith_enabled: false, allow_lazy_installs: false },
    model_catalog: { enabled: false },
    approvals: { mode: 'off' },
    // The probe starts pip twice for each worker.
    agent: { max_turns: 1000, environment_probe: false },
    kanban: { dispatch_interval_seconds: 2, max_in_progress: 10, ...more.kanban },
  });
  for (const folder of ['', 'profiles/coder', 'profiles/writer', 'profiles/reviewer'])
    writeFileSync(join(root, folder, 'config.yaml'), config);

  const env = { ...envIn(site.folder), HERMES_HOME: root, PATH: `${bin}:${process.env.PATH}`, ...more.env };
  const kanban = async (...args) =>
    (await promisify(execFile)(join(bin, 'hermes'), ['kanban', ...args], { env })).stdout;
  await kanban('init');
  await more.beforeStart?.();
  const start = () => spawn(join(bin, 'hermes'), ['gateway', 'run'], { env, stdio: 'ignore' });
  let gateway = start();
  const board = new SimFile(join(root, 'kanban.db'), '', 'wal');
  const stop = async () => {
    if (gateway.kill('SIGKILL')) await once(gateway, 'exit');
  };
  onTestFinished(async () => {
    await stop();
    for (const { id } of board.all('SELECT id FROM tasks'))
      for (const pid of workersOf(id)) process.kill(pid, 'SIGKILL');
    board.db.close();
  });
  return {
    stop,
    board,
    restart: async () => {
      await stop();
      gateway = start();
    },
    row: (id) => board.all('SELECT * FROM tasks WHERE id = ?', id)[0],
    outcomesOf: (id) =>
      board.all('SELECT outcome FROM task_runs WHERE task_id = ? ORDER BY id', id).map(({ outcome }) => outcome),
    create: async (title, profile, ...flags) =>
      /t_\w+/.exec(await kanban('create', title, '--assignee', profile, ...flags))[0],
  };
}
