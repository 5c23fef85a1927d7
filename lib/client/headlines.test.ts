import { countOf } from '@/components/incidents/count';
import { wallContent } from '@/components/wall/content';
import { incidentsOf } from '@/lib/rules/verdict/incidents';
import { running } from '@/test/support/stories';
import { NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it.each([
  [1, 0, '1 problem needs you', 0, ''],
  [0, 7, '7 things to watch', 0, '+2 more'],
  [2, 15, '2 problems need you', 15, '+12 more to watch'],
  [7, 3, '7 problems need you', 3, '+5 more (3 to watch)'],
  [0, 35, '35 things to watch', 0, '+30 more'],
  [35, 0, '30+ problems need you', 0, '+30 more'],
])('the desk and the wall count %i runs at risk and %i quiet ones alike', (atRisk, quiet, words, lesser, more) => {
  const w = world({ kanban: { max_in_progress: 1000 } });
  for (let run = 0; run < atRisk + quiet; run += 1)
    running(w.board, NOW, { age: 3000, silent: run < atRisk ? 2400 : 1000 });
  const snapshots = [w.look()];
  expect(countOf(incidentsOf(snapshots), snapshots)).toEqual({ words, lesser });
  expect(wallContent(snapshots, [], { titles: false, money: false })).toMatchObject({ sentence: words, more });
});
