import { expect, it } from 'vitest';
import { setServerTime } from './clock';
import { boundsOf, unixOf } from './windows';

const midnight = (day) => day && unixOf(new Date(`${day}T00:00`));

it.each([
  ['today', '2027-01-03', null],
  ['last-week', '2026-12-21', '2026-12-28'],
  ['month', '2027-01-01', null],
  ['last-month', '2026-12-01', '2027-01-01'],
])('on the first Sunday of a year, %s begins on %s', (window, first, next) => {
  setServerTime({ nowMs: new Date('2027-01-03T15:00').getTime(), isFrozen: true });
  expect(boundsOf({ window, since: null, until: null })).toEqual({ since: midnight(first), until: midnight(next) });
});
