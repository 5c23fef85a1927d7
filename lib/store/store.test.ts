import Database from '#sqlite';
import { Keyring } from '@/lib/api/keyring';
import { ending } from '@/lib/demo/sim-endings';
import { ROOT } from '@/test/support/launch';
import { ended, running } from '@/test/support/stories';
import { DAY, NOW, OPERATOR, site, world } from '@/test/support/world';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MIGRATIONS } from './migrations';
import { Store } from './store';

/** Writes a store as the release with this format version left it. */
function restore(ours, version) {
  const dump = readFileSync(join(ROOT, `test/stores/format-${version}.sql`), 'utf8');
  mkdirSync(ours.dataDir);
  const db = new Database(join(ours.dataDir, 'lapsewatch.db'));
  db.exec(dump.replaceAll('/hermes-home', ours.home.root));
  db.close();
}

it.each(MIGRATIONS.map((_, index) => index + 1))('opens a store of format %i whole', async (version) => {
  const ours = world();
  restore(ours, version);
  ours.look();

  expect(await ours.service.spend({ since: NOW - DAY })).toMatchObject({ tokens: 350_000, usd: 1.4, lostUsd: 1 });
  expect(ours.glance().recent).toMatchObject({ silentReclaims: 1, blocks: 1, finished: 1 });
  expect(ours.glance().selfCheck.inside).toBe(version < 3 ? 0 : 1);
  expect(ours.service.audit('default', OPERATOR).entries).toMatchObject([
    { actor: 'lead', note: 'New key.', result: 'unblocked' },
  ]);
  expect(new Keyring(ours.monitor.store).find('a-token-for-this-test')).toMatchObject({ name: 'wall', role: 'viewer' });
});

it('migrates in one transaction, and refuses a newer format without touching it', () => {
  const ours = site();
  restore(ours, 1);
  const fingerprint = () =>
    createHash('sha1')
      .update(readFileSync(join(ours.dataDir, 'lapsewatch.db')))
      .digest('hex');
  const addColumn = `ALTER TABLE tokens ADD COLUMN colour TEXT DEFAULT 'blue'`;

  expect(() => new Store(ours.dataDir, [...MIGRATIONS, addColumn, 'not SQL'])).toThrow('cannot be opened');
  const newer = new Store(ours.dataDir, [...MIGRATIONS, addColumn]);
  expect(newer.all('SELECT name, colour FROM tokens')).toEqual([{ name: 'wall', colour: 'blue' }]);
  newer.close();

  const before = fingerprint();
  expect(() => new Store(ours.dataDir)).toThrow('a newer Lapsewatch wrote it');
  expect(fingerprint()).toBe(before);
});

it('is readable by its owner alone', () => {
  const store = new Store(site().dataDir);
  store.close();
  expect([store.folder, store.file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

it('classifies runs again when the rules have changed, though the board has forgotten them', () => {
  const ours = world();
  ended(ours.board, NOW - 50, ending.wedged);
  ours.look();
  ours.board.run('DELETE FROM task_runs');
  const { store } = ours.monitor;
  store.write(() =>
    ["UPDATE runs SET ending = 'other'", 'UPDATE marks SET value = 0'].forEach((sql) => store.run(sql)),
  );
  ours.shutDown();
  expect(ours.look().reclaims).toMatchObject([{ cause: 'wedged', counted: true }]);
});

it('stops counting a backup that format 1 had filed under its home', async () => {
  const ours = world();
  restore(ours, 1);
  new Database(join(ours.dataDir, 'lapsewatch.db'))
    .exec(
      `INSERT INTO boards (id, file, home, slug) SELECT 2, file || '.bak', home, slug FROM boards;
      INSERT INTO runs (board_id, card_id, run_id, started_at, ended_at, ending, had_worker, is_retry, title, is_settled)
      SELECT 2, card_id, run_id, started_at, ended_at, ending, 1, 0, title, 1 FROM runs`,
    )
    .close();
  expect((await ours.service.spend({ since: NOW - DAY })).coverage.runs).toBe(3);
});

it('finishes an action that format 2 left pending, and keeps its guardrail’s holds', async () => {
  const ours = world();
  restore(ours, 2);
  const [id, heldId] = [running(ours.board, NOW), running(ours.board, NOW)];
  const runId = ours.board.row(id).current_run_id;
  for (const card of [id, heldId]) ours.board.end(card, NOW, ending.scheduled);
  const [{ eventId }] = ours.board.all('SELECT max(id) AS eventId FROM task_events');
  const none = { worker: null, holdEventId: null, model: null, blockId: null, guardrail: null, owner: { pid: 1 } };
  const plan = { ...none, runId, profile: 'writer', comment: { author: 'lead via Lapsewatch', body: 'Go on' } };
  const db = new Database(join(ours.dataDir, 'lapsewatch.db'));
  const add = db.prepare(
    `INSERT INTO audit (board_id, card_id, at, actor, result, action, plan, event_id) VALUES (1, ?, ${NOW}, 'lead', ?, ?, ?, ?)`,
  );
  add.run(id, 'pending', 'reassign', JSON.stringify(plan), null);
  add.run(heldId, 'done', 'hold', JSON.stringify({ ...none, guardrail: 'loop' }), eventId);
  db.close();

  ours.look();
  await ours.control.turn();
  expect([ours.board.row(id), ours.board.all('SELECT body FROM task_comments')]).toMatchObject([
    { status: 'ready', assignee: 'writer' },
    [{ body: 'Go on' }],
  ]);
  expect(ours.service.audit('default', OPERATOR).entries.map(({ result }) => result)).toEqual([
    'done',
    'done',
    'unblocked',
  ]);
  expect(ours.look().waiting).toContainEqual(
    expect.objectContaining({ id: heldId, hold: expect.objectContaining({ guardrail: 'loop' }) }),
  );
});

it('recalls an answer only until it, or another process, has written', async () => {
  const { dataDir } = site();
  const [ours, theirs] = [new Store(dataDir), new Store(dataDir)];
  const add = (store, key) => store.write(() => store.run(`INSERT INTO allowances VALUES ('home', ?, 1, 1)`, key));
  const keys = () => ours.recall('SELECT key FROM allowances WHERE home = ?', 'home').map(({ key }) => key);
  expect(keys()).toEqual([]);
  add(ours, 'a');
  expect(keys()).toEqual(['a']);
  add(theirs, 'b');
  await expect.poll(keys).toEqual(['a', 'b']);
  for (const store of [ours, theirs]) store.close();
});
