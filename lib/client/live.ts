import type { Pulse, Snapshot } from '@/lib/contract/snapshot';
import { STALE_DATA_SECONDS } from '@/lib/rules/context';
import { worstBoardFirst, worstVerdict, type Verdict } from '@/lib/rules/verdict/verdict';
import { skipToken, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { mark, secondsSince, setServerTime, useTimed, type Mark } from './clock';
import { connect } from './connection';
import { refresherFor } from './queries';
import { useSession } from './session';

/** Browsers wake a hidden tab's timers only once a minute. */
const HIDDEN_STALE_SECONDS = 90;

interface Feed {
  snapshots: Snapshot[];
  /** The last pulse; null before the first. */
  heard: { boards: Pulse['boards']; at: Mark } | null;
  isStreamBroken: boolean;
}

const EMPTY_FEED: Feed = { snapshots: [], heard: null, isStreamBroken: false };

export interface Live {
  /** Worst first. */
  snapshots: Snapshot[];
  allBoards: Pulse['boards'];
  nameOf: (slug: string) => string;
  /** Boards that were asked for and do not exist. */
  missing: string[];
  isLoading: boolean;
  isStreamBroken: boolean;
  /** The server has not been heard from for too long, so nothing here can be trusted. */
  isStale: boolean;
  verdict: Verdict;
  /** The age of the oldest board's last good read; null if one has had none. */
  ageSeconds: () => number | null;
}

/** Streams these boards (all, if none is named) into the query cache. A page calls it once. */
export function useLive(boards: string[], alwaysStreams: boolean = false): Live {
  const client = useQueryClient();
  const { build } = useSession().info;
  const scope = boards.join();
  const feed = useQuery<Feed>({ queryKey: ['live', scope], queryFn: skipToken, gcTime: 0 }).data ?? EMPTY_FEED;
  const [openedAt] = useState(mark);

  useEffect(() => {
    const update = (change: (feed: Feed) => Partial<Feed>): void =>
      void client.setQueryData<Feed>(['live', scope], (old = EMPTY_FEED) => ({ ...old, ...change(old) }));
    const refresh = refresherFor(client);
    return connect(scope ? scope.split(',') : [], alwaysStreams, {
      onStreamChange: (isStreamBroken) => update(() => ({ isStreamBroken })),
      onSnapshot: (snapshot) => {
        update(({ snapshots }) => ({
          snapshots: [...snapshots.filter(({ slug }) => slug !== snapshot.slug), snapshot].sort((a, b) =>
            a.slug.localeCompare(b.slug),
          ),
        }));
        refresh();
      },
      onPulse: (pulse) => {
        if (pulse.build !== build) location.reload();
        setServerTime(pulse);
        update(({ snapshots }) => ({
          heard: { boards: pulse.boards, at: mark() },
          snapshots: snapshots.filter(({ slug }) => pulse.boards.some((board) => board.slug === slug)),
        }));
      },
    });
  }, [client, scope, alwaysStreams, build]);

  const { heard, isStreamBroken } = feed;
  const isStale = useTimed(() => {
    const isPolling = typeof document !== 'undefined' && document.hidden && !alwaysStreams;
    return secondsSince(heard?.at ?? openedAt) >= (isPolling ? HIDDEN_STALE_SECONDS : STALE_DATA_SECONDS);
  });
  const snapshots = heard ? feed.snapshots.toSorted(worstBoardFirst) : [];
  const missing = heard ? boards.filter((slug) => !heard.boards.some((board) => board.slug === slug)) : [];
  const ages = heard?.boards.filter(({ slug }) => !scope || boards.includes(slug)).map((board) => board.ageSeconds);
  return {
    ...{ snapshots, missing, isStale, isStreamBroken },
    allBoards: heard?.boards ?? [],
    nameOf: (slug) => heard?.boards.find((board) => board.slug === slug)?.name ?? slug,
    isLoading: !heard && !isStale,
    verdict: isStale || missing.length ? 'unknown' : worstVerdict(snapshots.map(({ verdict }) => verdict)),
    ageSeconds: () =>
      !heard || !ages || ages.includes(null)
        ? null
        : Math.floor(Math.max(0, ...ages.map(Number)) + secondsSince(heard.at)),
  };
}
