import { ending } from '@/lib/demo/sim-endings';
import { ended, paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const DOLLAR = 250_000;
const finish = (w, ago, usd, options = {}) => paidRun(w, NOW - ago, ending.completed(), usd * DOLLAR, options);
const lose = (w, ago, usd, options = {}) => paidRun(w, NOW - ago, ending.wedged, usd * DOLLAR, options);

/** Also proves that each count equals the list that it opens. */
async function effect(w, name, usd) {
  const { since, until, limits } = await w.service.previewLimits({ [name]: usd });
  const count = async (filter) => (await w.service.runs({ since, until, past: `${name}:${usd}`, ...filter })).total;
  const { lostRuns, lostUsdBeyond, finishedRuns } = limits[name];
  expect(await count({ only: 'lost' })).toBe(lostRuns);
  expect(await count({ only: 'kept', ending: 'completed' })).toBe(finishedRuns);
  return [lostRuns, lostUsdBeyond, finishedRuns];
}

it('catches a run only once it has passed the limit, and not one of a profile with its own', async () => {
  const w = world({ policy: { guardrails: { profiles: new Map([['writer', { runUsd: 50 }]]) } } });
  lose(w, HOUR, 5);
  lose(w, 2 * HOUR, 12);
  lose(w, 31 * DAY, 90);
  lose(w, HOUR, 20, { assignee: 'writer' });
  finish(w, HOUR, 6);
  w.look();
  expect(await effect(w, 'run_usd', 5)).toEqual([1, 7, 1]);
  expect(await effect(w, 'run_usd', 4.99)).toEqual([2, 7.02, 1]);
  expect(await effect(w, 'run_usd', 12)).toEqual([0, 0, 0]);
});

it('counts what a card had cost before the 30 days', async () => {
  const w = world();
  const { id } = lose(w, 31 * DAY, 8);
  lose(w, 2 * DAY, 4, { id });
  finish(w, DAY, 1, { id });
  lose(w, DAY, 9);
  w.look();
  expect(await effect(w, 'card_usd', 10)).toEqual([1, 2, 1]);
});

it('adds up a wave’s cards, and leaves lone cards out', async () => {
  const w = world();
  const root = finish(w, 5 * HOUR, 4).id;
  for (const { id } of [lose(w, 3 * HOUR, 4), finish(w, HOUR, 4)])
    w.board.insert('task_links', { parent_id: root, child_id: id });
  lose(w, HOUR, 30);
  w.look();
  expect(await effect(w, 'wave_usd', 6)).toEqual([1, 2, 1]);
});

it('cuts days in the home’s time zone, and opens a month with what came before the 30 days', async () => {
  const w = world();
  lose(w, 35 * DAY, 20);
  lose(w, 25 * DAY, 3);
  lose(w, 9 * HOUR, 6);
  lose(w, 7 * HOUR, 6);
  finish(w, HOUR, 1);
  w.look();
  expect(await effect(w, 'day_usd', 10)).toEqual([0, 0, 0]);
  expect(await effect(w, 'month_usd', 21)).toEqual([1, 2, 0]);
  const isReached = async (day_usd) => (await w.service.previewLimits({ day_usd })).limits.day_usd.isReachedNow;
  expect([await isReached(7), await isReached(7.01)]).toEqual([true, false]);
  w.policy = { ...w.policy, timeZone: 'Asia/Tokyo' };
  expect(await effect(w, 'day_usd', 10)).toEqual([1, 2, 1]);
});

it('says what no limit in dollars could see', async () => {
  const w = world();
  finish(w, HOUR, 1);
  finish(w, HOUR, 9, { model: { name: 'local', price: null } });
  ended(w.board, NOW - HOUR, ending.completed());
  w.look();
  expect(await w.service.previewLimits({ run_usd: 2 })).toMatchObject({
    ...{ runs: 3, unmeasuredRuns: 1, unpricedRuns: 1, unpricedModels: ['local'] },
    limits: { run_usd: { finishedRuns: 0 } },
  });
});

it('proposes starting values until there are twenty finished runs, and is not led by a lost one', async () => {
  const w = world();
  const proposed = async () => (await w.service.proposal()).limits.map(({ usd, basis }) => `${usd} ${basis}`);
  for (let run = 0; run < 19; run += 1) finish(w, DAY * (1 + (run % 5)), 1.2);
  lose(w, 9 * DAY, 400);
  w.look();
  expect(await proposed()).toEqual(['5 starter', '15 starter', '50 starter', '15 history']);
  finish(w, DAY, 1.2);
  w.look();
  expect(await proposed()).toEqual(['3 history', '3 history', '50 starter', '15 history']);
});

it('never proposes a day’s limit that today has already reached', async () => {
  const w = world();
  lose(w, HOUR, 70);
  w.look();
  expect((await w.service.proposal()).limits.at(-1)).toMatchObject({
    usd: 150,
    reason: expect.stringContaining('today has already cost $70.00'),
  });
});

it.each([
  ['UTC', '2027-01-15T08:00Z'],
  ['Europe/Lisbon', '2027-04-09T23:30Z'],
  ['Europe/Lisbon', '2026-11-10T23:30Z'],
])('draws a proposal from 30 days and no more, in %s at %s', async (timeZone, now) => {
  const w = world({ policy: { timeZone } });
  w.now = Date.parse(now) / 1000;
  w.home.state('coder');
  w.home.together(() => {
    for (let ago = 60; ago < 32 * DAY; ago += 6 * HOUR) paidRun(w, w.now - ago, ending.completed(), DOLLAR);
  });
  w.look();
  expect((await w.service.proposal()).limits.at(-1).reason).toContain('your 30 working days');
});
