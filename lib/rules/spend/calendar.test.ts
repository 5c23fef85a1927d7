import { expect, it } from 'vitest';
import { dayNamer } from './calendar';

it.each(['America/New_York', 'America/Havana', 'Africa/Casablanca', 'Australia/Lord_Howe', 'Asia/Kathmandu'])(
  'cuts a year in %s where the system’s own calendar does',
  (timeZone) => {
    const format = new Intl.DateTimeFormat('sv', { timeZone });
    const dateAt = (at) => format.format(at * 1000);
    const dayOf = dayNamer(timeZone);
    for (let at = Date.UTC(2025, 0, 1) / 1000, count = 0; count < 366; count += 1) {
      const { since, until, label } = dayOf(at);
      expect(
        [since - 1, since, until - 1, until].map((moment) => dateAt(moment) === label),
        label,
      ).toEqual([false, true, true, false]);
      at = until;
    }
  },
);
