import type { Pause } from '@/lib/contract/pauses';
import type { Snapshot } from '@/lib/contract/snapshot';
import { covers } from '@/lib/rules/pauses/pause';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call } from './api';

type Scoped = Pick<Pause, 'scope' | 'board' | 'profile' | 'cardId'>;

/** The runs that a pause would cover. */
export interface Reach {
  gated: RunningCard[];
  ungated: RunningCard[];
  /** The names of boards in its scope that cannot be read. */
  unreadable: string[];
}

async function snapshotsOf(board: string | null): Promise<Snapshot[]> {
  const slugs = board ? [board] : (await call('GET /api/boards', {})).boards.map(({ slug }) => slug);
  return Promise.all(slugs.map((slug) => call('GET /api/boards/{slug}', { slug })));
}

async function reachOf(target: Scoped): Promise<Reach> {
  const { scope, board, cardId: root } = target;
  const [snapshots, wave] = await Promise.all([
    snapshotsOf(board),
    scope === 'wave' && board && root ? call('GET /api/boards/{slug}/waves/{root}', { slug: board, root }) : null,
  ]);
  const members = new Set(wave?.cards.map(({ id }) => id));
  const runs = snapshots.flatMap(({ slug, running }) =>
    running.filter(({ id, profile }) =>
      covers(target, { board: slug, cardId: id, profile, wave: members.has(id) ? root : null }),
    ),
  );
  return {
    gated: runs.filter(({ gate }) => gate !== 'none'),
    ungated: runs.filter(({ gate }) => gate === 'none'),
    unreadable: snapshots.filter(({ verdict }) => verdict === 'unknown').map(({ name }) => name),
  };
}

/** Asked afresh for each dialog, since a page streams only its own boards, and then left as the person saw it. */
export const useReach = (target: Scoped): UseQueryResult<Reach> =>
  useQuery({
    queryKey: ['reach', target],
    queryFn: () => reachOf(target),
    gcTime: 0,
    staleTime: Infinity,
  });

/** The profiles that have a card running or waiting. */
export const useBusyProfiles = (enabled: boolean): UseQueryResult<string[]> =>
  useQuery({
    queryKey: ['busy-profiles'],
    queryFn: async () => {
      const cards = (await snapshotsOf(null)).flatMap(({ running, waiting }) => [...running, ...waiting]);
      return [...new Set(cards.flatMap(({ profile }) => profile ?? []))].sort();
    },
    enabled,
  });
