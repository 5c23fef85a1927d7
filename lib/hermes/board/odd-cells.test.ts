import { ending } from '@/lib/demo/sim-endings';
import { sumOf } from '@/lib/util/collections';
import { asking, heldBy, paidRun, rejectedKey, running } from '@/test/support/stories';
import { codesOf, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const ODD_VALUES = [
  `'2026-08-28T14:35:22+00:00'`,
  `'%s'`,
  `${NOW}000`,
  '-1',
  '1e300',
  '9223372036854775807',
  '1.5',
  `''`,
  'NULL',
  `X'FFFEABCD00'`,
  `CAST(X'C328FF' AS TEXT)`,
  `'{"a": '`,
  `'[1]'`,
  `'null'`,
  `'__proto__'`,
  `'constructor'`,
  `'../../x'`,
  `printf('%.200000c', 'x')`,
  `'{"reason": {}, "error": 1, "child_ids": 2, "changed_files": [null], "db": []}'`,
];

function populated(options = {}) {
  const w = world(options);
  const parent = running(w.board, NOW);
  w.board.comment(w.board.card('Child', NOW, { parents: [parent] }), NOW, 'coder', 'A comment');
  paidRun(w, NOW - HOUR, ending.completed({ changed_files: ['a'] }), 1000);
  paidRun(w, NOW - HOUR, ending.wedged, 1000);
  rejectedKey(w.board, NOW - 50);
  asking(w.board, NOW - 50);
  heldBy(w.board, NOW - 50, 'Permission denied');
  return w;
}

/** Asks for everything that a page can, and expects every card to be there and every number to be one. */
async function expectWhole(w) {
  const snapshot = w.look();
  const ids = w.board.all('SELECT id FROM tasks').map(({ id }) => id);
  expect(snapshot.verdict, JSON.stringify(snapshot.problems)).not.toBe('unknown');
  expect(sumOf(Object.values(snapshot.counts), Number)).toBe(ids.length);
  const list = await w.service.cards('default', {});
  expect(list.cards).toHaveLength(ids.length);
  const cards = await Promise.all(ids.map((id) => w.service.card('default', id, OPERATOR)));
  const answers = [
    snapshot,
    list,
    cards,
    await w.service.history('default', {}),
    await w.service.spend({ since: 0 }),
    w.service.triage(undefined, OPERATOR),
  ];
  const marked = JSON.stringify(answers, (key, value) =>
    typeof value === 'number' && !Number.isFinite(value) ? `NaN in ${key}` : value,
  );
  expect(marked.match(/NaN.{0,30}/g)).toBeNull();
  expect(await w.service.spendCsv({ since: 0 })).not.toContain('NaN');
  expect((await w.service.metrics()).text).not.toContain('NaN');
  expect(JSON.stringify(snapshot).length).toBeLessThan(30_000);
}

it('keeps every row, whatever is written in whichever cells', async () => {
  const change = fc.record({ table: fc.nat(), column: fc.nat(), row: fc.nat(), value: fc.constantFrom(...ODD_VALUES) });
  const spoil = async (changes) => {
    const w = populated();
    const tables = [
      ...['tasks', 'tasks', 'task_runs', 'task_events', 'task_comments'].map((name) => [w.board, name]),
      [w.home.state('coder'), 'sessions'],
    ];
    for (const { table, column, row, value } of changes) {
      const [file, name] = tables[table % tables.length];
      const rows = file.all(`SELECT rowid AS position FROM ${name}`);
      const columns = file.all(`SELECT name FROM pragma_table_info('${name}') WHERE name <> 'id'`);
      file.db.exec(
        `UPDATE OR IGNORE ${name} SET ${columns[column % columns.length].name} = ${value} WHERE rowid = ${rows[row % rows.length].position}`,
      );
    }
    await expectWhole(w);
  };
  await fc.assert(fc.asyncProperty(fc.array(change, { minLength: 30, maxLength: 60 }), spoil), {
    seed: 21,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 20),
    endOnFailure: true,
  });
});

it('opens a board that lacks any few columns', async () => {
  const drop = async (picks) => {
    const w = populated();
    for (const { name } of w.board.all(`SELECT name FROM sqlite_schema WHERE name LIKE 'idx%'`))
      w.board.db.exec(`DROP INDEX ${name}`);
    for (const pick of picks) {
      const columns = w.board.all(`SELECT t.name AS owner, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.name LIKE 'task%' AND NOT c.pk AND c.name NOT IN ('title', 'status')`);
      const { owner, name } = columns[pick % columns.length];
      w.board.db.exec(`ALTER TABLE ${owner} DROP COLUMN ${name}`);
    }
    await expectWhole(w);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(), { minLength: 3, maxLength: 8 }), drop), {
    seed: 23,
    numRuns: 25,
    endOnFailure: true,
  });
});

it('names what is lost with a missing column', () => {
  const w = populated();
  w.board.db.exec(
    'DROP INDEX idx_events_run; ALTER TABLE task_events DROP COLUMN run_id; ALTER TABLE tasks DROP COLUMN session_id',
  );
  expect(w.look().problems).toEqual([
    { code: 'missing_columns', message: expect.stringMatching(/run_id in task_events, heartbeat strips/) },
  ]);
});

it('reads text and millisecond times, counts the odd cells, and clears when they are mended', () => {
  const w = world();
  const [first, second] = [1, 2].map(() => paidRun(w, NOW - 2 * HOUR, { ...ending.stale, status: 'done' }, 0).id);
  w.board.db.exec(`
    UPDATE task_runs SET ended_at = '2027-01-15T07:00:00+01:00' WHERE task_id = '${first}';
    UPDATE task_runs SET ended_at = ended_at * 1000 WHERE task_id = '${second}';
    UPDATE tasks SET body = X'FFFEABCD00', priority = 'P2', created_at = '%s' WHERE id = '${first}';
    UPDATE task_events SET payload = X'80' WHERE id = 1`);
  const snapshot = w.look();
  expect(snapshot.reclaims.map(({ at }) => at)).toEqual([NOW - 2 * HOUR, NOW - 2 * HOUR]);
  expect(snapshot).toMatchObject({
    verdict: 'watch',
    problems: [{ code: 'odd_cells', message: expect.stringMatching(/^6 cells/) }],
  });

  w.board.db.exec(
    `UPDATE task_runs SET ended_at = ${NOW - 2 * HOUR}; UPDATE tasks SET body = NULL, priority = 0, created_at = 1; UPDATE task_events SET payload = NULL`,
  );
  expect(w.look()).toMatchObject({ verdict: 'ok', problems: [] });
});

it('raises the alarm for text in a running card’s heartbeat, which breaks Hermes’s own sweep', () => {
  const w = world({ release: '0.21' });
  w.board.set(running(w.board, NOW), { last_heartbeat_at: '2027-01-15T07:59:00Z' });
  const snapshot = w.look();
  expect(snapshot.verdict).toBe('act');
  expect(codesOf(snapshot)).toContain('sweep_blocked');
});

it('counts unknown statuses and names a cycle of links', () => {
  const w = world();
  w.board.card('Parked', NOW, { status: 'parked' });
  const first = w.board.card('First', NOW, { status: 'todo' });
  w.board.insert('task_links', { parent_id: w.board.card('Second', NOW, { parents: [first] }), child_id: first });
  const snapshot = w.look();
  expect(snapshot.counts).toEqual({ parked: 1, todo: 2 });
  expect(codesOf(snapshot)).toEqual(['unknown_status', 'link_cycle']);
});

it('keeps counting an odd event however many clean ones follow, until it is mended', () => {
  const ours = world();
  const id = ours.board.card('Chatty', NOW);
  const chatter = ours.board.db.transaction(() => {
    for (let event = 0; event < 12_000; event += 1) ours.board.event(id, 'heartbeat', NOW);
  });
  const look = () => codesOf(Array.from({ length: 8 }, () => ours.look()).at(-1));
  chatter();
  expect(look()).toEqual([]);

  const odd = ours.board.insert('task_events', { task_id: id, kind: 'note', payload: '{', created_at: NOW });
  for (let round = 0; round < 2; round += 1) {
    chatter();
    expect(look()).toEqual(['odd_cells']);
  }
  ours.board.update('task_events', odd, { payload: null });
  expect(look()).toEqual([]);
});

it('waits for ticks to stop before it says so of a release that may parse the text', () => {
  const w = world();
  w.board.set(running(w.board, NOW), { last_heartbeat_at: new Date(NOW * 1000).toISOString() });
  expect(codesOf(w.look())).toEqual(['odd_cells']);
  w.now += HOUR;
  expect(codesOf(w.look())).toContain('sweep_blocked');
});
