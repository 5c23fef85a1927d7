import { expect, it } from 'vitest';
import { ownTurn } from './turns';

it('lets the event loop turn between any two callers', async () => {
  const order = [];
  const step = async (name) => {
    await ownTurn();
    order.push(name);
  };
  let isGoing = true;
  const mark = () => isGoing && (order.push('turn'), setImmediate(mark));
  setImmediate(mark);
  await Promise.all(['a', 'b', 'c'].map(step));
  isGoing = false;
  expect(order.join(' ')).toMatch(/a (turn )+b (turn )+c/);
});
