import { ending } from '@/lib/demo/sim-endings';
import { ended, paidRun, running } from '@/test/support/stories';
import { HOUR, NOW, world } from '@/test/support/world';
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const totals = async (w, board = undefined) => {
  w.look();
  const { tokens, coverage } = await w.service.spend({ board });
  return [coverage.runs, tokens];
};

/** Two runs of which the board then forgets one, so that only history that followed it can add up. */
function withHistory(w, board, tokens) {
  const [, { id }] = [1, 2].map(() => paidRun({ home: w.home, board }, NOW - 2 * HOUR, ending.wedged, tokens));
  w.look();
  board.run('DELETE FROM task_runs WHERE task_id = ?', id);
  board.db.close();
  return dirname(board.file);
}

it('history follows a home that is moved, an archived board’s too', async () => {
  const w = world();
  const archived = withHistory(w, w.home.board('old'), 10);
  withHistory(w, w.board, 1000);
  rmSync(archived, { recursive: true });
  w.shutDown();
  w.home.close();
  renameSync(w.home.root, (w.home.root += '-moved'));
  expect([await totals(w), await totals(w, 'default')]).toEqual([
    [4, 2020],
    [2, 2000],
  ]);
});

it.each([
  ['running', () => undefined],
  ['stopped', (w) => w.shutDown()],
])('history follows boards that swap names while Lapsewatch is %s', async (_, pause) => {
  const w = world();
  const [a, b] = [withHistory(w, w.home.board('a'), 10), withHistory(w, w.home.board('b'), 1000)];
  pause(w);
  renameSync(a, `${a}-next`);
  renameSync(b, a);
  renameSync(`${a}-next`, b);
  expect([await totals(w, 'a'), await totals(w, 'b'), await totals(w)]).toEqual([
    [2, 2000],
    [2, 20],
    [4, 2020],
  ]);
});

it('a copied board costs nothing more, and inherits the history when the original goes', async () => {
  const w = world();
  const original = withHistory(w, w.home.board('a'), 10);
  cpSync(original, `${original}-copy`, { recursive: true });
  expect(await totals(w)).toEqual([2, 20]);
  rmSync(original, { recursive: true });
  expect([await totals(w, 'a-copy'), await totals(w)]).toEqual([
    [2, 20],
    [2, 20],
  ]);
});

it.each([0, 30])('takes the new ending of a run that a restore reopened, with %i later runs', (later) => {
  const w = world({ journal: 'delete' });
  const id = running(w.board, NOW);
  const backup = readFileSync(w.board.file);
  w.board.end(id, NOW, ending.wedged);
  for (let count = 0; count < later; count += 1) ended(w.board, NOW + 1, ending.review);
  w.now += 2;
  expect(w.look().recent).toMatchObject({ silentReclaims: 1, finished: 0 });

  w.board.db.close();
  writeFileSync(w.board.file, backup);
  w.board.reopen().end(id, NOW, ending.completed());
  expect(w.look().recent).toMatchObject({ silentReclaims: 0, finished: 1 });
});

it.each([
  ['no bytes', (w) => writeFileSync(join(w.home.root, 'profiles/coder/state.db'), '')],
  ['no sessions', (w) => w.home.state('coder')],
])('measures old runs once a state.db with %s is filled', async (_, begin) => {
  const w = world();
  begin(w);
  const id = ended(w.board, NOW - 2 * HOUR, ending.completed());
  expect(await totals(w)).toEqual([1, null]);
  w.shutDown();
  const state = w.home.state('coder');
  state.spend(state.worker(id, NOW - 2 * HOUR - 20), 500);
  expect(await totals(w)).toEqual([1, 500]);
});
