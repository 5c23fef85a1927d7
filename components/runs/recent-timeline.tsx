import { call } from '@/lib/client/api';
import { serverNow, useTimed } from '@/lib/client/clock';
import type { ListedRun, RunList } from '@/lib/contract/runs';
import type { Snapshot } from '@/lib/contract/snapshot';
import { spanFor } from '@/lib/rules/runs/lanes';
import { duration } from '@/lib/util/format';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { RunsButton } from './runs-button';
import Timeline, { type TimelineProps } from './timeline';

const BARS = 400;
/** How much of the width lies beyond now. */
const FUTURE_SHARE = 0.2;

interface RecentProps extends Pick<TimelineProps, 'mostLanes'> {
  snapshots: Snapshot[];
  /** Wraps the timeline, where there is one to show. `rest` offers the runs that did not fit. */
  children: (timeline: ReactNode, caption: string, rest: ReactNode) => ReactNode;
}

/** The newest runs. Where those are not all, `olderLost` has the lost ones that they leave out. */
async function recentRuns(board: string | undefined): Promise<RunList & { olderLost: ListedRun[] }> {
  const newest = await call('GET /api/runs', { board, limit: BARS });
  if (newest.total <= BARS) return { ...newest, olderLost: [] };
  const keyOf = (run: ListedRun): string => `${run.board} ${run.runId} ${run.startedAt}`;
  const known = new Set(newest.runs.map(keyOf));
  const lost = await call('GET /api/runs', { board, limit: BARS, only: 'lost' });
  return { ...newest, olderLost: lost.runs.filter((run) => !known.has(keyOf(run))) };
}

export default function RecentTimeline({ snapshots, mostLanes, children }: RecentProps): ReactNode {
  const board = snapshots.length === 1 ? snapshots[0]?.slug : undefined;
  const going = snapshots.map(({ running }) => running.map(({ runId }) => runId)).join();
  const { data } = useQuery({
    queryKey: ['timeline', board, going],
    queryFn: () => recentRuns(board),
    refetchInterval: 30_000,
    placeholderData: (last) => last,
  });
  const now = useTimed(() => Math.ceil(serverNow() / 10) * 10);
  const isOwn = (run: ListedRun): boolean => snapshots.some(({ slug }) => slug === run.board);
  const runs = data?.runs.filter(isOwn) ?? [];
  if (!data || runs.length === 0) return null;

  const span = spanFor(runs, now);
  const isInSpan = ({ endedAt }: ListedRun): boolean => (endedAt ?? now) > now - span;
  const olderLost = data.olderLost.filter(isOwn).filter(isInSpan);
  const isCut = data.total > BARS && runs.every(isInSpan);
  const liveOf: TimelineProps['liveOf'] = (run) =>
    snapshots.find(({ slug }) => slug === run.board)?.running.find(({ runId }) => runId === run.runId);
  return children(
    <Timeline
      runs={[...runs.filter(isInSpan), ...olderLost]}
      mostLanes={mostLanes}
      now={now}
      window={{ since: now - span, until: now + span * FUTURE_SHARE }}
      liveOf={liveOf}
    />,
    isCut
      ? `The newest ${BARS} runs${olderLost.length > 0 ? ', and earlier lost ones' : ''}`
      : `The last ${duration(span)}`,
    isCut && (
      <RunsButton list={{ title: `Runs of the last ${duration(span)}`, filter: { board }, since: now - span }} />
    ),
  );
}
