import { ending } from '@/lib/demo/sim-endings';
import { DEFAULT_THRESHOLDS } from '@/lib/rules/context';
import { attempt, paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const scrape = async (w, name) => (
  w.look(),
  Number(new RegExp(`^lapsewatch_${name}\\S* (.*)`, 'm').exec((await w.service.metrics()).text)?.[1])
);

it('never lets a counter fall when history is corrected, across a restart too', async () => {
  const w = world();
  const { id } = paidRun(w, NOW - DAY, ending.wedged, 250_000);
  expect(await scrape(w, 'lost_usd_total')).toBe(1);
  w.board.run(`UPDATE task_runs SET outcome = 'completed'`);
  w.board.set(id, { status: 'done' });
  expect(await scrape(w, 'lost_usd_total')).toBe(1);
  expect((await w.service.spend({})).lostUsd).toBe(0);
  w.shutDown();
  expect(await scrape(w, 'lost_usd_total')).toBe(1);
});

it.each([
  [1199, 0, 'ok'],
  [1200, 1, 'watch'],
])('after %i s of a rate limit gives the alarm %i, as the verdict is %s', async (seconds, alarm, verdict) => {
  const w = world({ policy: { thresholds: { ...DEFAULT_THRESHOLDS, rateLimitSeconds: 1200 } } });
  const id = w.board.card('Limited', NOW - HOUR);
  for (const ago of [seconds, 800, 400, 0]) attempt(w.board, id, NOW - ago, ending.exit(75));
  expect([await scrape(w, 'rate_limit_alarm'), w.glance().verdict]).toEqual([alarm, verdict]);
});
