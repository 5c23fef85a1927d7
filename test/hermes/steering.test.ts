import { site } from '@/test/support/world';
import { expect, it } from 'vitest';
import { realGateway, workersOf } from './gateway';
import { modelServer } from './model-server';

const KEY = 'sk-live-0123456789abcdefghij';
const SLOWLY = { timeout: 150_000, interval: 500 };

it('names a real worker’s loop, stops and restarts it safely, and lets a guardrail do the same', async () => {
  const s = site({ hasBoard: false });
  s.settings({ thresholds: { sure_loop_repeats: 10 }, guardrails: { profiles: { writer: { hold: ['loop'] } } } });
  const loopers = new Set();
  const model = await modelServer((id, count) =>
    loopers.has(id) ? `echo deploy --token ${KEY}` : `echo step ${count}`,
  );
  const hermes = await realGateway(s, model.url);
  const { get, post, url, output } = await s.serve();
  const running = async (id) => (await get('/api/boards/default')).running.find((card) => card.id === id);
  const act = (id, body) => post(`/api/boards/default/cards/${id}/actions`, body);

  const id = await hermes.create('Deploy the site', 'coder');
  loopers.add(id);
  await expect.poll(() => running(id), SLOWLY).toMatchObject({ progress: { state: 'looping', tool: 'terminal' } });
  expect(await get('/api/boards/default')).toMatchObject({
    verdict: 'act',
    headline: expect.stringContaining('“Deploy the site” is looping'),
    dispatcher: { gateway: { state: 'up' } },
  });
  const activity = await get(`/api/boards/default/cards/${id}/activity`);
  expect(activity.steps[0].calls).toMatchObject([{ tool: 'terminal', preview: 'echo deploy --token [redacted]' }]);
  const paths = [
    '/api/boards/default',
    `/api/boards/default/cards/${id}`,
    `/api/boards/default/cards/${id}/activity`,
    '/api/triage',
    '/metrics',
    `/boards/default/cards/${id}`,
  ];
  for (const path of paths) expect(await (await fetch(url + path)).text(), path).not.toContain('sk-live');

  // Where the release passes a comment on, the model gets it; elsewhere the nudge is refused.
  const first = (await running(id)).runId;
  const { bars } = await get(`/api/boards/default/cards/${id}/actions`);
  expect((await act(id, { action: 'nudge', runId: first, note: 'Try another way' })).status).toBe(
    bars.nudge ? 409 : 200,
  );
  if (!bars.nudge) {
    await expect
      .poll(async () => (await get('/api/audit')).entries[0], SLOWLY)
      .toMatchObject({ action: 'nudge', result: 'done' });
    await expect.poll(() => model.callsOf(id).some(({ text }) => text.includes('Try another way')), SLOWLY).toBe(true);
  }

  const [firstWorker] = workersOf(id);
  expect(await (await act(id, { action: 'retry', runId: first, note: 'Once more' })).json()).toMatchObject({
    result: 'done',
  });
  await expect
    .poll(() => running(id), SLOWLY)
    .toMatchObject({ runId: first + 1, progress: { state: expect.stringMatching(/working|looping/) } });
  const workers = workersOf(id);
  expect(workers).toHaveLength(1);
  expect(workers).not.toContain(firstWorker);

  expect((await act(id, { action: 'hold', runId: first })).status, 'a late click').toBe(409);
  expect([workersOf(id), hermes.outcomesOf(id)]).toEqual([workers, ['scheduled', null]]);

  expect(await (await act(id, { action: 'hold', runId: first + 1 })).json()).toMatchObject({ result: 'done' });
  expect(workersOf(id)).toEqual([]);

  const [guarded, healthy] = [await hermes.create('Loops', 'writer'), await hermes.create('Works', 'writer')];
  loopers.add(guarded);
  // By now a request that was on its way at the hold has arrived.
  const callsWhenHeld = model.callsOf(id).length;
  await expect.poll(() => hermes.row(guarded).status, SLOWLY).toBe('scheduled');
  await expect.poll(() => model.callsOf(healthy).length, SLOWLY).toBeGreaterThan(14);
  await expect.poll(() => workersOf(guarded), SLOWLY).toEqual([]);
  expect(await running(healthy)).toMatchObject({ progress: { state: 'working' } });
  expect((await get('/api/audit')).entries[0]).toMatchObject({
    cardId: guarded,
    action: 'hold',
    actor: '(guardrail)',
    result: 'done',
  });

  expect(model.callsOf(id), 'no model call since the hold').toHaveLength(callsWhenHeld);
  expect([hermes.row(id), hermes.outcomesOf(id)]).toMatchObject([
    { status: 'scheduled', consecutive_failures: 0 },
    ['scheduled', 'scheduled'],
  ]);

  expect(await (await act(healthy, { action: 'reassign', profile: 'reviewer' })).json()).toMatchObject({
    result: 'done',
  });
  await expect.poll(() => running(healthy), SLOWLY).toMatchObject({ profile: 'reviewer' });
  await hermes.stop();
  await expect.poll(async () => (await get('/api/boards/default')).dispatcher.gateway?.state, SLOWLY).toBe('dead');
  expect(output()).not.toContain('sk-live');
});
