import { ending } from '@/lib/demo/sim-endings';
import { ended, paidRun, running } from '@/test/support/stories';
import { NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it('estimates nothing for a run that died before its first call, unlike one that worked and lost its session', async () => {
  const w = world();
  paidRun(w, NOW - 2000, ending.completed(), 1000);
  const [stillborn, pruned] = [ended(w.board, NOW - 20, ending.exit(1)), running(w.board, NOW - 900)];
  w.board.end(pruned, NOW - 890, ending.exit(1));
  expect(w.look()).toMatchObject({ recent: { lostRuns: 2 }, estimates: { lost: { runs: 1, x4: 60_000 } } });

  const spendOf = async (id) => (await w.service.card('default', id, OPERATOR)).runs[0].spend;
  expect([await spendOf(stillborn), await spendOf(pruned)]).toMatchObject([
    { tokens: null, estimatedTokens: 0 },
    { tokens: null, estimatedTokens: 60_000 },
  ]);
  expect((await w.service.spend({})).total).toMatchObject({ runs: 3, measuredRuns: 2, unmeasuredEstimate: 60_000 });
});
