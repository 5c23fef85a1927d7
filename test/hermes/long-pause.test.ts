import { site } from '@/test/support/world';
import { expect, it } from 'vitest';
import { latch, until } from './gated';
import { realGateway, workersOf } from './gateway';
import { finishCard, modelServer, quickStep } from './model-server';
import { movedClock } from './moved-clock';

const HOUR = 3600;

it('a paused run outlasts the hour of silence and the four-hour sweep, and one near its cap is held uncounted', async () => {
  const s = site({ hasBoard: false });
  const [clock, start] = [movedClock(s), latch()];
  let step = quickStep;
  const model = await modelServer(() => start.opened.then(() => step()), { delayMs: 0 });
  const hermes = await realGateway(s, model.url, { env: clock.env, kanban: { dispatch_interval_seconds: 1 } });
  await s.runAsync('plugin', 'install');
  const { get, post } = await s.serve([], clock.nodeArgs);
  const paused = await hermes.create('Waits', 'coder');
  const capped = await hermes.create('Has a cap', 'coder', '--max-runtime', '30m');
  const silent = await hermes.create('Falls silent', 'coder');
  await until(() => [paused, capped, silent].map((id) => model.callsOf(id).length)).toEqual([1, 1, 1]);

  const { id: pauseId } = await (await post('/api/pauses', { scope: 'profile', profile: 'coder' })).json();
  start.open();
  await until(async () => (await get('/api/pauses')).pauses).toMatchObject([{ effect: { waiting: 3 } }]);
  const [worker] = workersOf(paused);
  const hasBeaten = (id, since) => until(() => hermes.row(id).last_heartbeat_at).toBeGreaterThanOrEqual(since);
  const moveTo = async (time) => (clock.moveTo(time), hasBeaten(paused, time));

  await moveTo(hermes.row(capped).started_at + HOUR / 2 - 140);
  await until(() => [hermes.row(capped).status, workersOf(capped)]).toEqual(['scheduled', []]);
  expect([hermes.outcomesOf(capped), hermes.row(capped).consecutive_failures]).toEqual([['scheduled'], 0]);

  // Its twin shows that the dispatcher lives by this clock, and takes a run that does not beat.
  await hasBeaten(silent, hermes.row(paused).started_at + HOUR / 3);
  process.kill(hermes.row(silent).worker_pid, 'SIGSTOP');
  while (clock.now() < hermes.row(paused).started_at + 5 * HOUR) await moveTo(clock.now() + HOUR * 0.75);
  await until(() => hermes.outcomesOf(silent)[0]).toMatch(/reclaimed|stale/);
  const witness = await hermes.create('Starts at a later tick', 'writer');
  step = finishCard;
  await until(() => hermes.outcomesOf(witness)).toHaveLength(1);

  expect([workersOf(paused), hermes.outcomesOf(paused), model.callsOf(paused).length]).toEqual([[worker], [null], 1]);
  await until(async () => (await get('/api/boards/default')).running.find(({ id }) => id === paused)).toMatchObject({
    gate: 'waiting',
    concern: null,
  });

  await post(`/api/pauses/${pauseId}/resume`, {});
  await until(() => [paused, capped].map(hermes.outcomesOf)).toEqual([['completed'], ['scheduled', 'completed']]);
});
