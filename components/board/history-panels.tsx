import { Chart } from '@/components/ui/chart';
import { Loaded } from '@/components/ui/loaded';
import { Panel, Remark } from '@/components/ui/panel';
import { WindowPicker } from '@/components/ui/window-picker';
import { clockTime, dateAndTime, shortDate } from '@/lib/client/dates';
import { useHistory } from '@/lib/client/queries';
import type { WindowChoice } from '@/lib/client/windows';
import type { BoardHistory, Snapshot } from '@/lib/contract/snapshot';
import { ENDING_GROUP_NAMES, ENDING_GROUPS, endingText, type EndingGroup } from '@/lib/rules/runs/endings';
import { duration, number, plural } from '@/lib/util/format';
import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { EstimatesPanel } from './estimates-panel';
import { useFilters } from './filter-bar';
import { ReclaimFeed } from './reclaim-feed';

const COLORS: Record<EndingGroup, string> = {
  finished: 'var(--bar-good)',
  handed_off: 'var(--bar-passed)',
  silent_reclaim: 'var(--act-fill)',
  rate_limited: 'var(--watch-fill)',
  failed: 'var(--bar-failed)',
};
const SERIES = ENDING_GROUPS.map((key) => ({ key, name: ENDING_GROUP_NAMES[key], color: COLORS[key] }));

function WindowCounts({ history: { counts } }: { history: BoardHistory }): ReactNode {
  const { filters, setFilters } = useFilters();
  const tiles = [
    ['silent_reclaim', 'Silent reclaims', counts.silentReclaims],
    ['rate_limited', 'Rate limited', counts.rateLimited],
    ['block', 'Blocks', counts.blocks],
    ['finished', 'Finished', counts.finished],
  ] as const;
  return (
    <div className="flex justify-between border-t px-2 py-1.5">
      {tiles.map(([had, label, count]) => (
        <button
          key={had}
          aria-pressed={filters.had === had}
          className={clsx('hover:bg-sunken rounded-md px-2 py-1 text-left', filters.had === had && 'bg-sunken')}
          onClick={() =>
            setFilters({ had: filters.had === had ? null : had, q: '', status: '', profile: '', tenant: '' })
          }
        >
          <span className="block text-2xl font-semibold tabular-nums">{number(count)}</span>{' '}
          <span className="note underline decoration-dotted underline-offset-2">{label}</span>
        </button>
      ))}
    </div>
  );
}

function Endings({ history }: { history: BoardHistory }): ReactNode {
  const { endings, buckets, bucketSeconds, counts, since, until } = history;
  if (endings.length === 0) return <Remark>No run ended in this window.</Remark>;
  const formatTime = bucketSeconds >= 86400 ? shortDate : until - since > 90_000 ? dateAndTime : clockTime;
  return (
    <>
      <Chart
        label="Runs over time, by how they ended. The list below has the totals."
        rows={buckets}
        series={SERIES}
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
      {counts.lostRuns > 0 && (
        <Remark>
          {plural(counts.lostRuns, 'run')} and {duration(counts.lostSeconds)} of work bought nothing.{' '}
          {counts.blocks > (endings.find(({ ending }) => ending === 'blocked')?.runs ?? 0) &&
            'Blocks include the times that Hermes gave up on a card.'}
        </Remark>
      )}
    </>
  );
}

interface HistoryProps {
  snapshot: Snapshot;
  choice: WindowChoice;
  onChoose: (choice: WindowChoice) => void;
}

export function HistoryPanels({ snapshot, choice, onChoose }: HistoryProps): ReactNode {
  const query = useHistory(snapshot.slug, choice);
  const visit =
    choice.since === null
      ? 'This is your first visit from this browser, so these are the last 24 hours.'
      : `You were last here on ${dateAndTime(choice.since)}.`;
  return (
    <>
      <Panel title="How runs ended" aside={<WindowPicker choice={choice} onChange={onChoose} offersLastVisit />}>
        {choice.window === 'visit' && <Remark>{visit}</Remark>}
        <Loaded query={query}>
          {(history) => (
            <>
              {!history.isComplete && (
                <Remark>The history has not all been read, so these counts may be too low.</Remark>
              )}
              <WindowCounts history={history} />
              <Endings history={history} />
            </>
          )}
        </Loaded>
      </Panel>
      {query.data && <ReclaimFeed board={snapshot.slug} history={query.data} />}
      {query.data && <EstimatesPanel history={query.data} snapshot={snapshot} />}
    </>
  );
}
