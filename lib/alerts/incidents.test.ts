import { ending } from '@/lib/demo/sim-endings';
import { incidentsOf } from '@/lib/rules/verdict/incidents';
import { AlertState } from '@/lib/store/alert-state';
import { alerting } from '@/test/support/alerting';
import { asking, calling, ended, paidRun, rejectedKey, running } from '@/test/support/stories';
import { HOUR, MINUTE, NOW, OPERATOR } from '@/test/support/world';
import { expect, it } from 'vitest';

const atRisk = (w) => running(w.board, NOW, { age: 3000, silent: 2400 });
const hold = (w, id) =>
  w.service.act('default', id, { action: 'hold', runId: w.board.row(id).current_run_id }, OPERATOR);

it.each([
  [40, 20, ['runaway firing']],
  [20, 280, ['runaway firing']],
  [20, 320, []],
])('a loop that shows for %i s and is gone for %i s, four times, sends %j', async (shown, gone, messages) => {
  const { w, run, heard } = await alerting();
  const { id, state, session } = calling(w, NOW);
  const loop = (now) => (w.board.beat(id, now), state.call(session, now, 'terminal', { command: 'make test' }));
  const work = (now) => {
    w.board.beat(id, now);
    // One new call would be only a stray.
    for (const tool of ['read_file', 'search_files']) state.call(session, now, tool, { path: now }, `File ${now}`);
  };
  for (let spell = 0; spell < 4; spell += 1) {
    if (spell > 0) await run(gone, work, 20);
    for (let lap = 0; lap < 12; lap += 1) loop(w.now);
    await run(shown, loop, 20);
  }
  expect(heard()).toEqual(messages);
});

it('gives an incident’s messages its card and one id, and its return another id', async () => {
  const { w, hook, run } = await alerting();
  const id = asking(w.board, NOW);
  await run(90);
  w.board.set(id, { status: 'done' });
  w.look();
  w.shutDown();
  await run(90);
  asking(w.board, w.now);
  await run(90);
  const [opened, closed, again] = hook.alerts();
  expect(opened).toMatchObject({ cardId: id, incidentId: expect.any(String) });
  expect(closed).toMatchObject({
    cardId: id,
    incidentId: opened.incidentId,
    text: expect.stringMatching(/^No card waits.*lasted 1m/),
  });
  expect([again.incident === opened.incident, again.incidentId === opened.incidentId]).toEqual([true, false]);
});

it.each([
  [true, [{ kind: 'problem', text: expect.stringContaining('cycle of links') }]],
  [false, []],
])('alerts on a fault of the board: %s', async (isCycle, alerts) => {
  const { w, hook, run } = await alerting();
  const [a, b] = [1, 2].map(() => w.board.card('Linked', NOW, { status: 'todo' }));
  w.board.run('INSERT INTO task_links VALUES (?, ?)', a, b);
  if (isCycle) w.board.run('INSERT INTO task_links VALUES (?, ?)', b, a);
  await run(90);
  expect(hook.alerts()).toMatchObject(alerts);
});

it('sends a spent budget and a loop first and as urgent, and a half-spent budget as news', async () => {
  const priorities = async (limit, isLooping) => {
    const policy = { budgets: [{ board: null, unit: 'usd', limit }] };
    const { w, hook, run } = await alerting({ policy, answers: 'ntfy', channels: [{ type: 'ntfy' }] });
    w.board.set(paidRun(w, NOW - HOUR, ending.completed(), 250_000).id, { status: 'done' });
    rejectedKey(w.board, NOW);
    calling(w, NOW, { isLooping });
    const kinds = w.look().conditions.map(({ kind }) => kind);
    await run(90);
    return [kinds, hook.requests.map(({ url }) => /priority=(\w+)/.exec(url)[1])];
  };
  expect(await priorities(2, true)).toEqual([
    ['looping', 'budget', 'credentials'],
    ['urgent', 'urgent', 'high'],
  ]);
  expect(await priorities(4, false)).toEqual([
    ['credentials', 'budget'],
    ['default', 'high'],
  ]);
});

it('says how each run of a group ended', async () => {
  const { w, hook, run } = await alerting({ channels: [{ type: 'webhook', group: true, kinds: ['at_risk'] }] });
  const ids = [1, 2, 3, 4].map(() => atRisk(w));
  await run(90);
  ids.forEach((id, index) => w.board.end(id, w.now, index < 3 ? ending.wedged : ending.completed()));
  w.look();
  await run(10);
  expect(hook.alerts().map(({ title }) => title.split(', ').sort())).toEqual([
    ['4 runs are about to be lost'],
    ['1 run finished', '3 runs were lost'],
  ]);
});

it('closes a warning with who stopped the run, and counts the held card in the digest', async () => {
  const { w, hook, run, heard } = await alerting({ digestAt: 8 * 60 + 3 });
  const id = atRisk(w);
  await run(90);
  await hold(w, id);
  await run(2 * MINUTE);
  expect(heard()).toEqual(['at_risk firing', 'at_risk resolved', 'digest event']);
  expect(hook.alerts().slice(1)).toMatchObject([
    { cardId: id, text: expect.stringContaining('Stopped by lead') },
    { text: expect.stringMatching(/, 1 waiting for you\.$/) },
  ]);
});

it('names the card that a guardrail held', async () => {
  const { w, hook, run } = await alerting({ policy: { guardrails: { profiles: new Map(), holds: ['loop'] } } });
  const { id } = calling(w, NOW, { isSure: true });
  w.look();
  await w.control.turn();
  await run(10);
  expect(hook.alerts()).toMatchObject([{ kind: 'guardrail', cardId: id }]);
});

it('keeps a warning open while a loop of the same run outranks it', async () => {
  const { w, run, heard } = await alerting();
  const id = atRisk(w);
  await run(90);
  const { state, session } = calling(w, w.now, { id, age: 3090 });
  await run(3 * MINUTE, (now) => state.call(session, now, 'terminal', { command: 'make test' }));
  expect(heard()).toEqual(['at_risk firing', 'runaway firing']);
});

it.each(['HTTP 402: Pay up', 'HTTP 403: Key limit exceeded'])(
  'keeps one alert through the retries of “%s”',
  async (error) => {
    const { w, run, heard } = await alerting();
    const id = ended(w.board, NOW, ending.exit(75));
    const refuse = () => w.board.log(id, `❌ API failed after 3 retries — ${error}\n[kanban-worker-exit] rc=75`);
    const beat = (now) => w.board.beat(id, now);
    for (const minutes of [2, 7, 2, 2]) {
      refuse();
      await run(5 * MINUTE, undefined, MINUTE);
      w.board.claim(id, w.now);
      await run(minutes * MINUTE, beat, 30);
      w.board.end(id, w.now, ending.exit(75));
    }
    expect(heard()).toEqual(['credentials firing']);
    w.board.claim(id, w.now);
    w.board.end(id, w.now, ending.completed());
    await run(2 * MINUTE);
    expect(heard()).toEqual(['credentials firing', 'credentials resolved']);
  },
);

it.each([
  ['tries a channel that was down at once for a new alert', [500], 2],
  ['leaves alone a channel that asked for time', [429, { 'Retry-After': '3600' }], 0],
])('%s', async (_, refusal, delivered) => {
  let answer = refusal;
  const { w, hook, run } = await alerting({ answers: () => answer });
  rejectedKey(w.board, NOW);
  await run(20 * MINUTE, undefined, 30);
  answer = [200];
  await run(30);
  expect(hook.requests.at(-1).status).toBe(refusal[0]);
  asking(w.board, w.now);
  await run(70);
  expect(hook.requests.filter(({ status }) => status === 200)).toHaveLength(delivered);
});

it('tells of runs that hang on the model together, and calls none over while it hangs', async () => {
  const { w, hook, run, heard } = await alerting();
  const hang = () => {
    const id = running(w.board, w.now, { age: HOUR });
    return calling(w, w.now - 40 * MINUTE, { id, age: 19 * MINUTE, isLooping: false }).id;
  };
  const ids = [hang()];
  await run(90);
  ids.push(hang(), hang());
  await run(3 * MINUTE, (now) => ids.forEach((id) => w.board.beat(id, now)));
  expect(w.glance().conditions).toMatchObject([{ severity: 'act', cards: { total: 3 } }]);
  expect(heard()).toEqual(['stuck firing', 'stuck firing']);
  expect(hook.alerts()[1].title).toContain('3 runs are still waiting on the model');
  ids.forEach((id) => w.board.end(id, w.now, ending.completed()));
  await run(2 * MINUTE);
  expect(heard().slice(2)).toEqual(['stuck resolved', 'stuck resolved']);
});

it('tells of a stall on two boards once, as pages do', async () => {
  const { w, run, heard } = await alerting();
  for (const board of [w.board, w.home.board('second')]) board.card('Stranded', NOW - HOUR);
  await run(3 * MINUTE);
  expect(incidentsOf([w.glance(), w.glance('second')])).toMatchObject([{ kind: 'stalled' }]);
  expect(heard()).toEqual(['stalled firing']);
});

it('repeats no alert that an earlier release left open, and closes each under its old name', async () => {
  const { w, hook, run, heard } = await alerting();
  const second = w.home.board('second');
  const stranded = second.card('Stranded', NOW - HOUR);
  const [key, { id }] = [rejectedKey(w.board, NOW - HOUR), calling(w, NOW, { age: HOUR })];
  const stored = [
    ['second:stalled', 'stalled', 'second'],
    ['credentials:coder', 'credentials', 'default'],
    [`default:looping:${id}:${w.board.row(id).current_run_id}`, 'runaway', 'default'],
  ];
  const { store, home } = w.monitor;
  const open = { recovered: 'Over', path: '/', since: NOW - 600, isAnnounced: true, goneSince: null };
  store.write(() => {
    for (const [name, kind, board] of stored)
      new AlertState(store, home.kanbanRoot).saveIncident(name, { ...open, kind, boards: [board] });
  });
  await run(2 * MINUTE);
  expect(heard()).toEqual([]);
  second.set(stranded, { status: 'done' });
  w.board.set(key, { status: 'done' });
  w.board.end(id, w.now, ending.completed());
  w.look();
  await run(2 * MINUTE);
  expect(
    hook
      .alerts()
      .map(({ incident, state }) => `${incident} ${state}`)
      .sort(),
  ).toEqual(stored.map(([name]) => `${name} resolved`).sort());
});
