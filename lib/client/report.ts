import type { Report } from '@/lib/contract/report';
import type { Window } from '@/lib/rules/spend/calendar';
import { useInfiniteQuery, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call } from './api';
import { serverNow } from './clock';
import { timeZone, type Paged } from './queries';

// A report reads every run of its window, so it is asked for on a timer and not at each heartbeat.
const refreshMs = (report: Report | undefined): number => (report?.isCopying ? 2000 : 20_000);

export function useReport(board: string | null, window: Window): Paged<Report> {
  return useInfiniteQuery({
    queryKey: ['report', board, window],
    queryFn: ({ pageParam }) => call('GET /api/report', { board, ...window, tz: timeZone(), cursor: pageParam }),
    initialPageParam: null as number | null,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchInterval: ({ state }) => refreshMs(state.data?.pages[0]),
  });
}

/** Each answer is for a window that has ended, so that a link to it shows the same figures. */
export function useReportSince(board: string | null, since: number): UseQueryResult<Report> {
  return useQuery({
    queryKey: ['report-since', board, since],
    queryFn: () => call('GET /api/report', { board, since, until: Math.max(since, serverNow()), limit: 1 }),
    refetchInterval: ({ state }) => refreshMs(state.data),
  });
}
