import { expect, it } from 'vitest';
import { foldGraph } from './folding';

function boxes(states) {
  const workers = states.map((state, index) => ({ id: `w${index}`, state }));
  const links = workers.map(({ id }) => ['root', id]);
  const { nodes } = foldGraph([{ id: 'root', state: 'done' }, ...workers], links, new Set(['root']));
  return nodes.slice(1).map(({ cardIds }) => cardIds.length);
}

it('folds a column once it has more than eight boxes', () => {
  expect(boxes(Array(8).fill('ready'))).toEqual(Array(8).fill(1));
  expect(boxes(Array(9).fill('ready'))).toEqual([9]);
});

it.each(['in trouble', 'to watch', 'stuck', 'blocked', 'triage'])('never folds a card that is %s', (state) => {
  expect(boxes([...Array(30).fill('running'), ...Array(50).fill(state)])).toEqual([30, ...Array(50).fill(1)]);
});

it('never folds dropped or outside cards in with finished ones', () => {
  const some = (count, name, cells) => Array.from({ length: count }, (_, index) => ({ id: name + index, ...cells }));
  const cards = [
    ...some(46, 'done', { state: 'done' }),
    ...some(9, 'dropped', { state: 'dropped' }),
    ...some(2, 'outside', { state: 'done', isOutside: true }),
  ];
  expect(foldGraph(cards, [], new Set()).nodes.map(({ cardIds }) => cardIds.length)).toEqual([46, 9, 2]);
});
