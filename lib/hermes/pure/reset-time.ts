import { sumOf } from '@/lib/util/collections';

/** No plan's window is longer, so a time further off was misread. */
const LONGEST_WINDOW_SECONDS = 32 * 86400;
const UNIT_SECONDS: Record<string, number> = { d: 86400, h: 3600, m: 60, s: 1 };

const LABEL = `(?:resets?[ _](?:at|on)|ratelimit-reset)['":= ]+`;
const STAMP = new RegExp(`${LABEL}(\\d{10})(?:\\d{3})?\\b`, 'i');
/** A time with no zone could be anyone's. */
const DATE = new RegExp(`${LABEL}(\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d[\\d:.]*(?:Z|[+-]\\d\\d:\\d\\d))`, 'i');
const SECONDS = /resets_in_seconds['":= ]+(\d+)/i;
const PART = /(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/gi;
const SPAN = new RegExp(`(?:resets? in|try again in|retry after) ((?:${PART.source}[ ,]*){1,4})`, 'i');

function timeIn(line: string, saidAt: number): number {
  const [stamp, date, seconds, span] = [STAMP, DATE, SECONDS, SPAN].map((pattern) => pattern.exec(line)?.[1]);
  if (stamp) return Number(stamp);
  if (date) return Date.parse(date) / 1000;
  if (seconds) return saidAt + Number(seconds);
  if (!span) return NaN;
  const secondsOf = ([, count, unit = '']: RegExpMatchArray): number =>
    Number(count) * (UNIT_SECONDS[unit.charAt(0).toLowerCase()] ?? 0);
  return saidAt + sumOf([...span.matchAll(PART)], secondsOf);
}

/** When a limit resets, by the last of Hermes's own lines that says. Lines bear no time, so a span counts from the run's end. */
export function resetTimeIn(ownLines: string[], endedAt: number): number | undefined {
  return ownLines
    .map((line) => Math.ceil(timeIn(line, endedAt)))
    .findLast((at) => Math.abs(at - endedAt) <= LONGEST_WINDOW_SECONDS);
}
