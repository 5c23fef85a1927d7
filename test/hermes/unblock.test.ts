import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { SimFile } from '@/lib/demo/sim-file';
import { dump, NOW, site, world } from '@/test/support/world';
import { realHermes } from './hermes';

const STOPS = {
  question: [['start'], ['block_task', { reason: 'Which licence?', kind: 'needs_input' }]],
  breaker: [1, 2].map(() => ['fail_to_start', { error: 'HTTP 401 Unauthorized' }]),
  byHand: [['block_task']],
  held: [['fail_to_start', { error: 'HTTP 401 Unauthorized' }]],
};
const stepsOf = (stop, at, task_id) => STOPS[stop].map(([name, more]) => [at, name, { task_id, ...more }]);

/** What `hermes kanban unblock` does, after `hermes kanban schedule` for a held card. */
const hermesUnblock = (stop, at, task_id, note) => [
  ...(note ? [[at, 'add_comment', { task_id, author: 'lead', body: `UNBLOCK: ${note}` }]] : []),
  ...(stop === 'held' ? [[at, 'schedule_task', { task_id }]] : []),
  [at, 'unblock_task', { task_id }],
];

async function twinOf(ours, hermes) {
  const file = join(ours.folder, 'twin.db');
  hermes.board.run('VACUUM INTO ?', file);
  await hermes.run([], file);
  const twin = new SimFile(file, '', 'wal');
  onTestFinished(() => void twin.db.close());
  return twin;
}

it.each([undefined, 'Key rotated; it’s "fine" now 🔑'])(
  'leaves the same rows as Hermes with the note %j, and its next tick claims each card',
  async (note) => {
    const ours = world({ hasBoard: false });
    const hermes = await realHermes(ours);
    const stops = Object.keys(STOPS);
    const ids = await hermes.create(NOW - 900, [{}, {}, {}, {}]);
    await hermes.run(stops.flatMap((stop, index) => stepsOf(stop, NOW - 600, ids[index])));
    expect((await hermes.call(NOW - 60, 'tick')).spawned).toEqual([]);
    const twin = await twinOf(ours, hermes);

    expect(ours.look().blocked).toHaveLength(stops.length);
    await ours.unblock(ids, note);
    await hermes.run(
      stops.flatMap((stop, index) => hermesUnblock(stop, NOW, ids[index], note)),
      twin.file,
    );

    expect(dump(hermes.board)).toEqual(dump(twin));
    const { spawned } = await hermes.call(NOW + 60, 'tick');
    expect(spawned.map(([id]) => id).sort()).toEqual(ids.toSorted());
  },
);

it('differs from 0.19 only as later releases do: resume_status, and an archived parent holds nothing', async () => {
  const ours = world({ hasBoard: false });
  const hermes = await realHermes(ours);
  const [open, archived, ...children] = await hermes.create(NOW - 900, [{ assignee: null }, {}, {}, {}]);
  await hermes.run([
    ...children.flatMap((id) => stepsOf('question', NOW - 600, id)),
    [NOW - 500, 'link_tasks', { parent_id: open, child_id: children[0] }],
    [NOW - 500, 'link_tasks', { parent_id: archived, child_id: children[1] }],
    [NOW - 400, 'archive_task', { task_id: archived }],
  ]);
  const twin = await twinOf(ours, hermes);

  await ours.unblock(children);
  await hermes.run(
    children.flatMap((id) => hermesUnblock('question', NOW, id)),
    twin.file,
  );

  const expected = dump(twin);
  expected.tasks.find(({ id }) => id === children[1]).status = 'ready';
  expected.task_events.at(-2).payload = '{"status": "todo", "resume_status": "ready"}';
  expected.task_events.at(-1).payload = null;
  expect(dump(hermes.board)).toEqual(expected);
  expect((await hermes.call(NOW + 60, 'tick')).spawned.map(([id]) => id)).toEqual([children[1]]);
});

/** Fifty orders, however many cards they free. */
const RACE = { cards: Number(process.env.RACE_CARDS ?? 250), orders: 50 };

describe.each(['wal', 'delete'])('in %s mode', (journal) => {
  it(`${RACE.cards} unblocks, each sent twice, race a ticking dispatcher and harm nothing`, async () => {
    const ours = site({ hasBoard: false });
    const hermes = await realHermes(ours, { journal });
    const ids = await hermes.create(null, Array(RACE.cards).fill({}));
    await hermes.run(ids.flatMap((id, index) => stepsOf(index % 50 ? 'question' : 'held', null, id)));
    const { post } = await ours.serve();

    const accepted = [];
    const unblock = async (cards) => {
      const response = await post('/api/boards/default/unblock', { cards, note: 'Go on.' });
      // The board was locked, and the answer says to try again.
      if (response.status === 503) return unblock(cards);
      for (const { id, ok } of (await response.json()).results) if (ok) accepted.push(id);
    };
    const queue = ids.map((id) => ({ id }));
    let isRacing = true;
    let ticksThatClaimed = 0;
    const dispatching = (async () => {
      while (isRacing) {
        ticksThatClaimed += Number((await hermes.call(null, 'tick')).spawned.length > 0);
        await sleep(40);
      }
      await hermes.call(null, 'tick');
    })();
    const clicking = async () => {
      while (queue.length)
        await Promise.all(
          Array(2)
            .fill(queue.splice(0, Math.ceil(RACE.cards / RACE.orders)))
            .map(unblock),
        );
    };
    await Promise.all([dispatching, clicking().finally(() => (isRacing = false))]);

    expect(ticksThatClaimed).toBeGreaterThan(10);
    expect(accepted.toSorted()).toEqual(ids.toSorted());
    const shapes = hermes.board.all(
      `SELECT DISTINCT status, claim_lock IS NOT NULL AS isClaimed,
         (SELECT count(*) FROM task_runs WHERE task_id = t.id) AS runs,
         (SELECT group_concat(id = t.current_run_id) FROM task_runs WHERE task_id = t.id AND ended_at IS NULL) AS open,
         (SELECT count(*) FROM task_events WHERE task_id = t.id AND kind = 'unblocked') AS unblocks,
         (SELECT count(*) FROM task_comments WHERE task_id = t.id) AS comments
       FROM tasks t`,
    );
    expect(shapes).toEqual([{ status: 'running', isClaimed: 1, runs: 2, open: '1', unblocks: 1, comments: 1 }]);
    expect(hermes.board.db.pragma('journal_mode', { simple: true })).toBe(journal);
    expect(hermes.board.db.pragma('integrity_check', { simple: true })).toBe('ok');
  });
});
