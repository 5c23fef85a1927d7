import Database from '#sqlite';
import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { bearer } from '@/test/support/network';
import { ended, rejectedKey, running } from '@/test/support/stories';
import { codesOf, site } from '@/test/support/world';
import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

async function signedIn() {
  const s = site();
  const headers = bearer(s.token('lead', 'operator'));
  const server = await s.serve();
  const snapshot = () => server.get('/api/boards/default', headers);
  return {
    s,
    ...server,
    headers,
    snapshot,
    file: join(s.dataDir, 'lapsewatch.db'),
    codes: async () => codesOf(await snapshot()),
  };
}

it.each([
  ['deleted', rmSync],
  ['emptied', truncateSync],
])('a store that is %s does not take the login with it', async (_, lose) => {
  const { s, get, codes, file, ...first } = await signedIn();
  lose(file);
  expect((await fetch(`${first.url}/api/boards`)).status).toBe(401);
  await expect.poll(codes).toEqual(['store_reset', 'tokens_lost']);
  expect((await get('/api/boards')).error).toMatchObject({
    code: 'unauthorized',
    message: expect.stringContaining('lost its tokens'),
  });

  await first.stop('SIGTERM');
  const { url } = await s.serve();
  expect((await fetch(`${url}/api/boards`)).status).toBe(401);
  s.run('token', 'clear');
  expect((await fetch(`${url}/api/boards`)).status).toBe(200);
});

it.each([
  ['header', 0],
  ['pages', 4096],
])('a store damaged in its %s is named with its remedy, until a backup is put back', async (_, offset) => {
  const { s, snapshot, codes, file } = await signedIn();
  ended(s.board, unixNow() - 60, ending.completed());
  await expect.poll(snapshot).toMatchObject({ recent: { finished: 1 } });
  // The lock keeps the backup from catching a write half done.
  const db = new Database(file).exec('BEGIN IMMEDIATE');
  const good = db.serialize();
  db.close();
  writeFileSync(file, Buffer.from(good).fill(0xab, offset));
  await expect
    .poll(snapshot)
    .toMatchObject({ problems: [{ code: 'store_corrupt', message: expect.stringContaining('Restore it') }] });
  ended(s.board, unixNow(), ending.completed());
  expect((await snapshot()).counts).toEqual({ done: 2 });

  writeFileSync(file, good);
  await expect.poll(codes).toEqual([]);
  await expect.poll(snapshot).toMatchObject({ recent: { finished: 2 } });
});

it.each(['IMMEDIATE', 'EXCLUSIVE'])('an %s lock on the store is named, and the board stays live', async (mode) => {
  const { s, get, headers, snapshot, codes, file } = await signedIn();
  const other = new Database(file).exec(`BEGIN ${mode}`);
  onTestFinished(() => void other.close());
  const id = rejectedKey(s.board, unixNow());
  await expect.poll(codes).toEqual(['store_locked']);
  running(s.board, unixNow());
  expect((await snapshot()).counts).toEqual({ blocked: 1, running: 1 });
  expect((await get('/api/triage', headers)).groups).toMatchObject([{ cards: [{ id }] }]);

  other.exec('ROLLBACK');
  await expect.poll(snapshot).toMatchObject({ problems: [], recent: { blocks: 1 } });
});
