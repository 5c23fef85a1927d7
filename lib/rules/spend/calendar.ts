import { memoised } from '@/lib/util/collections';
import { TZDate, tzOffset } from '@date-fns/tz';
import { addDays, addMonths, differenceInCalendarDays, lightFormat, startOfDay, startOfMonth } from 'date-fns';

/** From `since` up to, but not including, `until`. */
export interface Window {
  since: number;
  until: number;
}

export interface Period extends Window {
  label: string;
}

const seconds = (date: Date): number => date.getTime() / 1000;

const WEEK = 7 * 86400;

/** A zone's offset in seconds. Asking is slow, and no zone's clocks change and change back within a week. */
function offsetsOf(timeZone: string): (at: number) => number {
  const ask = (at: number): number => tzOffset(timeZone, new Date(at * 1000)) * 60;
  const atWeek = memoised((week: number) => ask(week * WEEK));
  return (at) => {
    const week = Math.floor(at / WEEK);
    return atWeek(week) === atWeek(week + 1) ? atWeek(week) : ask(at);
  };
}

export function dayAround(
  at: number,
  timeZone: string,
  offsetAt: (at: number) => number = offsetsOf(timeZone),
): Period {
  const offset = offsetAt(at);
  const since = Math.floor((at + offset) / 86400) * 86400 - offset;
  // Most days have no clock change, and need none of the slow arithmetic below.
  if (offsetAt(since - 1) === offset && offsetAt(since + 86400) === offset)
    return { since, until: since + 86400, label: new Date((at + offset) * 1000).toISOString().slice(0, 10) };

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

/** What a window is compared with: the one before it, or as much of that one as has passed of a window that is unfinished. */
export function counterpartOf(window: Window, now: number, timeZone: string): Window {
  const { since, until } = window;
  if (!contains(window, now)) return { since: since - (until - since), until: since };
  const isOpenEnded = until === now + 1;
  const local = (at: number): TZDate => new TZDate(at * 1000, timeZone);
  const movedBack = (move: (date: TZDate) => Date): Window => ({
    since: seconds(move(local(since))),
    until: Math.min(since, seconds(move(local(now))) + 1),
  });
  if (since !== dayAround(since, timeZone).since)
    return movedBack((date) => new Date(date.getTime() - (until - since) * 1000));

  const month = monthAround(now, timeZone);
  const days = Math.max(1, differenceInCalendarDays(local(isOpenEnded ? now - 1 : until - 1), local(since)) + 1);
  if (since !== month.since || !(isOpenEnded ? days > 1 : until === month.until))
    return movedBack((date) => addDays(date, -days));
  const part = movedBack((date) => addMonths(date, -1));
  // The month before may have had no such day.
  return local(part.until - 1).getDate() < local(now).getDate() ? { ...part, until: since } : part;
}

let lastNamer: { timeZone: string; dayOf: (at: number) => Period } | undefined;

/** Names the local day of each moment. Time-zone arithmetic is slow, so the last zone's days are remembered. */
export function dayNamer(timeZone: string): (at: number) => Period {
  if (lastNamer?.timeZone === timeZone) return lastNamer.dayOf;
  /** By the UTC day on which each begins. */
  const days = new Map<number, Period>();
  const offsetAt = offsetsOf(timeZone);
  let latest: Period = { since: 0, until: 0, label: '' };
  const lookUp = (at: number): Period => {
    const utcDay = Math.floor(at / 86400);
    const known = [days.get(utcDay), days.get(utcDay - 1)].find((day) => day && contains(day, at));
    const day = known ?? dayAround(at, timeZone, offsetAt);
    days.set(Math.floor(day.since / 86400), day);
    return day;
  };
  const dayOf = (at: number): Period => (contains(latest, at) ? latest : (latest = lookUp(at)));
  lastNamer = { timeZone, dayOf };
  return dayOf;
}

export const contains = ({ since, until }: Window, at: number): boolean => at >= since && at < until;
