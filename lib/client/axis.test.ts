import { expect, it } from 'vitest';
import { axisFormat } from './axis';
import { clockTime, dateAndTime } from './dates';

const MIDNIGHT = new Date(2026, 5, 10).getTime() / 1000;
const NOON = MIDNIGHT + 12 * 3600;
const first = (since, seconds) => axisFormat({ since, until: since + seconds }, NOON)(since);

it('dates an axis that begins before today, however short it is', () => {
  expect(first(MIDNIGHT, 3600)).toBe(clockTime(MIDNIGHT));
  for (const since of [MIDNIGHT - 1, NOON - 3 * 86400, NOON - 365 * 86400])
    expect(first(since, 3600)).toBe(dateAndTime(since));
});

it('shows seconds on an axis of under five minutes', () => {
  expect([first(MIDNIGHT + 7, 299), first(MIDNIGHT + 7, 300)]).toEqual(['00:00:07', '00:00']);
});
