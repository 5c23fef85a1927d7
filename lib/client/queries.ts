import type { Controls } from '@/lib/contract/actions';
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

export const timeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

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

/** Usage lives outside the board, so it also asks on a timer. */
export function useFollowing<Name extends RouteName>(
  name: Name,
  given: Given<Name>,
  everyMs: number,
  enabled: boolean = true,
): UseQueryResult<Answers[Name]> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, name, given],
    queryFn: () => call(name, given),
    refetchInterval: everyMs,
    enabled,
  });
}

export const useTriage = (board: string | null, enabled: boolean = true): UseQueryResult<Triage> =>
  useFollowing('GET /api/triage', { board }, 3000, enabled);

export function useControls(slug: string, id: string): { data: Controls | undefined; error: Error | null } {
  const query = useFollowing('GET /api/boards/{slug}/cards/{id}/actions', { slug, id }, 2000);
  // An answer kept from an earlier opening may name an older run.
  return { data: query.isFetchedAfterMount ? query.data : undefined, error: query.error };
}

export type Paged<Page> = UseInfiniteQueryResult<InfiniteData<Page>>;

type PagedRoute = { [Name in RouteName]: Answers[Name] extends { nextCursor: unknown } ? Name : never }[RouteName];

/** A window's bounds are worked out afresh for each request, since "the last hour" moves. */
export function usePages<Name extends PagedRoute>(
  name: Name,
  given: Given<Name>,
  choice?: WindowChoice,
): Paged<Answers[Name]> {
  return useInfiniteQuery({
    queryKey: [FOLLOWS_BOARD, 'pages', name, given, choice],
    queryFn: ({ pageParam }) => call(name, { ...given, ...(choice && boundsOf(choice)), cursor: pageParam }),
    initialPageParam: null as number | null,
    getNextPageParam: ({ nextCursor }) => (nextCursor === null ? null : Number(nextCursor)),
    placeholderData: keepPreviousData,
  });
}

export type RunFilter = Omit<Given<'GET /api/runs'>, 'since' | 'until' | 'cursor'>;

export const useAnswer = <Name extends RouteName>(
  name: Name,
  given: Given<Name>,
  enabled: boolean = true,
): UseQueryResult<Answers[Name]> => useQuery({ queryKey: [name, given], queryFn: () => call(name, given), enabled });

export function useHistory(board: string, choice: WindowChoice): UseQueryResult<BoardHistory> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, 'history', board, choice],
    queryFn: () => call('GET /api/boards/{slug}/history', { slug: board, ...boundsOf(choice), tz: timeZone() }),
    refetchInterval: 30_000,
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
