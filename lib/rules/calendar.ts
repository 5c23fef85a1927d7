import { TZDate } from '@date-fns/tz';
import { addDays, addMonths, lightFormat, startOfDay, startOfMonth } from 'date-fns';

/** From `since` up to, but not including, `until`. */
export interface Window {
  since: number;
  until: number;
}

export interface Period extends Window {
  label: string;
}

const seconds = (date: Date): number => date.getTime() / 1000;

export function dayAround(at: number, timeZone: string): Period {
  const start = startOfDay(new TZDate(at * 1000, timeZone));
  return {
    since: seconds(start),
    until: seconds(startOfDay(addDays(start, 1))),
    label: lightFormat(start, 'yyyy-MM-dd'),
  };
}

export function monthAround(at: number, timeZone: string): Period {
  const start = startOfMonth(new TZDate(at * 1000, timeZone));
  return {
    since: seconds(start),
    until: seconds(startOfMonth(addMonths(start, 1))),
    label: lightFormat(start, 'yyyy-MM'),
  };
}

/** Names the local day of each moment. Moments mostly come in order, so the last day is remembered. */
export function dayNamer(timeZone: string): (at: number) => Period {
  let day: Period = { since: 0, until: 0, label: '' };
  return (at) => (at >= day.since && at < day.until ? day : (day = dayAround(at, timeZone)));
}
