import { SIM_RELEASES } from '@/lib/demo/schema';
import { ending } from '@/lib/demo/sim-endings';
import { asking, attempt, ended, heldBy, rejectedKey, running } from '@/test/support/stories';
import { dump, NOW, OPERATOR, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

const eventsSince = (board, before) =>
  dump(board)
    .task_events.slice(before.task_events.length)
    .map(({ kind, payload }) => [kind, payload]);

describe.each(['wal', 'delete'])('in %s mode', (journal) => {
  it.each(SIM_RELEASES)(
    'a %s board is read, and an unblock changes three cells and adds one event',
    async (release) => {
      const w = world({ release, journal });
      running(w.board, NOW);
      const id = rejectedKey(w.board, NOW - 50);
      const before = dump(w.board);
      expect(w.look()).toMatchObject({
        counts: { running: 1, blocked: 1 },
        problems: [],
        hermes: { journalMode: journal.toUpperCase() },
      });
      expect(dump(w.board)).toEqual(before);

      expect(await w.unblock([id])).toEqual([{ id, ok: true, status: 'ready' }]);
      Object.assign(before.tasks[1], { status: 'ready', consecutive_failures: 0, last_failure_error: null });
      before.task_events.push({
        id: before.task_events.length + 1,
        task_id: id,
        run_id: null,
        kind: 'unblocked',
        payload: null,
        created_at: NOW,
      });
      expect(dump(w.board)).toEqual(before);
    },
  );

  it('a locked board is left whole, and the caller is told to try again', async () => {
    const w = world({ journal });
    const ids = [1, 2].map(() => rejectedKey(w.board, NOW - 50));
    const before = dump(w.board);
    w.look();
    w.board.db.exec('BEGIN EXCLUSIVE');
    await expect(w.unblock(ids)).rejects.toMatchObject({
      status: 503,
      code: 'board_locked',
      message: expect.stringContaining('try again'),
    });
    w.board.db.exec('ROLLBACK');
    expect(dump(w.board)).toEqual(before);
    expect(w.service.audit(undefined, OPERATOR).entries).toEqual([]);
  });

  it('a release that loses a race with a claim leaves the claim intact', async () => {
    const w = world({ journal });
    const id = heldBy(w.board, NOW - 50, 'Permission denied');
    const [seen] = w.look().blocked;
    w.board.db.exec('BEGIN IMMEDIATE');
    const release = w.unblock([seen]);
    w.board.claim(id, NOW);
    w.board.db.exec('COMMIT');
    const claimed = dump(w.board);
    expect(await release).toMatchObject([{ ok: false, status: 'running' }]);
    expect(dump(w.board)).toEqual(claimed);
  });
});

it('lands in todo behind an open parent, not an archived one, and resumes a review', async () => {
  const w = world();
  const under = (status) => asking(w.board, NOW - 50, 'Go on?', { parents: [w.board.card('Parent', NOW, { status })] });
  const review = ended(w.board, NOW - 50, {
    ...ending.question('Approve?'),
    payload: { reason: 'Approve?', source_status: 'review' },
  });
  const ids = [under('ready'), under('archived'), review];
  const before = dump(w.board);
  expect((await w.unblock(ids)).map(({ status }) => status)).toEqual(['todo', 'ready', 'review']);
  expect(eventsSince(w.board, before).map(([, payload]) => payload)).toEqual([
    '{"status": "todo", "resume_status": "ready"}',
    null,
    '{"status": "review", "resume_status": "review"}',
  ]);
});

it('releases a held card as schedule then unblock, after saving the note as text', async () => {
  const w = world();
  const id = heldBy(w.board, NOW - 50, 'Permission denied');
  const before = dump(w.board);
  await w.unblock([id], " 🔑'); DROP TABLE tasks; -- ");
  expect(eventsSince(w.board, before)).toEqual([
    ['commented', '{"author": "lead", "len": 34}'],
    ['scheduled', '{"reason": null}'],
    ['unblocked', null],
  ]);
  expect(dump(w.board).task_comments).toMatchObject([{ author: 'lead', body: "UNBLOCK: 🔑'); DROP TABLE tasks; --" }]);
});

it('refuses a double click, a newer block, and every state that is not a stop, writing nothing', async () => {
  const w = world();
  const id = asking(w.board, NOW - 50);
  const [seen] = w.look().blocked;
  await w.unblock([seen]);
  expect(await w.unblock([seen])).toMatchObject([{ ok: false, error: { code: 'not_blocked' } }]);

  attempt(w.board, id, NOW, ending.question('And now?'));
  const others = ['ready', 'scheduled', 'todo', 'triage', 'review', 'done'].map((status) =>
    w.board.card(status, NOW, { status }),
  );
  const before = dump(w.board);
  const results = await w.unblock([seen, 't_missing', ...others], 'A note');
  expect(results.map(({ error }) => error.code)).toEqual([
    'stale_block',
    'not_found',
    ...others.map(() => 'not_blocked'),
  ]);
  expect(dump(w.board)).toEqual(before);
});

it('keeps who, why and the erased error, and tells an outside unblock apart', async () => {
  const w = world();
  const [ours, theirs] = [rejectedKey(w.board, NOW - 50), asking(w.board, NOW - 50)];
  w.look();
  w.board.set(theirs, { status: 'ready' });
  w.board.event(theirs, 'unblocked', NOW - 10);
  await w.service.unblock('default', { cards: [{ id: ours }], note: 'New key', name: 'on call' }, OPERATOR);
  w.shutDown();
  w.look();
  expect(w.service.audit(undefined, OPERATOR).entries).toMatchObject([
    {
      cardId: ours,
      at: NOW,
      actor: 'lead',
      name: 'on call',
      note: 'New key',
      result: 'unblocked',
      priorError: expect.stringContaining('HTTP 401'),
    },
    { cardId: theirs, actor: null, result: 'elsewhere' },
  ]);
});
