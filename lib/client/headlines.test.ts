import { countOf } from '@/components/incidents/count';
import { wallContent } from '@/components/wall/content';
import { incidentsOf } from '@/lib/rules/verdict/incidents';
import { world } from '@/test/support/world';
import { expect, it } from 'vitest';

const LISTED = 30;

it.each([
  [1, 0, '1 problem needs you', 0, ''],
  [0, 7, '7 things to watch', 0, '+2 more'],
  [2, 15, '2 problems need you', 15, '+12 more to watch'],
  [7, 3, '7 problems need you', 3, '+5 more (3 to watch)'],
  [0, 35, '35 things to watch', 0, '+30 more'],
  [35, 0, '30+ problems need you', 0, '+30 more'],
])('the desk and the wall count %i urgent things and %i mild ones alike', (urgent, mild, words, lesser, more) => {
  const all = [...Array(urgent).fill('act'), ...Array(mild).fill('watch')].map((severity, index) => ({
    key: `card:${index}`,
    kind: 'stuck',
    severity,
    text: 'A card is stuck',
  }));
  const snapshots = [{ ...world().look(), conditions: all.slice(0, LISTED), conditionsTotal: all.length }];
  expect(countOf(incidentsOf(snapshots), snapshots)).toEqual({ words, lesser });
  expect(wallContent(snapshots, [], { titles: false, money: false })).toMatchObject({ sentence: words, more });
});
