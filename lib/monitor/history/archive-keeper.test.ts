import { ending } from '@/lib/demo/sim-endings';
import { paidRun, running } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { mkdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ArchiveKeeper } from './archive-keeper';

const spend = (w, board, ago) => paidRun({ home: w.home, board }, NOW - ago, ending.completed(), 250_000);

function moveAside(board, name = `${board.slug}-${NOW}`) {
  const folder = join(dirname(board.file), '..', '_archived', name);
  board.db.close();
  utimesSync(board.file, NOW - DAY, NOW - DAY);
  mkdirSync(dirname(folder), { recursive: true });
  renameSync(dirname(board.file), folder);
  return folder;
}

function markArchived(board) {
  board.db.close();
  writeFileSync(join(dirname(board.file), 'board.json'), '{"archived": true}');
}

/** Spend's rows after a new start, each of which must equal the list that it opens. */
async function rowsOf(w) {
  w.shutDown();
  w.look();
  for (const archives = new ArchiveKeeper(w.monitor); archives.step();) w.monitor.turn();
  const { byBoard, unattributed, since, until } = await w.service.spend({});
  for (const { name, runs, usd } of byBoard)
    expect(await w.service.runs({ board: name, archived: 'include', since, until })).toMatchObject({
      total: runs,
      spend: { usd },
    });
  expect(unattributed.runs).toBe(0);
  return byBoard.map(({ name, runs, usd }) => [name, runs, usd]);
}

it.each([
  ['moved aside', moveAside],
  ['moved aside twice in a second', (board) => moveAside(board, `old-2-${NOW}-1`)],
  ['only marked', markArchived],
])('gives a row to a board that was %s before it was ever seen', async (_, archive) => {
  const w = world();
  const old = w.home.board('old-2');
  for (const board of [old, old, w.board]) spend(w, board, 3 * DAY);
  archive(old);
  const rows = [
    ['old-2', 2, 2],
    ['default', 1, 1],
  ];
  expect([await rowsOf(w), await rowsOf(w)]).toEqual([rows, rows]);
  expect(w.service.boards()).toMatchObject([{ slug: 'default', verdict: 'ok' }]);
});

it('adds only what it had not seen of a board that it watched, and nothing when that comes back', async () => {
  const w = world();
  const old = w.home.board('old');
  spend(w, old, 3 * DAY);
  w.look();
  spend(w, old, 2 * DAY);
  const folder = moveAside(old);
  expect(await rowsOf(w)).toEqual([['old', 2, 2]]);
  renameSync(folder, dirname(old.file));
  expect(await rowsOf(w)).toEqual([['old', 2, 2]]);
});

it('ends a run that was left going when its board was last written to, so that it is not today’s', async () => {
  const w = world();
  const old = w.home.board('old');
  running(old, NOW - DAY - HOUR);
  moveAside(old);
  expect(await rowsOf(w)).toEqual([['old', 1, null]]);
  expect((await w.service.runs({ since: 0 })).runs).toMatchObject([{ endedAt: NOW - DAY, isArchived: true }]);
});

it('passes over an archive that cannot be read', async () => {
  const w = world();
  const [broken, whole] = [w.home.board('broken'), w.home.board('whole')];
  spend(w, whole, 3 * DAY);
  writeFileSync(join(moveAside(broken), 'kanban.db'), 'not a database, but long enough to have a header');
  moveAside(whole);
  expect(await rowsOf(w)).toEqual([['whole', 1, 1]]);
});
