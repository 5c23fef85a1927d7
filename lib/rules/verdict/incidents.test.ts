import { expect, it } from 'vitest';
import { unlistedOf } from './incidents';

it('takes what a snapshot leaves out for mild only when its last listed condition is', () => {
  const cutAt = (severity, conditionsTotal) => ({ conditions: [{ severity: 'act' }, { severity }], conditionsTotal });
  expect(unlistedOf([cutAt('watch', 12), cutAt('act', 5), cutAt('watch', 2)])).toEqual({ all: 13, toWatch: 10 });
});
