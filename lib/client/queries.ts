import type { CardList, CardView } from '@/lib/contract/cards';
import type { CardsQuery } from '@/lib/contract/inputs';
import type { Answers, RouteName } from '@/lib/contract/routes';
import type { BoardHistory } from '@/lib/contract/snapshot';
import type { SpendReport } from '@/lib/contract/spend';
import type { Triage } from '@/lib/contract/triage';
import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type InfiniteData,
  type QueryClient,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { call, type Given } from './api';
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

function useFollowing<Name extends RouteName>(
  name: Name,
  given: Given<Name>,
  everyMs: number,
): UseQueryResult<Answers[Name]> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, name, given],
    queryFn: () => call(name, given),
    refetchInterval: everyMs,
  });
}

// Usage lives outside the board, so these two also ask on a timer.
export const useCard = (slug: string, id: string): UseQueryResult<CardView> =>
  useFollowing('GET /api/boards/{slug}/cards/{id}', { slug, id }, 5000);
export const useTriage = (board: string | null): UseQueryResult<Triage> =>
  useFollowing('GET /api/triage', { board }, 3000);

export const useAudit = (board: string | null): UseQueryResult<Answers['GET /api/audit']> =>
  useFollowing('GET /api/audit', { board }, 30_000);

export function useHistory(board: string, choice: WindowChoice): UseQueryResult<BoardHistory> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, 'history', board, choice],
    queryFn: () => call('GET /api/boards/{slug}/history', { slug: board, ...boundsOf(choice), tz: timeZone() }),
    refetchInterval: 30_000,
    placeholderData: keepPreviousData,
  });
}

export type CardFilters = Record<'q' | 'status' | 'profile' | 'tenant', string> & { had: CardsQuery['had'] | null };

export function useCards(
  board: string,
  filters: CardFilters,
  choice: WindowChoice,
): UseInfiniteQueryResult<InfiniteData<CardList>> {
  return useInfiniteQuery({
    queryKey: [FOLLOWS_BOARD, 'cards', board, filters, filters.had && choice],
    queryFn: ({ pageParam: cursor }) => {
      const query = {
        ...filters,
        ...(filters.had && boundsOf(choice)),
        cursor: cursor === null ? null : Number(cursor),
      };
      return call('GET /api/boards/{slug}/cards', { slug: board, ...query });
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
  });
}

export function useSpend(board: string | null, choice: WindowChoice): UseQueryResult<SpendReport> {
  return useQuery({
    queryKey: ['spend', board, choice],
    queryFn: () => call('GET /api/spend', { board, ...boundsOf(choice), tz: timeZone() }),
    refetchInterval: ({ state: { data } }) =>
      data && !data.backfill.isCopying && !data.backfill.runsLeft ? 10_000 : 1000,
    placeholderData: keepPreviousData,
  });
}
