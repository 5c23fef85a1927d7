import { expect, it } from 'vitest';
import { lanesOf } from './lanes';

const run = (startedAt, endedAt, ending = 'completed', profile = 'coder') => ({ startedAt, endedAt, ending, profile });
const rowSizes = (runs) => lanesOf(runs, 10)[0].rows.map(({ length }) => length);

it('gives each of any number of overlapping runs its own row', () => {
  const runs = Array.from({ length: 100 }, (_, at) => (at % 2 ? run(at, 500, 'crashed') : run(at, null, null)));
  expect(rowSizes(runs)).toEqual(Array(100).fill(1));
});

it.each([
  ['as the other ends', run(0, 50), run(50, 60), [2]],
  ['a second sooner', run(0, 50), run(49, 60), [1, 1]],
  ['clear of a brief crash’s bar', run(0, 1, 'crashed'), run(10, 60), [2]],
  ['on a brief crash’s bar', run(0, 1, 'crashed'), run(9, 60), [1, 1]],
  ['on a bar of its own colour', run(0, 1, 'crashed'), run(2, 3, 'killed'), [2]],
])('places a run that starts %s', (_, first, second, sizes) => expect(rowSizes([second, first])).toEqual(sizes));

it('puts the profiles that have no room in one lane, with all their runs', () => {
  const runs = ['d', 'c', 'b', 'a'].map((profile) => run(0, 50, 'crashed', profile));
  const lanes = (most) => lanesOf(runs, 10, most).map(({ name, rows }) => `${name}: ${rows.length}`);
  expect(lanes(4)).toEqual(['a: 1', 'b: 1', 'c: 1', 'd: 1']);
  expect(lanes(3)).toEqual(['a: 1', 'b: 1', '2 others: 2']);
});
