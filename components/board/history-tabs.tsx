import EstimatesPanel from '@/components/spend/estimates-panel';
import { Chart } from '@/components/ui/chart';
import { Loaded } from '@/components/ui/loaded';
import { Panel, Remark } from '@/components/ui/panel';
import { ENDING_COLORS } from '@/components/ui/states';
import { WindowPicker } from '@/components/ui/window-picker';
import { axisFormat } from '@/lib/client/axis';
import { serverNow } from '@/lib/client/clock';
import { dateAndTime, shortDate } from '@/lib/client/dates';
import { useHistory } from '@/lib/client/queries';
import type { WindowChoice } from '@/lib/client/windows';
import type { BoardHistory, Snapshot } from '@/lib/contract/snapshot';
import { ENDING_GROUP_NAMES, ENDING_GROUPS, endingText } from '@/lib/rules/runs/endings';
import { duration, number, plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { ReclaimFeed } from './reclaim-feed';

const SERIES = ENDING_GROUPS.map((key) => ({ key, name: ENDING_GROUP_NAMES[key], color: ENDING_COLORS[key] }));

export interface WindowProps {
  snapshot: Snapshot;
  choice: WindowChoice;
  onChoose: (choice: WindowChoice) => void;
}

function Endings({
  history: { endings, buckets, bucketSeconds, counts, since, until },
}: {
  history: BoardHistory;
}): ReactNode {
  const formatTime = bucketSeconds >= 86400 ? shortDate : axisFormat({ since, until }, serverNow());
  return (
    <Panel
      title="How runs ended"
      aside={
        counts.lostRuns > 0 &&
        `${plural(counts.lostRuns, 'run')} and ${duration(counts.lostSeconds)} of work bought nothing`
      }
    >
      <Chart
        label="Runs over time, by how they ended. The list below has the totals."
        rows={buckets}
        series={SERIES.filter(({ key }) => buckets.some((bucket) => bucket[key] > 0))}
        formatTime={formatTime}
        formatValue={number}
      />
      <ul className="grid gap-0.5 border-t px-4 py-2.5 text-[13px]">
        {endings.map(({ ending, exitCode, runs }) => (
          <li key={`${ending} ${exitCode}`} className="flex justify-between gap-3">
            {endingText(ending, exitCode)} <span className="tabular-nums">{number(runs)}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Windowed({
  snapshot,
  choice,
  onChoose,
  children,
}: WindowProps & { children: (history: BoardHistory) => ReactNode }): ReactNode {
  const query = useHistory(snapshot.slug, choice);
  const visit =
    choice.since === null
      ? 'This is your first visit from this browser, so these are the last 24 hours.'
      : `You were last here on ${dateAndTime(choice.since)}.`;
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <WindowPicker choice={choice} onChange={onChoose} offersLastVisit />
        <span className="note">
          {choice.window === 'visit' && visit}{' '}
          {query.data?.isComplete === false && 'The history has not all been read, so these may be too low.'}
        </span>
      </div>
      <Loaded query={query}>{children}</Loaded>
    </>
  );
}

export function ReclaimsTab(props: WindowProps): ReactNode {
  return (
    <Windowed {...props}>
      {(history) =>
        history.endings.length === 0 ? (
          <p className="text-muted">No run ended in this window.</p>
        ) : (
          <div className="grid items-start gap-4 lg:grid-cols-2">
            {history.reclaims.length > 0 ? (
              <ReclaimFeed board={props.snapshot.slug} history={history} />
            ) : (
              <p className="text-muted">No run was silently reclaimed in this window.</p>
            )}
            <Endings history={history} />
          </div>
        )
      }
    </Windowed>
  );
}

export function EstimatesTab(props: WindowProps): ReactNode {
  const { estimates: now, usageProblems } = props.snapshot;
  return (
    <Windowed {...props}>
      {({ estimates, measured }) => (
        <EstimatesPanel estimates={estimates} measured={measured} atRisk={now?.atRisk}>
          {usageProblems.length > 0 && <Remark>{usageProblems.map(({ message }) => message).join(' ')}</Remark>}
        </EstimatesPanel>
      )}
    </Windowed>
  );
}
