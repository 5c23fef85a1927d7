// In the viewer's time zone and locale.
const formatter = (options: Intl.DateTimeFormatOptions): ((at: number) => string) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at) => format.format(at * 1000);
};

export const clockTime = formatter({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
export const shortDate = formatter({ month: 'short', day: 'numeric' });
export const dateAndTime = formatter({
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});
export const fullTime = formatter({ dateStyle: 'medium', timeStyle: 'long' });

/** The time alone today, and with its date on any other day. */
export const nearTime = (at: number, now: number): string =>
  shortDate(at) === shortDate(now) ? clockTime(at) : dateAndTime(at);
