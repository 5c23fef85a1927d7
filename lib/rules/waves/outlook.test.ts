import { backtest } from '@/bench/backtest';
import { expect, it } from 'vitest';
import { outlookFor } from './outlook';

it('holds over eight times in ten where a wave’s cards are like the board’s', () => {
  for (const share of Object.values(backtest(200, 50, 0))) expect(share).toBeGreaterThan(0.8);
});

it('gives none for a run that has outlasted all of history', () => {
  const history = Array(10).fill({ profile: null, seconds: 600, usd: 1 });
  const after = (elapsed) =>
    outlookFor([{ id: 'a', profile: null, parents: [], isMember: true, elapsed }], history, {
      tickSeconds: 60,
      workers: null,
    });
  expect([after(450), after(600)]).toEqual([{ seconds: [150, 150], usd: [0.25, 0.25], precedents: 10 }, null]);
});
