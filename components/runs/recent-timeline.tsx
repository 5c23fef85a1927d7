import { call } from '@/lib/client/api';
import { serverNow, useTimed } from '@/lib/client/clock';
import type { Snapshot } from '@/lib/contract/snapshot';
import { spanFor } from '@/lib/rules/runs/lanes';
import { duration } from '@/lib/util/format';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { AllRuns } from './all-runs';
import Timeline, { type TimelineProps } from './timeline';

const BARS = 400;
/** How much of the width lies beyond now. */
const FUTURE_SHARE = 0.2;

interface RecentProps {
  snapshots: Snapshot[];
  /** Wraps the timeline, where there is one to show. `rest` offers the runs that did not fit. */
  children: (timeline: ReactNode, caption: string, rest: ReactNode) => ReactNode;
}

export default function RecentTimeline({ snapshots, children }: RecentProps): ReactNode {
  const board = snapshots.length === 1 ? snapshots[0]?.slug : undefined;
  const going = snapshots.map(({ running }) => running.map(({ runId }) => runId)).join();
  const { data } = useQuery({
    queryKey: ['timeline', board, going],
    queryFn: () => call('GET /api/runs', { board, limit: BARS }),
    refetchInterval: 30_000,
    placeholderData: (last) => last,
  });
  const now = useTimed(() => Math.ceil(serverNow() / 10) * 10);
  const runs = data?.runs.filter((run) => snapshots.some(({ slug }) => slug === run.board)) ?? [];
  if (!data || runs.length === 0) return null;

  const span = spanFor(runs, now);
  const shown = runs.filter(({ endedAt }) => (endedAt ?? now) > now - span);
  const isCut = data.total > BARS && shown.length === runs.length;
  const liveOf: TimelineProps['liveOf'] = (run) =>
    snapshots.find(({ slug }) => slug === run.board)?.running.find(({ runId }) => runId === run.runId);
  return children(
    <Timeline
      runs={shown}
      now={now}
      window={{ since: now - span, until: now + span * FUTURE_SHARE }}
      liveOf={liveOf}
    />,
    isCut ? `The newest ${BARS} runs` : `The last ${duration(span)}`,
    isCut && <AllRuns title={`Runs of the last ${duration(span)}`} filter={{ board }} since={now - span} />,
  );
}
