import { simulatedHands } from '@/lib/demo/hands';
import { ending } from '@/lib/demo/sim-endings';
import { ownPidSpace } from '@/lib/hermes/host/processes';
import { endWorker, proveWorker } from '@/lib/hermes/write/worker';
import { endAbandonedCommands } from '@/lib/hermes/write/hands';
import { runningProcess, workerProcess } from '@/test/support/processes';
import { asking, attempt, calling, ended, rejectedKey, running } from '@/test/support/stories';
import { dump, NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

/** Real processes and signals, with the simulator in place of the hermes command. */
function steered(options = {}, override = () => ({})) {
  const hands = (w) => {
    const own = {
      ...simulatedHands([w.board], () => w.now),
      prove: ({ file }, claim) => proveWorker(claim, file),
      end: endWorker,
    };
    return { ...own, ...override(w, own) };
  };
  const w = world({ ...options, hands });
  const act = (id, body, viewer = OPERATOR) => (w.look(), w.service.act('default', id, body, viewer));
  return { w, act, audit: () => w.service.audit('default', OPERATOR).entries };
}

describe.runIf(process.platform === 'linux')('stopping a run', () => {
  it('a hold parks the card, ends even a stubborn worker and counts no failure; a release frees it', async () => {
    const { w, act, audit } = steered();
    const { id, runId, worker } = await runningProcess(w.board, NOW, { isStubborn: true });
    expect(await act(id, { action: 'hold', runId, note: 'Wrong branch', name: 'on call' })).toMatchObject({
      result: 'done',
    });
    expect([worker.isAlive(), w.board.row(id)]).toMatchObject([
      false,
      { status: 'scheduled', consecutive_failures: 0 },
    ]);
    expect(w.look()).toMatchObject({ verdict: 'ok', waiting: [{ id, hold: { by: 'on call' } }] });

    await act(id, { action: 'release' });
    expect(w.board.row(id).status).toBe('ready');
    expect(audit()).toMatchObject([
      { action: 'release', result: 'done' },
      { action: 'hold', result: 'done', actor: 'lead', note: 'Wrong branch' },
    ]);
  });

  it('a retry on another profile and model frees the card only after the worker has gone', async () => {
    const seen = [];
    const { w, act } = steered({}, (own) => ({
      end: (worker) => endWorker(worker).finally(() => seen.push(own.board.row(id).status)),
    }));
    const { id, runId, worker } = await runningProcess(w.board, NOW);
    await act(id, { action: 'reassign', runId, profile: 'writer', model: 'small', note: 'Skip the cache' });
    expect([seen, worker.isAlive(), w.board.row(id)]).toMatchObject([
      ['scheduled'],
      false,
      { status: 'ready', assignee: 'writer', model_override: 'small' },
    ]);
    expect(w.board.all('SELECT body FROM task_comments')).toEqual([{ body: 'Skip the cache' }]);
  });

  it('the card stays held when its worker will not end', async () => {
    const { w, act, audit } = steered({}, () => ({ end: async () => false }));
    const { id } = await runningProcess(w.board, NOW);
    await expect(act(id, { action: 'retry' })).rejects.toThrow('has not ended');
    await expect(act(id, { action: 'release' })).rejects.toThrow('has not ended');
    expect([w.board.row(id).status, audit().map(({ result }) => result)]).toEqual([
      'scheduled',
      ['pending', 'overtaken'],
    ]);
    expect(w.look().conditions).toMatchObject([{ kind: 'unfinished_action' }]);
  });

  it('a release ends the worker that a schedule made in Hermes left running', async () => {
    const { w, act } = steered();
    const { id, worker } = await runningProcess(w.board, NOW);
    w.board.end(id, NOW, ending.scheduled);
    await act(id, { action: 'release' });
    expect([worker.isAlive(), w.board.row(id).status]).toEqual([false, 'ready']);
  });

  it.each([
    ['a run that is not current', {}, { runId: 99 }, 409, 'already ended'],
    [
      'another host',
      { claimer: { host: 'elsewhere' } },
      {},
      409,
      'another host.*hermes kanban --board=default schedule',
    ],
    ['a pid that is some other process', { worksOn: 't_other' }, {}, 409, 'cannot be shown'],
    ['the worker of another run', { env: { HERMES_KANBAN_RUN_ID: '99' } }, {}, 409, 'cannot be shown'],
    ['a copy of the board', { env: { HERMES_KANBAN_DB: process.execPath } }, {}, 409, 'another copy'],
    ['another container', { fingerprint: (own) => `x${own}` }, {}, 409, 'another container'],
    ['no hermes command', { hands: { hasHermes: () => false } }, {}, 409, 'No hermes command'],
    [
      'a hermes that refuses and exits 0',
      { hands: { scheduleRun: async () => 'cannot schedule' } },
      {},
      502,
      'goes on.*cannot schedule',
    ],
    ['a profile that does not exist', {}, { action: 'reassign', profile: 'codr' }, 400, 'not a Hermes profile'],
    ['a viewer', { viewer: VIEWER }, {}, 403, 'operator'],
    ['--read-only', { policy: { isReadOnly: true } }, {}, 403, 'read-only'],
  ])('with %s, nothing changes and the attempt is audited', async (_, scene, body, status, message) => {
    const { w, act, audit } = steered({ policy: scene.policy }, () => scene.hands);
    const { id, worker } = await runningProcess(w.board, NOW, scene);
    if (scene.fingerprint) w.board.set(id, { worker_started_at: scene.fingerprint(worker.fingerprint) });
    const before = dump(w.board);
    await expect(act(id, { action: 'hold', ...body }, scene.viewer)).rejects.toMatchObject({
      status,
      message: expect.stringMatching(message),
    });
    expect([worker.isAlive(), dump(w.board)]).toEqual([true, before]);
    expect(audit()).toMatchObject([{ cardId: id, result: status === 502 ? 'pending' : 'refused' }]);
  });

  it('signals nothing when the run ends while hermes is starting', async () => {
    const { w, act } = steered({}, (own, hands) => ({
      scheduleRun: (...given) => (
        own.board.end(id, NOW, ending.exit(1)),
        own.board.claim(id, NOW),
        hands.scheduleRun(...given)
      ),
    }));
    const { id, runId, worker } = await runningProcess(w.board, NOW);
    await expect(act(id, { action: 'retry', runId })).rejects.toMatchObject({ status: 409 });
    expect([worker.isAlive(), w.board.row(id).status]).toEqual([true, 'running']);
  });

  it('spares a process that has taken a dead worker’s pid', async () => {
    const { w, act } = steered();
    const { id, worker } = await runningProcess(w.board, NOW, { claimer: { fingerprint: `${ownPidSpace()}|1` } });
    await act(id, { action: 'hold' });
    expect([worker.isAlive(), w.board.row(id).status]).toEqual([true, 'scheduled']);
  });
});

it('follows a nudge until the model has it, and offers a retry where the release cannot deliver one', async () => {
  const { w, act, audit } = steered();
  const { id, state, session } = calling(w, NOW);
  expect(await act(id, { action: 'nudge', note: 'Read the error' })).toMatchObject({ result: 'pending' });
  expect(w.board.all('SELECT author, body FROM task_comments')).toEqual([
    { author: 'lead via Lapsewatch', body: 'Read the error' },
  ]);
  state.steer(session, NOW + 1);
  w.look();
  await w.control.turn();
  expect(audit()).toMatchObject([{ action: 'nudge', result: 'done' }]);

  const old = steered({ release: '0.18' });
  await expect(old.act(running(old.w.board, NOW), { action: 'nudge', note: 'Hello' })).rejects.toThrow(
    'Retry with a note',
  );
});

it('a reassignment frees a held review card and a card that a key stopped, but never a question', async () => {
  const { w, act } = steered();
  const review = attempt(w.board, ended(w.board, NOW - 500, ending.exit(75)), NOW - 50, ending.review);
  const [keyed, asked] = [rejectedKey(w.board, NOW - 50), asking(w.board, NOW - 50)];
  await act(review, { action: 'reassign', profile: 'coder' });
  for (const id of [keyed, asked]) await act(id, { action: 'reassign', profile: 'writer' });
  expect([review, keyed, asked].map((id) => w.board.row(id))).toMatchObject([
    { status: 'review', assignee: 'coder' },
    { status: 'ready', assignee: 'writer' },
    { status: 'blocked' },
  ]);
  expect(w.look().blocked).toMatchObject([{ id: asked }]);
});

it('a stopped review comes back as a review, and says why it does not start', async () => {
  const w = world({ kanban: { review_dispatch: false } });
  const id = running(w.board, NOW, { assignee: 'reviewer' });
  w.board.run(`UPDATE task_events SET payload = json_set(payload, '$.source_status', 'review') WHERE kind = 'claimed'`);
  w.look();
  const { detail } = await w.service.act('default', id, { action: 'retry' }, OPERATOR);
  expect([w.board.row(id).status, detail]).toEqual(['review', expect.stringContaining(w.look().waiting[0].sentence)]);
  expect(detail).toMatch('review_dispatch is off');
});

it('of two people who saw the same card, the second is told who did what', async () => {
  const { w, act, audit } = steered();
  const id = w.board.card('Idle', NOW);
  const seen = { status: 'ready', profile: 'coder' };
  const [first, second] = await Promise.allSettled(
    ['writer', 'reviewer'].map((profile) => act(id, { action: 'reassign', profile, seen, name: `for ${profile}` })),
  );
  expect([first.status, second.reason.message]).toEqual(['fulfilled', expect.stringMatching('for writer.*reassign')]);
  await expect(act(id, { action: 'reassign', profile: 'reviewer', seen })).rejects.toThrow(
    /for writer \(lead\) reassigned it.*with writer/,
  );
  await expect(act(id, { action: 'reassign', profile: 'writer' })).rejects.toMatchObject({ code: 'no_change' });
  expect(audit().map(({ result }) => result)).toEqual(['refused', 'refused', 'refused', 'done']);
  const found = w.service.audit('default', VIEWER, { q: 'reassigned from coder' }).entries;
  expect(found).toContainEqual(
    expect.objectContaining({ priorReason: 'From coder on its own model to writer on its own model.' }),
  );
});

it('a hold keeps the run’s steps and its reason, and an unblock made in Hermes after a release is still audited', async () => {
  const w = world();
  const { id } = calling(w, NOW, { usd: 2 });
  const act = (action) => (w.look(), w.service.act('default', id, { action }, OPERATOR));
  await act('hold');
  expect((await w.service.activity('default', id, OPERATOR)).steps).toMatchObject([{ repeats: 12 }]);
  await act('release');
  w.board.event(id, 'unblocked', NOW + 60);
  w.look();
  expect(w.service.audit('default', OPERATOR).entries).toMatchObject([
    { result: 'elsewhere' },
    { action: 'release' },
    { action: 'hold', priorReason: expect.stringMatching(/looping.*\$2\.00/) },
  ]);
});

it('a release waits for a worker that cannot be reached, for as long as its session grows', async () => {
  const { w, act } = steered();
  const { id, state, session } = calling(w, NOW - 100, { claimer: { host: 'elsewhere', pid: 4321 } });
  w.board.end(id, NOW - 100, ending.scheduled);
  state.call(session, NOW - 5, 'patch', {});
  await expect(act(id, { action: 'release' })).rejects.toThrow(/may still be going.*kill 4321/);
  w.now += 655;
  expect(await act(id, { action: 'release' })).toMatchObject({ result: 'done' });
});

describe('an action that hermes has delayed', () => {
  function delayed(verb) {
    const state = { isBroken: true };
    const made = steered({}, (_, real) => ({
      [verb]: async (...given) => (state.isBroken ? 'boom' : real[verb](...given)),
    }));
    return { ...made, state, turn: () => (made.w.look(), made.w.control.turn()) };
  }

  it('a hold whose run ends meanwhile leaves a newer run alone as an incident, and then parks the card', async () => {
    const { w, act, turn, audit } = delayed('scheduleRun');
    const { id, worker } = await runningProcess(w.board, NOW);
    await expect(act(id, { action: 'hold', note: 'Wait for me' })).rejects.toMatchObject({ status: 502 });
    w.board.end(id, NOW, ending.claimExpired);
    w.board.claim(id, NOW);
    await turn();
    expect([worker.isAlive(), w.board.row(id).status, w.look().headline]).toEqual([
      false,
      'running',
      expect.stringMatching('new run'),
    ]);
    w.board.end(id, NOW, ending.exit(1));
    await turn();
    expect([w.board.row(id).status, audit()[0]]).toMatchObject(['scheduled', { result: 'done', priorError: null }]);
  });

  it.each([
    [{ action: 'reassign', profile: 'reviewer' }, 'reviewer'],
    [{ action: 'release' }, 'coder'],
  ])('%j in place of a stuck reassignment frees the card, with the first note', async (body, assignee) => {
    const { w, act, state } = delayed('assign');
    const { id } = await runningProcess(w.board, NOW - 5);
    calling(w, NOW - 5, { id, isLooping: false });
    await expect(act(id, { action: 'reassign', profile: 'writer', note: 'Skip the cache' })).rejects.toMatchObject({
      status: 502,
    });
    state.isBroken = false;
    await act(id, body);
    expect([w.board.row(id), w.board.all('SELECT body FROM task_comments')]).toMatchObject([
      { status: 'ready', assignee },
      [{ body: 'Skip the cache' }],
    ]);
  });

  it.runIf(process.platform === 'linux')(
    'a hermes that a dead server left behind is ended, and a live server’s is not',
    async () => {
      const { w } = steered();
      const dead = await workerProcess('');
      await dead.kill();
      const left = (caller, file) =>
        workerProcess('', { env: { LAPSEWATCH_CALLER: String(caller), HERMES_KANBAN_DB: file } });
      const commands = await Promise.all([
        left(dead.pid, w.board.file),
        left(process.pid, w.board.file),
        left(dead.pid, '/other/kanban.db'),
      ]);
      endAbandonedCommands(w.monitor.home);
      await expect.poll(() => commands.map((command) => command.isAlive())).toEqual([false, true, true]);
    },
  );
});
