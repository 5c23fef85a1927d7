import Database from '#sqlite';
import { openFilesOf } from '@/bench/open-files';
import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { lastSnapshot, openStream, receiver } from '@/test/support/network';
import { paidRun, rejectedKey, running } from '@/test/support/stories';
import { site } from '@/test/support/world';
import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

const titlesIn = (file) => {
  const db = new Database(file);
  onTestFinished(() => void db.close());
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
  return db.prepare('SELECT title FROM tasks').pluck().all();
};

it.each([[[]], [['--read-only']]])(
  'leaves a watched WAL board whole for a copy and for a restore, with %j',
  async (flags) => {
    const s = site();
    const { board } = s;
    board.card('Old', unixNow(), { status: 'done' });
    board.db.close();
    copyFileSync(board.file, join(s.folder, 'backup.db'));
    const { get } = await s.serve(flags);
    const done = async () => (await get('/api/boards/default')).counts.done;

    board.reopen().card('New', unixNow(), { status: 'done' });
    await expect.poll(done).toBe(2);
    // Only the last to close folds the log into the file. A passing read puts that off; one that is kept open, for ever.
    const isLogLeft = () => {
      board.db.close();
      board.reopen().all('SELECT 1 FROM tasks');
      board.db.close();
      return existsSync(`${board.file}-wal`);
    };
    await expect.poll(isLogLeft).toBe(false);
    copyFileSync(board.file, join(s.folder, 'copy.db'));
    expect(titlesIn(join(s.folder, 'copy.db'))).toEqual(['Old', 'New']);

    copyFileSync(join(s.folder, 'backup.db'), board.file);
    await expect.poll(done).toBe(1);
    expect(titlesIn(board.file)).toEqual(['Old']);
  },
);

it.runIf(process.platform === 'linux')('holds none of Hermes’s files open once all is quiet', async () => {
  const s = site();
  const state = s.home.state('coder');
  state.spend(state.worker(running(s.board, unixNow()), unixNow() - 500), 2000);
  const { child, get } = await s.serve();
  expect((await get('/api/spend')).tokens).toBe(2000);
  await expect.poll(() => openFilesOf(child.pid).filter((file) => file.startsWith(s.home.root))).toEqual([]);
});

it('streams the last of a burst of commits, with nobody asking', async () => {
  const s = site();
  const stream = await openStream(`${(await s.serve()).url}/api/stream`);
  for (let count = 1; count <= 60; count += 1) {
    s.board.card('Quick', unixNow(), { status: 'done' });
    if (count % 6 === 0) await expect.poll(() => lastSnapshot(stream)?.counts.done, { interval: 5 }).toBe(count);
  }
  stream.close();
});

it('keeps running when the terminal that started it under nohup closes', async () => {
  const s = site();
  const { child, get } = await s.serve();
  child.kill('SIGHUP');
  s.home.board('later');
  await expect.poll(() => get('/api/boards/later')).toHaveProperty('counts');
  expect(await get('/api/health')).toEqual({ ok: true });
});

it('leaves the history as it was after a check of a backup that is kept in the home', async () => {
  const s = site();
  const open = running(s.board, unixNow());
  paidRun(s, unixNow() - 4000, ending.wedged, 1000);
  s.board.db.exec(`VACUUM INTO '${s.board.file}.bak'`);
  s.board.end(open, unixNow(), ending.completed());
  s.run('check');

  const [backup] = JSON.parse(s.run('check', '--json', '--db', `${s.board.file}.bak`).stdout).boards;
  expect(backup).toMatchObject({ counts: { running: 1 }, reclaims: [{ spend: { tokens: 1000 } }] });
  const { get } = await s.serve();
  expect(await get('/api/spend')).toMatchObject({ tokens: 1000, coverage: { runs: 2 } });
  expect((await get('/api/boards/default')).recent).toMatchObject({ silentReclaims: 1, finished: 1 });
});

it('logs its start, boards, problems, actions and failed sends as JSON, and no secret', async () => {
  const s = site();
  const hook = await receiver([[400]]);
  s.settings({ budget: { tokens: 1 }, alerts: { channels: [{ type: 'webhook', url: hook.url }] } });
  paidRun(s, unixNow(), ending.completed(), 1000);
  const id = rejectedKey(s.board, unixNow());
  const other = s.home.board('other');
  const { output, post } = await s.serve();
  const lines = () =>
    output()
      .split('\n')
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line));
  const expectLine = (line) => expect.poll(lines).toContainEqual(expect.objectContaining(line));

  await post('/api/boards/default/unblock', { cards: [{ id }], note: 'PRIVATE' });
  other.card('Odd', unixNow(), { status: 'nonsense' });
  await expectLine({ level: 'warn', board: 'other', code: 'unknown_status' });
  other.run('DELETE FROM tasks');
  await expectLine({ msg: 'A problem has cleared', code: 'unknown_status' });
  rmSync(dirname(other.file), { recursive: true });
  await expectLine({ msg: 'A board is gone', board: 'other' });
  await expectLine({ msg: 'Starting' });
  await expectLine({ msg: 'Found a board', board: 'default' });
  await expectLine({ action: 'unblock', card: id, ok: true });
  await expectLine({ msg: 'An alert could not be sent', error: 'HTTP 400' });
  expect(output()).not.toMatch(/PRIVATE|sk-live|\/hook/);
});
