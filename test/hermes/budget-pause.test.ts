import { sumOf, unique } from '@/lib/util/collections';
import { site } from '@/test/support/world';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { budgetOf, latch, sessionsIn, until } from './gated';
import { realGateway } from './gateway';
import { realHermes } from './hermes';
import { delegate, finishCard, modelServer, quickStep } from './model-server';

const LIMIT = 20;
/** Over two ticks, and many looks of the gate's. */
const SOME_TICKS_MS = 2500;

it('a budget stops real workers and subagents within a call, outlasts Lapsewatch, and loses nothing', async () => {
  const s = site({ hasBoard: false });
  s.settings(budgetOf(LIMIT));
  const booked = () => sumOf(sessionsIn(s), ({ steps }) => steps);
  const finishing = new Set();
  const steps = [];
  let start = latch();
  let delegator;
  const model = await modelServer(
    async (id, _, agent) => {
      if (finishing.has(id) && agent !== id) return null;
      steps.push({ agent, booked: booked() });
      if (finishing.has(id)) return finishCard();
      if (!delegator) return delegate((delegator = id), 2);
      await start.opened;
      return quickStep();
    },
    { delayMs: 0 },
  );
  const hermes = await realGateway(s, model.url, { kanban: { max_in_progress: 3, dispatch_interval_seconds: 1 } });
  await s.runAsync('plugin', 'install');
  let server = await s.serve();
  const cards = await (await realHermes(s)).create(null, Array(8).fill({}));
  const inStatus = (status) => cards.filter((id) => hermes.row(id).status === status);
  const pauses = async () => (await server.get('/api/pauses')).pauses;

  /** Lets the agents race for the limit, once they have all come to the model. */
  async function breach(agents, parked) {
    const running = () => inStatus('running');
    const areAtModel = (names) => names.every((name) => steps.some(({ agent }) => agent === name));
    await until(() => running().length === 3 && areAtModel([...running(), ...agents()])).toBe(true);
    const [from, runs] = [steps.length, running()];
    start.open();
    await until(pauses).toMatchObject([
      { scope: 'home', guardrail: 'budget', effect: { waiting: 3, finishing: 0, ungated: 0, parked } },
    ]);
    const { limit } = (await pauses())[0].limit;
    const late = steps.slice(from).flatMap(({ agent, booked }) => (booked >= limit ? agent : []));
    expect(late, 'no agent calls twice after the breach').toEqual(unique(late));
    expect(steps.length).toBeGreaterThanOrEqual(limit);
    expect(steps.length).toBeLessThan(limit + runs.length + agents().length);
    await until(booked).toBe(steps.length);
    return runs;
  }

  async function expectStillness(parked) {
    const calls = model.calls.length;
    await sleep(SOME_TICKS_MS);
    expect([model.calls.length, inStatus('running').length]).toEqual([calls, 3]);
    expect(inStatus('scheduled').map(hermes.outcomesOf)).toEqual(Array(parked).fill([]));
  }

  const first = await breach(() => [0, 1].map((index) => `subagent ${index} of ${delegator}`), 5);
  expect((await pauses())[0].limit.limit).toBe(LIMIT);
  await expectStillness(5);
  expect(sessionsIn(s)).toHaveLength(5);

  start = latch();
  first.forEach((id) => finishing.add(id));
  expect((await server.post(`/api/pauses/${(await pauses())[0].id}/resume`, { more: LIMIT })).status).toBe(200);
  await until(() => inStatus('done')).toEqual(first);

  await breach(() => [], 2);
  const before = await pauses();
  expect(before[0].limit.limit).toBeGreaterThanOrEqual(2 * LIMIT);
  await server.stop('SIGKILL');
  await expectStillness(2);
  server = await s.serve();
  await until(pauses).toMatchObject([{ id: before[0].id, effect: before[0].effect }]);
  await expectStillness(2);
  await server.stop('SIGKILL');

  cards.forEach((id) => finishing.add(id));
  expect((await s.runAsync('resume', '--more', '100')).stdout).toContain('All work is no longer paused by the budget.');
  await until(() => inStatus('done')).toEqual(cards);
  expect(cards.map((id) => [hermes.outcomesOf(id), hermes.row(id).consecutive_failures])).toEqual(
    Array(8).fill([['completed'], 0]),
  );
  expect(sessionsIn(s), 'one for each card and each subagent').toHaveLength(10);
});
