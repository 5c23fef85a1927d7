import { ending } from '@/lib/demo/sim-endings';
import { paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it('opens exactly the runs that are named, however old, and only on a named board', async () => {
  const w = world();
  for (const ago of [40 * DAY, HOUR, HOUR, HOUR]) paidRun(w, NOW - ago, ending.wedged, 1000);
  w.look();
  const { runs, total } = await w.service.runs({ board: 'default', runs: '1,3,99' });
  expect([total, runs.map(({ runId }) => runId), runs[0]?.isArchived]).toEqual([2, [3, 1], undefined]);
  await expect(w.service.runs({ runs: '1' })).rejects.toMatchObject({ status: 400 });
  await expect(w.service.runs({ board: 'nowhere' })).rejects.toMatchObject({ status: 404 });
});
