import { ending } from '@/lib/demo/sim-endings';
import { pausing } from '@/test/support/pausing';
import { runningProcess } from '@/test/support/processes';
import { heldBy, running } from '@/test/support/stories';
import { DAY, dump, NOW, OPERATOR, VIEWER } from '@/test/support/world';
import { randomLcg } from 'd3-random';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

it('shuts the gate, parks what would start, says when spending has stopped, and undoes exactly that', async () => {
  const { w, waits, worker, settle, pause, resume, statusesOf, pauses } = pausing();
  const run = worker();
  const [ready, held, guarded] = [
    w.board.card('Ready', NOW),
    w.board.card('Held', NOW),
    heldBy(w.board, NOW, 'HTTP 403'),
  ];
  w.look();
  await w.service.act('default', held, { action: 'hold' }, OPERATOR);
  const id = await pause({ scope: 'home', note: 'Invoice', name: 'on call' });
  expect(pauses()).toMatchObject([
    { id, scope: 'home', by: 'on call', reason: 'Invoice', effect: { finishing: 1, waiting: 0, parked: 1 } },
  ]);

  expect(waits(run)).toBe(true);
  const late = w.board.card('Made meanwhile', NOW);
  const snapshot = await settle();
  expect(snapshot.running).toMatchObject([{ progress: { state: 'paused' }, concern: null }]);
  expect(snapshot.pauses[0].effect).toEqual({ waiting: 1, finishing: 0, ungated: 0, parked: 2 });
  expect(snapshot.waiting.find((card) => card.id === ready)).toMatchObject({
    reason: 'paused',
    sentence: expect.stringMatching('on call'),
  });
  await expect(w.service.act('default', ready, { action: 'release' }, OPERATOR)).rejects.toThrow(
    'A pause has parked it',
  );

  expect(await resume(id)).toMatchObject({ result: 'done' });
  expect([waits(run), pauses(), ...statusesOf(run, ready, late, held)]).toEqual([
    false,
    [],
    'running',
    'ready',
    'ready',
    'scheduled',
  ]);
  expect(w.board.row(guarded).last_failure_error).toBe('HTTP 403');
  w.look();
  expect(w.service.audit('default', OPERATOR).entries.map(({ action, result }) => `${action} ${result}`)).toEqual([
    'resume done',
    'release refused',
    'pause done',
    'hold done',
  ]);
  await expect(resume(id)).rejects.toMatchObject({ status: 404 });
});

it('overlapping pauses compose: a card waits exactly while one covers it, through restarts', async () => {
  const { w, waits, worker, settle, pause, resume, statusesOf } = pausing();
  const cards = ['coder', 'writer'].flatMap((assignee) => [
    worker({ assignee }).id,
    w.board.card('Ready', NOW, { assignee }),
  ]);
  const child = w.board.card('In a wave', NOW, { parents: [cards[0]] });
  const scopes = [
    [{ scope: 'home' }, [0, 1, 2, 3]],
    [{ scope: 'board', board: 'default' }, [0, 1, 2, 3]],
    [{ scope: 'profile', profile: 'writer' }, [2, 3]],
    [{ scope: 'wave', cardId: child }, [0]],
    [{ scope: 'card', cardId: cards[1] }, [1]],
  ];
  const [random, open] = [randomLcg(25), new Map()];
  for (let step = 0; step < 24; step += 1) {
    const scope = scopes[Math.floor(random() * scopes.length)];
    if (open.has(scope)) await resume(open.get(scope)).then(() => open.delete(scope));
    else open.set(scope, await pause(scope[0]));
    if (step % 8 === 7) await (w.shutDown(), settle());
    const isPaused = (id, index) => (index % 2 ? statusesOf(id)[0] === 'scheduled' : waits({ id }));
    expect(cards.map(isPaused)).toEqual(
      cards.map((_, index) => [...open.keys()].some(([, covered]) => covered.includes(index))),
    );
  }
});

it('a person who holds a parked card keeps it held after the resume', async () => {
  const { w, pause, resume, statusesOf } = pausing();
  const card = w.board.card('Ready', NOW);
  const id = await pause({ scope: 'home' });
  await w.service.act('default', card, { action: 'hold' }, OPERATOR);
  await resume(id);
  expect([statusesOf(card), w.look().waiting[0].hold.by]).toEqual([['scheduled'], 'lead']);
});

it('ends at its time, and without one needs a person after a day', async () => {
  const { w, settle, pause, pauses, statusesOf } = pausing();
  const [timed, open] = [w.board.card('Timed', NOW), w.board.card('Open', NOW)];
  await pause({ scope: 'card', cardId: timed, until: NOW + 100 });
  await pause({ scope: 'card', cardId: open });
  w.pass(99);
  expect([(await settle()).verdict, statusesOf(timed)]).toEqual(['ok', ['scheduled']]);
  w.now += 1;
  await settle();
  expect([statusesOf(timed, open), pauses().length]).toEqual([['ready', 'scheduled'], 1]);
  w.board.set(timed, { status: 'done' });
  w.pass(DAY - 101);
  expect(w.look().verdict).toBe('ok');
  w.now += 1;
  expect(w.look().conditions).toMatchObject([{ kind: 'paused', severity: 'act' }]);
});

it.each([
  [99, 'scheduled', 1],
  [100, 'ready', 0],
])('a start %i s into a pause of 100 s, with no server meanwhile, leaves its card %s', async (down, status, left) => {
  const { w, waits, worker, settle, pause, pauses, statusesOf } = pausing();
  const [run, card] = [worker(), w.board.card('Ready', NOW)];
  await pause({ scope: 'home', until: NOW + 100 });
  w.shutDown();
  w.now += down;
  expect([waits(run), statusesOf(card)]).toEqual([left > 0, ['scheduled']]);
  await settle();
  expect([statusesOf(card), pauses().length]).toEqual([[status], left]);
});

it.each([
  [false, 'running'],
  [true, 'scheduled'],
])(
  'a run with no gate, where stopping is %s, is %s, and its card goes on after the resume',
  async (stopsUngated, status) => {
    const { w, worker, settle, pause, resume, statusesOf } = pausing();
    const run = worker({ hasGate: false });
    w.look();
    const { id, detail } = await w.service.pause({ scope: 'home', stopsUngated }, OPERATOR);
    expect(detail).toMatch(stopsUngated ? 'is being stopped' : 'has no gate and will finish');
    await settle();
    expect(statusesOf(run)).toEqual([status]);
    await resume(id);
    expect([statusesOf(run), w.board.row(run.id).consecutive_failures]).toEqual([
      [stopsUngated ? 'ready' : 'running'],
      0,
    ]);
    expect(await pause({ scope: 'home' })).toBe(await pause({ scope: 'home' }));
  },
);

it('holds a waiting run 150 s before its runtime cap, so that no failure is counted', async () => {
  const { w, waits, worker, settle, pause, statusesOf } = pausing();
  const runs = [751, 750].map((cap) => worker({ max_runtime_seconds: cap }));
  await pause({ scope: 'home' });
  runs.forEach(waits);
  await settle();
  expect(statusesOf(...runs)).toEqual(['running', 'scheduled']);
  expect(w.glance().waiting).toMatchObject([{ reason: 'paused' }]);
});

it('a pause that cannot be carried out is an incident, and a damaged gate file is written again', async () => {
  const { w, waits, worker, settle, pause } = pausing();
  const run = worker();
  const file = join(w.home.root, 'lapsewatch', 'gate.json');
  mkdirSync(file);
  await pause({ scope: 'home' });
  expect((await settle()).conditions).toMatchObject([{ kind: 'paused', text: 'All work is not wholly paused' }]);
  rmSync(file, { recursive: true });
  writeFileSync(file, '{"pauses": [');
  expect([(await settle()).verdict, waits(run)]).toEqual(['ok', true]);
});

it.each([
  [{ scope: 'profile', profile: 'codr' }, OPERATOR, {}, 400],
  [{ scope: 'board' }, OPERATOR, {}, 400],
  [{ scope: 'card', cardId: 't_none' }, OPERATOR, {}, 404],
  [{ scope: 'home', until: NOW }, OPERATOR, {}, 400],
  [{ scope: 'home' }, VIEWER, {}, 403],
  [{ scope: 'home' }, OPERATOR, { isReadOnly: true }, 403],
])('refuses %j, changing nothing', async (body, viewer, policy, status) => {
  const { w, settle, pauses } = pausing({}, policy);
  w.board.end(running(w.board, NOW), NOW, ending.exit(1));
  const before = dump(w.board);
  await settle();
  await expect(w.service.pause(body, viewer)).rejects.toMatchObject({ status });
  expect([pauses(), dump(w.board), w.service.audit('default', OPERATOR).entries[0].result]).toEqual([
    [],
    before,
    'refused',
  ]);
});

it.runIf(process.platform === 'linux')(
  'a worker that finished its card and waits at the gate is no stray, until it falls silent',
  async () => {
    const { w, waits, pause } = pausing();
    const run = await runningProcess(w.board, NOW);
    await pause({ scope: 'home' });
    w.now += 100;
    waits(run);
    w.now -= 100;
    w.board.end(run.id, NOW, ending.completed());
    expect(w.pass(279).look().conditions).toEqual([]);
    expect(w.pass(1).look().conditions).toMatchObject([{ kind: 'leftover_worker' }]);
  },
);
