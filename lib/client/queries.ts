import type { CardActivity, Controls } from '@/lib/contract/actions';
import type { CardList, CardView, CommentList } from '@/lib/contract/cards';
import type { Answers, RouteName } from '@/lib/contract/routes';
import type { RunList } from '@/lib/contract/runs';
import type { BoardHistory } from '@/lib/contract/snapshot';
import type { SpendReport } from '@/lib/contract/spend';
import type { Triage } from '@/lib/contract/triage';
import type { WaveList, WaveView } from '@/lib/contract/waves';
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
  enabled: boolean = true,
): UseQueryResult<Answers[Name]> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, name, given],
    queryFn: () => call(name, given),
    refetchInterval: everyMs,
    enabled,
  });
}

// Usage lives outside the board, so these two also ask on a timer.
export const useCard = (slug: string, id: string): UseQueryResult<CardView> =>
  useFollowing('GET /api/boards/{slug}/cards/{id}', { slug, id }, 5000);
export const useTriage = (board: string | null, enabled: boolean = true): UseQueryResult<Triage> =>
  useFollowing('GET /api/triage', { board }, 3000, enabled);
export const useActivity = (slug: string, id: string): UseQueryResult<CardActivity> =>
  useFollowing('GET /api/boards/{slug}/cards/{id}/activity', { slug, id }, 3000);

export function useControls(slug: string, id: string): { data: Controls | undefined; error: Error | null } {
  const query = useFollowing('GET /api/boards/{slug}/cards/{id}/actions', { slug, id }, 2000);
  // An answer kept from an earlier opening may name an older run.
  return { data: query.isFetchedAfterMount ? query.data : undefined, error: query.error };
}

export const useOpenWaves = (enabled: boolean): UseQueryResult<WaveList> =>
  useFollowing('GET /api/waves', {}, 30_000, enabled);

export type Paged<Page> = UseInfiniteQueryResult<InfiniteData<Page>>;

function usePages<Page extends { nextCursor: number | string | null }>(
  key: unknown[],
  ask: (cursor: number | null) => Promise<Page>,
): Paged<Page> {
  return useInfiniteQuery({
    queryKey: [FOLLOWS_BOARD, ...key],
    queryFn: ({ pageParam }) => ask(pageParam),
    initialPageParam: null as number | null,
    getNextPageParam: ({ nextCursor }) => (nextCursor === null ? null : Number(nextCursor)),
    placeholderData: keepPreviousData,
  });
}

const AUDIT_PAGE = 50;

export function useAudit(board: string | null, q: string): Paged<Answers['GET /api/audit']> {
  return usePages(['audit', board, q], (cursor) => call('GET /api/audit', { board, q, cursor, limit: AUDIT_PAGE }));
}

export function useComments(slug: string, id: string): Paged<CommentList> {
  return usePages(['comments', slug, id], (cursor) =>
    call('GET /api/boards/{slug}/cards/{id}/comments', { slug, id, cursor }),
  );
}

export function useWaves(board: string | null): Paged<WaveList> {
  return usePages(['waves', board], (cursor) => call('GET /api/waves', { board, cursor }));
}

export const useWave = (slug: string, root: string): UseQueryResult<WaveView> =>
  useFollowing('GET /api/boards/{slug}/waves/{root}', { slug, root }, 5000);

export type RunFilter = Omit<Given<'GET /api/runs'>, 'since' | 'until' | 'cursor'>;

export function useRuns(filter: RunFilter, choice: WindowChoice): Paged<RunList> {
  return usePages(['runs', filter, choice], (cursor) =>
    call('GET /api/runs', { ...filter, ...boundsOf(choice), cursor }),
  );
}

export function useFoundCards(q: string): UseQueryResult<Answers['GET /api/cards']> {
  return useQuery({
    queryKey: ['found', q],
    queryFn: () => call('GET /api/cards', { q }),
    enabled: q !== '',
  });
}

export const useBoards = (): UseQueryResult<Answers['GET /api/boards']> =>
  useQuery({ queryKey: ['boards'], queryFn: () => call('GET /api/boards', {}) });

export function useHistory(board: string, choice: WindowChoice): UseQueryResult<BoardHistory> {
  return useQuery({
    queryKey: [FOLLOWS_BOARD, 'history', board, choice],
    queryFn: () => call('GET /api/boards/{slug}/history', { slug: board, ...boundsOf(choice), tz: timeZone() }),
    refetchInterval: 30_000,
    placeholderData: keepPreviousData,
  });
}

export type CardFilters = Record<'q' | 'status' | 'profile' | 'tenant', string>;

export function useCards(slug: string, filters: CardFilters): Paged<CardList> {
  return usePages(['cards', slug, filters], (cursor) =>
    call('GET /api/boards/{slug}/cards', { slug, ...filters, cursor }),
  );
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
