import { ending } from '@/lib/demo/sim-endings';
import { dayAround, monthAround } from '@/lib/rules/spend/calendar';
import { alerting } from '@/test/support/alerting';
import { pausing } from '@/test/support/pausing';
import { paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const DOLLAR = 250_000;
const budget = (limit, period = 'day', timeZone = 'UTC') => ({
  timeZone,
  budgets: [{ board: null, unit: 'usd', limit, period }],
});

it.each([
  ['day', dayAround, false],
  ['day', dayAround, true],
  ['month', monthAround, false],
])(
  'a run that is paused across the end of a %s starts the next with nothing spent',
  async (period, around, restarts) => {
    const { w, waits, worker, settle, pauses } = pausing({ pauses: ['budget'] }, budget(10, period, 'Asia/Tokyo'));
    const run = worker({ usd: 12 });
    const { until } = around(NOW, 'Asia/Tokyo');
    expect((await settle()).pauses).toMatchObject([{ until }]);
    expect(waits(run)).toBe(true);

    w.now = until - 1;
    expect((await settle()).pauses).toHaveLength(1);
    if (restarts) w.shutDown();
    w.now = restarts ? until + 8 * HOUR : until;
    expect((await settle()).budgets).toMatchObject([{ spent: 0, carriedOver: 12 }]);
    expect([waits(run), pauses()]).toEqual([false, []]);
    if (restarts) return;

    run.state.spend(run.session, 9 * DOLLAR);
    w.now += 20;
    expect(await settle()).toMatchObject({ budgets: [{ spent: 9 }], pauses: [] });
    run.state.spend(run.session, DOLLAR);
    w.now += 20;
    expect(await settle()).toMatchObject({ budgets: [{ spent: 10 }], pauses: [{ guardrail: 'budget' }] });
    w.board.end(run.id, w.now, ending.completed());
    w.now += 20;
    expect((await settle()).budgets).toMatchObject([{ spent: 10, carriedOver: 12 }]);
  },
);

it('shares out by time a run that crossed midnight unseen', () => {
  const w = world({ policy: budget(100) });
  const { since } = dayAround(NOW, 'UTC');
  const { id } = paidRun(w, since + 30, ending.completed(), 10 * DOLLAR);
  const [{ spent, carriedOver }] = w.look().budgets;
  const [{ startedAt, endedAt }] = w.monitor.boards[0].ledger.runsOfCard(id);
  expect(startedAt).toBeLessThan(since);
  expect(spent).toBeCloseTo((10 * (endedAt - since)) / (endedAt - startedAt));
  expect(spent + carriedOver).toBeCloseTo(10);
});

it.each([
  [9.99, [], []],
  [10, ['budget::usd:day'], ['The daily budget is 100% spent']],
])('with %d of a day’s ten dollars spent, beside a monthly budget', async (usd, keys, titles) => {
  const budgets = [{ board: null, unit: 'usd', limit: 9000 }, ...budget(10).budgets];
  const { w, hook, run } = await alerting({ policy: { budgets, timeZone: 'UTC' } });
  paidRun(w, NOW - DAY, ending.completed(), 80 * DOLLAR);
  paidRun(w, NOW - 60, ending.completed(), usd * DOLLAR);
  await run(90);
  expect(w.look().conditions.map(({ key }) => key)).toEqual(keys);
  expect(hook.alerts().map(({ title }) => title)).toEqual(titles);
  const { text } = await w.service.metrics();
  expect(text).toContain(`lapsewatch_day_budget_spent_ratio{board="",unit="usd"} ${usd / 10}`);
  expect(text).toContain(`lapsewatch_budget_spent_ratio{board="",unit="usd"} ${(80 + usd) / 9000}`);
});
