import { startOfDay, startOfMonth, subMonths } from 'date-fns';
import { parseAsInteger, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { serverNow } from './clock';

export const WINDOW_NAMES = {
  '1h': 'Last hour',
  today: 'Today',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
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
  const month = startOfMonth(now * 1000);
  if (window === 'today') return { since: unixOf(startOfDay(now * 1000)), until: null };
  if (window === 'month') return { since: unixOf(month), until: null };
  if (window === 'last-month') return { since: unixOf(subMonths(month, 1)), until: unixOf(month) };
  return { since: since ?? now - (LENGTHS[window] ?? 86400), until };
}

/** The chosen window, kept in the URL. */
export function useWindowChoice(
  usual: WindowName,
  lastVisitAt: number | null = null,
): [WindowChoice, (choice: WindowChoice) => void] {
  const [{ window, since, until }, choose] = useQueryStates({
    window: parseAsStringLiteral(Object.keys(WINDOW_NAMES) as WindowName[]).withDefault(usual),
    since: parseAsInteger,
    until: parseAsInteger,
  });
  if (since !== null || until !== null) return [{ window: 'custom', since: since ?? 0, until }, choose];
  return [{ window, since: window === 'visit' ? lastVisitAt : null, until: null }, choose];
}
