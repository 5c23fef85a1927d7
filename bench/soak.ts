// Mixes faults with real writes and actions against the real server, and then checks the board, the ledger, the audit,
// the workers and the open files.
// Usage: npm run soak -- [MINUTES] [SEED]
import Database from '#sqlite';
import { ending } from '@/lib/demo/sim-endings';
import { SimHome } from '@/lib/demo/sim-home';
import { unixNow } from '@/lib/monitor/clock';
import { randomLcg } from 'd3-random';
import assert from 'node:assert/strict';
import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import {
  copyFileSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openFilesOf } from './open-files';
import { PROFILES, SoakActions } from './soak-actions';

const [minutes = 10, seed = 1] = process.argv.slice(2).map(Number);
const random = randomLcg(seed);
const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)] as Item;

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'lapsewatch-soak-')));
const home = new SimHome(join(folder, 'home'), PROFILES);
const board = home.board('first');
const state = home.state('coder');
const steered = home.board('default');
home.close();
const storeFile = join(folder, 'data', 'lapsewatch.db');
const command = [
  join(import.meta.dirname, '../bin/lapsewatch.js'),
  '--home',
  home.root,
  '--data-dir',
  dirname(storeFile),
];
const tally: Record<string, number> = {};
const count = (name: string): void => void (tally[name] = (tally[name] ?? 0) + 1);
/** Runs that a restore took off the board. They were paid for, so the ledger may keep them. */
const erased = new Set<string>();
let log = '';
let url = '';
const actions = new SoakActions({ folder, board: steered, url: () => url, random, count });
const settings = join(folder, 'settings.yaml');
writeFileSync(settings, JSON.stringify({ hermes_command: actions.hermes }));

async function start(): Promise<ChildProcess> {
  const child = spawn(process.execPath, [...command, '--config', settings, '--port', '0']);
  child.stderr.on('data', (chunk: Buffer) => (log += chunk));
  let greeting = '';
  url = await new Promise((found, failed) => {
    child.stdout.on('data', (chunk: Buffer) => {
      const address = /is at (http:\S+),/.exec((greeting += chunk))?.[1];
      if (address) found(address);
    });
    child.on('exit', () => failed(new Error(`Lapsewatch exited: ${log}`)));
  });
  return child;
}

/** Opens and closes, as Hermes does. */
function onBoard<Result>(step: () => Result): Result {
  board.reopen();
  try {
    return step();
  } finally {
    board.db.close();
  }
}

const RUNS = `SELECT task_id || ' ' || id || ' ' || started_at AS key, outcome FROM task_runs`;
const runsIn = (file: string, sql: string = RUNS): Map<string, string | null> => {
  const db = new Database(file);
  assert.equal(db.pragma('integrity_check', { simple: true }), 'ok', `${file} is damaged`);
  const runs = new Map(db.prepare<[], [string, string | null]>(sql).raw().all());
  db.close();
  return runs;
};

function work(): void {
  const now = unixNow();
  onBoard(() => {
    const open = board.all(`SELECT id FROM tasks WHERE status = 'running'`).map(({ id }) => String(id));
    if (open.length < 5) {
      const id = board.card('Soak', now);
      board.claim(id, now);
      state.reopen().spend(state.worker(id, now), 1000);
      state.db.close();
    } else if (random() < 0.6) board.beat(pick(open), now);
    else board.end(pick(open), now, { ...pick([ending.completed(), ending.wedged, ending.exit(1)]), status: 'done' });
  });
}

/** Any reader that overlaps a writer's close puts its checkpoint off until the next close. */
function checkpoint(): void {
  while (statSync(`${board.file}-wal`, { throwIfNoEntry: false })?.size) {
    count('checkpoints put off');
    onBoard(() => board.all('SELECT 1 FROM tasks LIMIT 1'));
  }
}

async function whileWorking(steps: number): Promise<void> {
  for (let step = 0; step < steps; step += 1) {
    work();
    count('writes');
    await actions.step();
    await sleep(random() * 200);
  }
}

let server = await start();
const handlesAtStart = openFilesOf(server.pid).length;
const FAULTS: Record<string, () => Promise<unknown> | unknown> = {
  copy() {
    checkpoint();
    copyFileSync(board.file, join(folder, 'copy.db'));
    assert.deepEqual(runsIn(join(folder, 'copy.db')), runsIn(board.file));
  },
  async restore() {
    checkpoint();
    const backup = readFileSync(board.file);
    await whileWorking(8);
    const before = runsIn(board.file);
    checkpoint();
    writeFileSync(board.file, backup);
    const after = runsIn(board.file);
    for (const key of before.keys()) if (!after.has(key)) erased.add(key);
  },
  rename() {
    const to = `${dirname(dirname(board.file))}/board-${tally.writes}`;
    renameSync(dirname(board.file), to);
    board.file = join(to, 'kanban.db');
  },
  checkBackup() {
    const backup = join(home.root, `backup-${tally.writes}.db`);
    onBoard(() => board.db.exec(`VACUUM INTO '${backup}'`));
    spawnSync(process.execPath, [...command, 'check', '--db', backup]);
  },
  async lockStore() {
    const db = new Database(storeFile).exec('BEGIN EXCLUSIVE');
    await whileWorking(20);
    db.close();
  },
  async damageStore() {
    const db = new Database(storeFile).exec('BEGIN IMMEDIATE');
    const good = db.serialize();
    db.close();
    writeFileSync(storeFile, Buffer.alloc(good.length, 0xab));
    await whileWorking(15);
    writeFileSync(storeFile, good);
  },
  async deleteStore() {
    // The store is all that remembers an open action.
    await actions.settle();
    rmSync(storeFile);
  },
  hangUp: () => server.kill('SIGHUP'),
  async crash() {
    // Only early on, so that the last server lives long enough to show a leak.
    if (performance.now() > minutes * 20_000) return;
    server.kill('SIGKILL');
    await whileWorking(5);
    server = await start();
  },
};

try {
  while (performance.now() < minutes * 60_000) {
    await whileWorking(25);
    const [name, fault] = pick(Object.entries(FAULTS));
    await fault();
    count(name);
  }
  await actions.finish();
  await sleep(8000);

  const open = openFilesOf(server.pid);
  const ledger = runsIn(
    storeFile,
    `SELECT card_id || ' ' || run_id || ' ' || started_at, outcome FROM runs
    WHERE board_id IN (SELECT id FROM boards WHERE home = '${home.root}') GROUP BY 1 HAVING count(*) = 1`,
  );
  const runs = new Map([...runsIn(board.file), ...runsIn(steered.file)]);
  for (const key of erased) if (!runs.has(key)) ledger.delete(key);
  assert.deepEqual(ledger, runs);
  assert.deepEqual(
    open.filter((file) => file.startsWith(home.root) || file.endsWith('(deleted)')),
    [],
  );
  assert.ok(open.length <= handlesAtStart + 2, `${handlesAtStart} handles became ${open.length}`);
  assert.deepEqual(
    log.split('\n').filter((line) => line.includes('"level":"error"')),
    [],
  );
  console.log(
    `The board is intact, and the ledger holds its ${runs.size} runs. Handles: ${handlesAtStart}, then ${open.length}.`,
    tally,
  );
} finally {
  server.kill('SIGKILL');
  actions.endWorkers();
  rmSync(folder, { recursive: true, force: true });
}
