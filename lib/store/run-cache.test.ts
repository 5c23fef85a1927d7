import { ending } from '@/lib/demo/sim-endings';
import { ended, paidRun, running } from '@/test/support/stories';
import { HOUR, NOW, world } from '@/test/support/world';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { runsIn } from './ledger-queries';

it('gives what the ledger gives, for any window, while old runs arrive and are measured', () => {
  const ours = world();
  running(ours.board, NOW, { age: 3 * HOUR });
  const moment = fc.integer({ min: -8, max: 2 }).map((halfHours) => NOW + (halfHours * HOUR) / 2);
  const steps = fc.record({
    change: fc.constantFrom('none', 'none', 'none', 'run', 'late usage', 'wave', 'time'),
    at: moment,
    bounds: fc.tuple(moment, moment).map((pair) => pair.toSorted()),
  });
  const expectSame = ([since, until]) => {
    const { store, storedBoards, runCache, now } = ours.monitor;
    expect(runCache.runsIn(storedBoards, { since, until }, now)).toEqual(
      runsIn(store, storedBoards, { since, until }, now),
    );
  };

  let lastCard = ended(ours.board, NOW - 2 * HOUR, ending.stale);
  for (const [index, { change, at, bounds }] of fc.sample(steps, { seed: 7, numRuns: 150 }).entries()) {
    const past = Math.min(at, NOW);
    if (change === 'run') lastCard = paidRun(ours, past, ending.wedged, 1000).id;
    if (change === 'wave') ours.board.event(lastCard, 'decomposed', NOW, { child_ids: [] });
    if (change === 'time') ours.pass(120);
    if (change === 'late usage') {
      const id = ended(ours.board, past, ending.completed(), { assignee: `new-${index}` });
      ours.look();
      expectSame(bounds);
      const state = ours.home.state(`new-${index}`);
      state.spend(state.worker(id, past - 20), 500);
    }
    ours.look();
    expectSame(bounds);
  }
});
