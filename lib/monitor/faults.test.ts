import Database from '#sqlite';
import { ending } from '@/lib/demo/sim-endings';
import { ended, running } from '@/test/support/stories';
import { codesOf, HOUR, NOW, world } from '@/test/support/world';
import {
  closeSync,
  copyFileSync,
  existsSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { describe, expect, it } from 'vitest';

function overwrite(file, offset) {
  const descriptor = openSync(file, 'r+');
  writeSync(descriptor, Buffer.alloc(4096, 0xab), 0, 4096, offset);
  closeSync(descriptor);
}

describe.each(['wal', 'delete'])('a %s board', (journal) => {
  it.each([
    ['cut short by a page', (file) => truncateSync(file, statSync(file).size - 4096), 'corrupt'],
    ['emptied', (file) => truncateSync(file, 0), 'not_a_board'],
    ['damaged in an index', (file, indexPage) => overwrite(file, (indexPage - 1) * 4096), 'corrupt'],
    ['damaged in its header', (file) => overwrite(file, 0), 'not_a_board'],
    ['deleted', (file) => rmSync(file), 'missing'],
  ])('that is %s is unknown, spares its neighbour, and recovers', (_, spoil, code) => {
    const w = world({ journal });
    const neighbour = w.home.board('neighbour');
    running(w.board, NOW);
    const [{ rootpage }] = w.board.all(`SELECT rootpage FROM sqlite_schema WHERE name = 'idx_tasks_status'`);
    w.board.db.close();
    const { file } = w.board;
    const good = readFileSync(file);
    expect(w.look().verdict).toBe('ok');

    spoil(file, rootpage);
    const spoilt = existsSync(file) && readFileSync(file);
    running(neighbour, NOW);
    expect(w.look()).toMatchObject({ verdict: 'unknown', problems: [{ code }] });
    expect(w.look('neighbour')).toMatchObject({ verdict: 'ok', counts: { running: 1 } });
    expect(existsSync(file) && readFileSync(file), 'Lapsewatch repairs nothing').toEqual(spoilt);

    writeFileSync(file, good);
    expect(w.look()).toMatchObject({ verdict: 'ok', problems: [], counts: { running: 1 } });
  });

  it('that is recreated is read afresh, and its reused run ids add to the history', () => {
    const w = world({ journal });
    w.board.set(ended(w.board, NOW - 3 * HOUR, ending.stale), { status: 'done' });
    w.look();
    w.board.db.close();
    for (const suffix of ['', '-wal', '-shm']) rmSync(w.board.file + suffix, { force: true });
    const fresh = w.home.board('default', { journal });
    fresh.set(ended(fresh, NOW - 2 * HOUR, ending.stale), { status: 'archived' });
    expect(codesOf(w.pass(1).glance())).toContain('replaced');
    expect(w.look()).toMatchObject({ verdict: 'ok', counts: { archived: 1 }, recent: { silentReclaims: 2 } });
  });

  it('that is replaced by its own backup counts nothing twice', () => {
    const w = world({ journal });
    w.board.set(ended(w.board, NOW - 3 * HOUR, ending.stale), { status: 'done' });
    w.board.db.close();
    copyFileSync(w.board.file, `${w.board.file}.bak`);
    w.look();
    renameSync(`${w.board.file}.bak`, w.board.file);
    expect(w.pass(1).glance()).toMatchObject({ verdict: 'watch', problems: [{ code: 'replaced' }] });
    expect(w.look()).toMatchObject({ verdict: 'ok', recent: { silentReclaims: 1 } });
  });
});

it('keeps the last snapshot of a board that is locked for a minute, and calls it unknown at 15 s', () => {
  const w = world({ journal: 'delete' });
  const neighbour = w.home.board('neighbour');
  running(w.board, NOW);
  w.look();
  w.board.db.exec('BEGIN EXCLUSIVE');
  expect(w.pass(14).glance()).toMatchObject({ verdict: 'watch', problems: [{ code: 'locked' }] });
  expect(w.pass(1).glance()).toMatchObject({ verdict: 'unknown', readAt: NOW, counts: { running: 1 } });
  running(neighbour, w.now);
  expect(w.pass(45).glance('neighbour')).toMatchObject({ verdict: 'ok', counts: { running: 1 } });
  w.board.db.exec('ROLLBACK');
  expect(w.pass(1).glance()).toMatchObject({ verdict: 'ok', problems: [] });
});

it('reads an idle WAL board that has no helper files, and sees its next writer', () => {
  const w = world();
  w.board.card('Idle', NOW, { status: 'done' });
  w.board.db.close();
  expect(existsSync(`${w.board.file}-wal`)).toBe(false);
  expect(w.look().counts).toEqual({ done: 1 });
  new Database(w.board.file).exec(`UPDATE tasks SET status = 'archived'`).close();
  expect(w.look().counts).toEqual({ archived: 1 });
});

it.each([HOUR, -HOUR])('names a clock jump of %i s for a minute', (jump) => {
  const w = world();
  w.pass(1);
  w.now += jump;
  expect(w.pass(1).glance()).toMatchObject({ verdict: 'watch', problems: [{ code: 'clock_jump' }] });
  expect(w.pass(60).glance()).toMatchObject({ verdict: 'ok', problems: [] });
});

it('books a run that closes after later ones, and one whose card is deleted', () => {
  const w = world();
  const [slow, deleted] = [running(w.board, NOW), running(w.board, NOW)];
  ended(w.board, NOW, ending.completed());
  w.look();
  w.board.end(slow, NOW, ending.wedged);
  w.board.run('DELETE FROM task_runs WHERE task_id = ?', deleted);
  w.board.run('DELETE FROM tasks WHERE id = ?', deleted);
  expect(w.look().recent).toMatchObject({ finished: 1, silentReclaims: 1, lostRuns: 2 });
});
