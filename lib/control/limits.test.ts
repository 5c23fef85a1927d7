import { ending } from '@/lib/demo/sim-endings';
import { pausing } from '@/test/support/pausing';
import { NOW } from '@/test/support/world';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const DOLLAR = 250_000;
const budget = (limit) => ({ budgets: [{ board: null, unit: 'usd', limit }] });

it.each([
  ['run_usd', { runUsd: 5 }],
  ['card_usd', { cardUsd: 5 }],
])('%s pauses each of many runs past it, and again past the amount that a resume names', async (guardrail, limits) => {
  const { w, waits, worker, settle, resume, pauses } = pausing({ ...limits, pauses: [guardrail] });
  const [within, ...over] = [5, ...Array(12).fill(6)].map((usd) => worker({ usd }));
  const { conditions } = await settle();
  expect([waits(within), over.every(waits)]).toEqual([false, true]);
  expect(conditions.map(({ kind }) => kind)).toEqual(Array(12).fill('paused'));

  const [run] = over;
  const { detail } = await resume(pauses().find(({ cardId }) => cardId === run.id).id, { more: 2 });
  expect(detail).toMatch('new limit is $8.00');
  run.state.spend(run.session, 2 * DOLLAR);
  await settle();
  expect([waits(run), w.look().running.find(({ id }) => id === run.id).concern]).toEqual([false, null]);
  run.state.spend(run.session, 1000);
  await settle();
  expect(waits(run)).toBe(true);
});

it('wave_usd pauses the whole job, and no other card', async () => {
  const { w, waits, worker, settle, statusesOf } = pausing({ waveUsd: 5, pauses: ['wave_usd'] });
  const [first, second, apart] = [3, 3, 30].map((usd) => worker({ usd }));
  const third = w.board.card('Not begun', NOW);
  w.board.card('The join', NOW, { parents: [first.id, second.id, third] });
  await settle();
  expect([[first, second, apart].map(waits), statusesOf(third)]).toEqual([[true, true, false], ['scheduled']]);
});

it('a budget pauses the home as one incident, holds a run with no gate, and ends when it is raised or its month turns', async () => {
  const { w, waits, worker, settle, statusesOf, pauses } = pausing({ pauses: ['budget'] }, budget(10));
  const [gated, ungated, ready] = [
    worker({ usd: 5 }),
    worker({ usd: 4.99, hasGate: false }),
    w.board.card('Ready', NOW),
  ];
  expect((await settle()).pauses).toEqual([]);
  gated.state.spend(gated.session, DOLLAR / 100);
  expect((await settle()).conditions).toMatchObject([{ kind: 'paused', severity: 'act' }]);
  expect([waits(gated), statusesOf(gated, ungated, ready)]).toEqual([true, ['running', 'scheduled', 'scheduled']]);

  w.policy = { ...w.policy, ...budget(11) };
  await settle();
  expect([waits(gated), statusesOf(ungated, ready), pauses()]).toEqual([false, ['ready', 'ready'], []]);
  gated.state.spend(gated.session, DOLLAR);
  const { until } = (await settle()).pauses[0];
  w.board.end(gated.id, NOW, ending.completed());
  w.now = until;
  await settle();
  expect([new Date(until * 1000).toISOString(), pauses(), statusesOf(ready)]).toEqual([
    '2027-02-01T00:00:00.000Z',
    [],
    ['ready'],
  ]);
});

it('a loop is paused at its warning, and once resumed is guarded afresh', async () => {
  const { w, waits, worker, settle, resume, pauses } = pausing({ pauses: ['loop'] });
  const [loop, healthy] = [worker({ isLooping: true }), worker()];
  await settle();
  expect([waits(loop), waits(healthy)]).toEqual([true, false]);
  w.now += 10;
  await resume(pauses()[0].id);
  waits(loop);
  await settle();
  expect(waits(loop)).toBe(false);
  for (let lap = 0; lap < 12; lap += 1) loop.state.call(loop.session, w.now, 'terminal', { command: 'make test' });
  await settle();
  expect(waits(loop)).toBe(true);

  w.board.end(loop.id, w.now, ending.exit(1));
  await settle();
  expect([pauses(), w.board.row(loop.id).status]).toEqual([[], 'ready']);
});

it.each([
  [{ runUsd: 100, pauses: ['run_usd'] }, {}, 1, 19],
  [{ runUsd: 100, holds: ['run_usd'] }, {}, 96, 0],
  [{ pauses: ['budget'] }, budget(100), 20, 8],
  [{ runUsd: 100 }, {}, 96, undefined],
])(
  'under %j, a worker may make only the uncounted calls that cannot pass a limit',
  async (guardrails, policy, usd, freeCalls) => {
    const { w, worker, settle } = pausing(guardrails, policy);
    worker({ usd });
    await settle();
    const read = () => JSON.parse(readFileSync(join(w.home.root, 'lapsewatch', 'gate.json'), 'utf8')).count.freeCalls;
    if (freeCalls === undefined) expect(read).toThrow('ENOENT');
    else expect(read()).toBe(freeCalls);
  },
);

it('acts on spend that the loop has measured and no snapshot shows yet, before it tells the gate of a count', async () => {
  const { w, waits, worker, settle } = pausing({ runUsd: 5, pauses: ['run_usd'] });
  const run = worker({ usd: 4 });
  await settle();
  w.pass(3).monitor.board('default').refresh();
  run.state.spend(run.session, 2 * DOLLAR);
  expect(w.pass(2).monitor.boards[0].state.snapshot.running).toMatchObject([{ spend: { usd: 4 } }]);
  await w.control.turn();
  expect(waits(run)).toBe(true);
});
