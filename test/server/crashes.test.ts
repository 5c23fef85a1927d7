import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { paidRun, rejectedKey, running } from '@/test/support/stories';
import { codesOf, site } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { expect, it } from 'vitest';

const DRIVER = JSON.stringify(createRequire(import.meta.url).resolve('#sqlite'));
const UNBLOCK = '/api/boards/default/unblock';

/** Node arguments that make the server kill itself just before the `count`th run of a statement. */
function dyingAt(statement, count = 1) {
  const source = `
    import Database from ${DRIVER.replace('"', '"file://')};
    const prototype = Object.getPrototypeOf(new Database(':memory:').prepare('SELECT 1'));
    const { run } = prototype;
    let seen = 0;
    prototype.run = function (...values) {
      const { readonly, name } = this.database;
      if (${statement}.test([readonly ? 'reader' : 'writer', name, this.source].join(' ')) && ++seen === ${count}) process.kill(process.pid, 'SIGKILL');
      return run.apply(this, values);
    };`;
  return ['--import', `data:text/javascript,${encodeURIComponent(source)}`];
}

it.each([
  ['between two cards', [/kanban.db INSERT INTO task_events/, 2], 'blocked', []],
  ['before the audit is saved', [/INSERT INTO audit/], 'blocked', []],
  ['after the board has committed', [/UPDATE audit SET result/], 'ready', ['unblocked', 'unblocked']],
  [
    'after the audit and before the board commits',
    [/^writer .*kanban.db COMMIT/],
    'blocked',
    ['not_applied', 'not_applied'],
  ],
])('a kill %s leaves no half-written or unrecorded unblock', async (_, [statement, count], status, results) => {
  const s = site();
  const ids = [1, 2].map(() => rejectedKey(s.board, unixNow()));
  const dying = await s.serve([], dyingAt(statement, count));
  const died = once(dying.child, 'exit');
  await expect(dying.post(UNBLOCK, { cards: ids.map((id) => ({ id })) })).rejects.toThrow();
  await died;

  expect(ids.map((id) => s.board.row(id).status)).toEqual([status, status]);
  const { entries } = await (await s.serve()).get('/api/audit');
  expect(entries.map(({ result }) => result)).toEqual(results);
});

it.each([[/INSERT INTO runs/], [/UPDATE runs SET state_file/]])(
  'a kill during the backfill, at %s, neither skips nor repeats a run',
  async (statement) => {
    const s = site();
    s.home.state('coder');
    s.home.together(() =>
      Array.from({ length: 700 }, (_, index) => paidRun(s, unixNow() - 4000 - index * 60, ending.completed(), 1000)),
    );
    await s.serve([], dyingAt(statement, 350)).then(
      ({ child }) => once(child, 'exit'),
      (error) => expect(error.message).toContain('exited'),
    );
    const { get } = await s.serve();
    await expect
      .poll(() => get('/api/spend'), { timeout: 20_000 })
      .toMatchObject({ tokens: 700_000, coverage: { runs: 700, measuredRuns: 700 } });
  },
);

// A file-size limit on the server's process stands in for a full disk. Only Linux can lift one from outside.
it.runIf(process.platform === 'linux')(
  'a full data folder is named, stops unblocking but not watching, and clears',
  async () => {
    const s = site();
    const id = rejectedKey(s.board, unixNow());
    const { child, get, post } = await s.serve();
    const limitFiles = (bytes) =>
      expect(spawnSync('prlimit', ['--pid', String(child.pid), `--fsize=${bytes}:`]).status).toBe(0);
    const snapshot = () => get('/api/boards/default');

    limitFiles(1000);
    paidRun(s, unixNow(), ending.wedged, 1000);
    await expect.poll(async () => codesOf(await snapshot()), { timeout: 10_000 }).toContain('store_unwritable');
    running(s.board, unixNow());
    expect((await snapshot()).counts.running).toBe(1);
    expect([(await post(UNBLOCK, { cards: [{ id }] })).status, s.board.row(id).status]).toEqual([503, 'blocked']);

    limitFiles('unlimited');
    await expect.poll(snapshot, { timeout: 10_000 }).toMatchObject({ problems: [], recent: { silentReclaims: 1 } });
  },
);
