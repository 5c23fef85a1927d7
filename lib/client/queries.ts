import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type InfiniteData,
  type QueryClient,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { History } from '@/lib/rules/history';
import type { CardPage, CardView } from '@/lib/service/cards';
import type { SpendReport } from '@/lib/service/spend';
import type { Triage } from '@/lib/service/triage';
import type { AuditEntry } from '@/lib/store/audit';
import { boardPath, cardPath, withQuery } from '@/lib/util/paths';
import { call } from './api';
import { boundsOf, type WindowChoice } from './windows';

/** Queries under this key are fetched again when a snapshot arrives. */
export const FOLLOWS_BOARD = 'follows-board';
const REFRESH_MS = 1000;

const timeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Refreshes at once, and then at most once a second however busy the board is. */
export function refresherFor(client: QueryClient): () => void {
  let isResting = false;
  let isWanted = false;
  const refresh = async (): Promise<void> => {
    isWanted = isResting;
    if (isResting) return;
    isResting = true;
    const rest = new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    await Promise.all([client.invalidateQueries({ queryKey: [FOLLOWS_BOARD] }), rest]);
    isResting = false;
    if (isWanted) void refresh();
  };
  return () => void refresh();
}

function useFollowing<Answer>(path: string, everyMs: number): UseQueryResult<Answer> {
  return useQuery({ queryKey: [FOLLOWS_BOARD, path], queryFn: () => call<Answer>(path), refetchInterval: everyMs });
}

// Usage lives outside the board, so these two also ask on a timer.
export const useCard = (board: string, id: string): UseQueryResult<CardView> =>
  useFollowing(`/api${cardPath(board, id)}`, 5000);
export const useTriage = (board: string | null): UseQueryResult<Triage> =>
  useFollowing(withQuery('/api/triage', { board }), 3000);

export function useAudit(board: string | null): UseQueryResult<{ entries: AuditEntry[] }> {
  return useFollowing(withQuery('/api/audit', { board }), 30_000);
}

export type BoardHistory = History & { isComplete: boolean };

export function useHistory(board: string, choice: WindowChoice): UseQueryResult<BoardHistory> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, 'history', board, choice],
    queryFn: () =>
      call<BoardHistory>(withQuery(`/api${boardPath(board)}/history`, { ...boundsOf(choice), tz: timeZone() })),
    refetchInterval: 30_000,
    placeholderData: keepPreviousData,
  });
}

export type CardFilters = Record<'q' | 'status' | 'profile' | 'tenant' | 'had', string>;

export function useCards(
  board: string,
  filters: CardFilters,
  choice: WindowChoice,
): UseInfiniteQueryResult<InfiniteData<CardPage>> {
  return useInfiniteQuery({
    queryKey: [FOLLOWS_BOARD, 'cards', board, filters, filters.had && choice],
    queryFn: ({ pageParam: cursor }) => {
      const query = { ...filters, ...(filters.had && boundsOf(choice)), cursor };
      return call<CardPage>(withQuery(`/api${boardPath(board)}/cards`, query));
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
  });
}

export function useSpend(board: string | null, choice: WindowChoice): UseQueryResult<SpendReport> {
  return useQuery({
    queryKey: ['spend', board, choice],
    queryFn: () => call<SpendReport>(withQuery('/api/spend', { board, ...boundsOf(choice), tz: timeZone() })),
    refetchInterval: ({ state: { data } }) =>
      data && !data.backfill.isCopying && !data.backfill.runsLeft ? 10_000 : 1000,
    placeholderData: keepPreviousData,
  });
}
