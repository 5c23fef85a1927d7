// Root ignores file modes, so this file's process gives root up. Vitest runs each file in a process of its own.
import { prepareMonitor } from '@/lib/cli/open-monitor';
import { assertIsIntact, withBoard } from '@/lib/hermes/board/file';
import { Site } from '@/test/support/site';
import { rejectedKey } from '@/test/support/stories';
import { codesOf, NOW, world } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';

const NOBODY = 65534;
const startedAsRoot = process.getuid() === 0;
let foreign;

beforeAll(() => {
  foreign = new Site();
  foreign.home.close();
  if (startedAsRoot) {
    spawnSync('chown', ['-R', String(NOBODY), foreign.folder]);
    chownSync(foreign.board.file, 0, 0);
    process.setgid(NOBODY);
    process.setuid(NOBODY);
  }
  return () => foreign.remove();
});

function withMode(path, mode, check) {
  chmodSync(path, mode);
  try {
    return check();
  } finally {
    chmodSync(path, 0o700);
  }
}

it.runIf(startedAsRoot)('will not leave helper files beside another user’s idle WAL board', () => {
  expect(() => withBoard(foreign.board.file, assertIsIntact)).toThrow('Run Lapsewatch as its owner');
  expect(existsSync(`${foreign.board.file}-wal`)).toBe(false);
});

it('names a board that it may not read, at start and while running', () => {
  const w = world();
  w.look();
  withMode(w.board.file, 0, () => {
    expect(w.look()).toMatchObject({ verdict: 'unknown', problems: [{ code: 'no_permission' }] });
    expect(() => prepareMonitor({ db: w.board.file }, false)).toThrow('may not be read by this user');
  });
  expect(w.look().verdict).toBe('ok');
});

it.each([
  ['wal', 'unknown'],
  ['delete', 'watch'],
])('names a read-only folder around an idle %s board: %s', (journal, verdict) => {
  const w = world({ journal });
  w.board.db.close();
  withMode(dirname(w.board.file), 0o500, () =>
    expect(w.look()).toMatchObject({ verdict, problems: [{ code: 'read_only_folder' }] }),
  );
  expect(w.look()).toMatchObject({ verdict: 'ok', problems: [] });
});

it('does not unblock what it cannot record', async () => {
  const w = world();
  const id = rejectedKey(w.board, NOW);
  w.look();
  await expect(
    withMode(w.dataDir, 0o500, () => (expect(codesOf(w.look())).toEqual(['store_unwritable']), w.unblock([id]))),
  ).rejects.toMatchObject({ code: 'store_unwritable' });
  expect(codesOf(w.look())).toEqual([]);
  expect(await w.unblock([id])).toMatchObject([{ ok: true }]);
});

it('starts with a data folder that it cannot write to, and fills it once it can', () => {
  const w = world();
  rejectedKey(w.board, NOW);
  mkdirSync(w.dataDir);
  withMode(w.dataDir, 0o500, () =>
    expect(w.look()).toMatchObject({ problems: [{ code: 'store_unwritable' }], recent: { blocks: 1 } }),
  );
  expect(w.look()).toMatchObject({ problems: [], recent: { blocks: 1 } });
  expect(existsSync(join(w.dataDir, 'lapsewatch.db'))).toBe(true);
});
