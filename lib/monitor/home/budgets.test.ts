import { ending } from '@/lib/demo/sim-endings';
import { DaySums } from '@/lib/store/day-sums';
import { calling, paidRun, running } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { describe, expect, it, vi } from 'vitest';
import { budgetJudge } from './budgets';

describe('a monthly budget', () => {
  const spent = (tokens) => {
    const w = world({ policy: { budgets: [{ board: null, unit: 'tokens', limit: 1_000_000 }] } });
    paidRun(w, NOW - 2 * DAY, ending.completed(), tokens);
    paidRun(w, NOW - 20 * DAY, ending.completed(), 9_000_000);
    return w.look();
  };

  it.each([
    [290_000, 'ok'],
    [300_000, 'watch'],
    [999_999, 'watch'],
    [1_000_000, 'act'],
  ])('with %i of a million spent in the week to the 15th is %s', (tokens, verdict) => {
    expect(spent(tokens).verdict).toBe(verdict);
  });

  it('for a board that does not exist is unknown, not unspent', () => {
    const w = world({ policy: { budgets: [{ board: 'defualt', unit: 'usd', limit: 5 }] } });
    expect(w.look().problems).toEqual([{ code: 'budget_board', message: expect.stringContaining('defualt') }]);
    expect(w.monitor.budgets()).toMatchObject([{ spent: null, projected: null }]);
  });

  it('is crossed when the last week’s pace says, and has the last day’s for the other end of its range', () => {
    expect(spent(500_000).budgets[0]).toMatchObject({
      spent: 500_000,
      crossesAt: NOW + 7 * DAY,
      burnCrossesAt: null,
      projectedRange: [500_000, expect.closeTo(1_690_476, -1)],
    });
  });

  it('does not count the days before Hermes was in use', () => {
    const w = world({ policy: { budgets: [{ board: null, unit: 'usd', limit: 100 }] } });
    for (const ago of [2, 1]) paidRun(w, NOW - ago * DAY + 600, ending.completed(), 2_500_000);
    expect(w.look().budgets[0]).toMatchObject({ spent: 20, crossesAt: NOW + 8 * DAY });
  });

  it('is not on course to be crossed by one finished card', () => {
    const w = world({ policy: { budgets: [{ board: null, unit: 'usd', limit: 20 }] } });
    paidRun(w, NOW - 60, ending.completed(), 732_500);
    expect(w.look()).toMatchObject({ verdict: 'ok', budgets: [{ spent: 2.93, burnPerHour: 0, crossesAt: null }] });
  });

  it('is unknown, never low, while the history is first read', () => {
    const w = world({ policy: { budgets: [{ board: 'late', unit: 'usd', limit: 1000 }] } });
    w.look();
    const board = w.home.board('late');
    w.home.state('coder');
    w.home.together(() => {
      for (let run = 0; run < 600; run += 1)
        paidRun({ home: w.home, board }, NOW - DAY - run, ending.completed(), 250_000);
    });
    // One step at a time, as on a board that is too large to read at once.
    const work = w.monitor.work.bind(w.monitor);
    w.monitor.work = () => work(0);
    w.monitor.discover();
    const seen = new Set();
    for (let isWorking = true; isWorking;) {
      isWorking = work(0);
      w.elapsedMs += 11_000;
      seen.add(w.monitor.budgets()[0].spent);
      if (seen.has(600)) break;
    }
    expect([...seen]).toEqual([null, 600]);
  });

  it.each([
    [600, 1],
    [601, null],
    [52 * 60, null],
  ])('after %i s of silence takes a run’s rate to be %s', (silent, usdPerHour) => {
    const w = world({ policy: { budgets: [{ board: null, unit: 'usd', limit: 500 }] } });
    const id = running(w.board, NOW, { age: 2 * HOUR, silent });
    const state = w.home.state('coder');
    const session = state.worker(id, NOW - 2 * HOUR);
    state.call(session, NOW - silent, 'terminal', {});
    state.spend(session, 500_000);
    expect(w.look()).toMatchObject({ running: [{ usdPerHour }], budgets: [{ burnPerHour: usdPerHour ?? 0 }] });
  });

  it.each([
    [500, 'watch'],
    [800, 'ok'],
  ])('of $%i is %s while $30 an hour is burning', (limit, verdict) => {
    const w = world({ policy: { budgets: [{ board: null, unit: 'usd', limit }] } });
    paidRun(w, NOW - 20 * DAY, ending.completed(), 1000);
    calling(w, NOW, { isLooping: false, usd: 5, age: 600 });
    const snapshot = w.look();
    expect(snapshot.budgets[0]).toMatchObject({
      burnPerHour: 30,
      projected: 725,
      burnCrossesAt: verdict === 'ok' ? null : NOW + 16.5 * HOUR,
    });
    expect(snapshot.verdict).toBe(verdict);
  });
});

it('reads a quiet board again only when a run leaves or enters a window, and then agrees with a fresh start', () => {
  const w = world({ policy: { budgets: [{ board: null, unit: 'tokens', limit: 1_000_000 }] } });
  for (const at of [NOW - 10 * DAY, NOW - 7 * DAY + 100, NOW + 200]) paidRun(w, at, ending.completed(), 100_000);
  w.look();
  const summed = vi.spyOn(DaySums.prototype, 'endedIn');
  const after = (seconds) => {
    summed.mockClear();
    const [budget] = w.pass(seconds).monitor.budgets();
    const reads = summed.mock.calls.length;
    expect([budget]).toEqual(budgetJudge(w.monitor)());
    return [reads > 0, budget.spent, budget.projected > budget.spent];
  };
  expect([100, 11, 78, 11].map(after)).toEqual([
    [false, 200_000, true],
    [true, 200_000, false],
    [false, 200_000, false],
    [true, 300_000, true],
  ]);
  summed.mockRestore();
});
