import type { Window } from '@/lib/rules/spend/calendar';
import { shortDate } from './dates';

/** Under this, two of an axis's labels could fall in one minute. */
const BRIEF_SECONDS = 300;

/** Writes the times of an axis: with dates unless all of it is today, and with seconds if it is brief. */
export function axisFormat({ since, until }: Window, now: number): (at: number) => string {
  const isToday = now - since < 86400 && shortDate(since) === shortDate(now);
  const format = new Intl.DateTimeFormat(undefined, {
    ...(!isToday && { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    ...(until - since < BRIEF_SECONDS && { second: '2-digit' }),
    hourCycle: 'h23',
  });
  return (at) => format.format(at * 1000);
}
