import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { serverNow } from './clock';

export const WINDOW_NAMES = {
  '1h': 'Last hour',
  today: 'Today',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  'last-week': 'Last week',
  '30d': 'Last 30 days',
  '90d': 'Last 90 days',
  month: 'This month',
  'last-month': 'Last month',
  visit: 'Since my last visit',
  custom: 'Choose dates',
};
export type WindowName = keyof typeof WINDOW_NAMES;

const LENGTHS: Partial<Record<WindowName, number>> = {
  '1h': 3600,
  '7d': 7 * 86400,
  '30d': 30 * 86400,
  '90d': 90 * 86400,
};

export interface WindowChoice {
  window: WindowName;
  since: number | null;
  until: number | null;
}

export const unixOf = (date: Date): number => Math.floor(date.getTime() / 1000);

/** A choice's bounds as of now, in the viewer's time zone. */
export function boundsOf({ window, since, until }: WindowChoice): { since: number; until: number | null } {
  const now = serverNow();
  const today = new Date(now * 1000);
  const [month, day] = [today.getMonth(), today.getDate()];
  const monday = day - ((today.getDay() + 6) % 7);
  const midnight = (inMonth: number, onDay: number): number => unixOf(new Date(today.getFullYear(), inMonth, onDay));
  if (window === 'today') return { since: midnight(month, day), until: null };
  if (window === 'last-week') return { since: midnight(month, monday - 7), until: midnight(month, monday) };
  if (window === 'month') return { since: midnight(month, 1), until: null };
  if (window === 'last-month') return { since: midnight(month - 1, 1), until: midnight(month, 1) };
  return { since: since ?? now - (LENGTHS[window] ?? 86400), until };
}

/** The chosen window, kept in the URL. */
export function useWindowChoice(
  usual: WindowName,
  lastVisitAt: number | null = null,
): [choice: WindowChoice, choose: (choice: WindowChoice) => void, complaint: string | null] {
  const [given, set] = useQueryStates({
    window: parseAsStringLiteral(Object.keys(WINDOW_NAMES) as WindowName[]).withDefault(usual),
    since: parseAsString,
    until: parseAsString,
  });
  const choose = ({ window, since, until }: WindowChoice): void =>
    void set({ window, since: since?.toString() ?? null, until: until?.toString() ?? null });
  const [since = null, until = null] = [given.since, given.until].map((text) =>
    text ? (/^\d{1,10}$/.test(text) ? Number(text) : NaN) : null,
  );

  if (Number.isNaN(since) || Number.isNaN(until) || (since ?? 0) > (until ?? Infinity)) {
    return [
      { window: usual, since: null, until: null },
      choose,
      `The dates in this address make no sense, so this is “${WINDOW_NAMES[usual]}” instead.`,
    ];
  }
  if (since !== null || until !== null) return [{ window: 'custom', since: since ?? 0, until }, choose, null];
  return [{ window: given.window, since: given.window === 'visit' ? lastVisitAt : null, until: null }, choose, null];
}

export const LAST_DAY: WindowChoice = { window: '24h', since: null, until: null };
