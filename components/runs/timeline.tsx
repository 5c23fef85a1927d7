import { Legend } from '@/components/ui/legend';
import { ENDING_COLORS, runLook } from '@/components/ui/states';
import { clockTime, dateAndTime } from '@/lib/client/dates';
import type { ListedRun } from '@/lib/contract/runs';
import { ENDING_GROUP_NAMES, ENDING_GROUPS, endingText, groupOf } from '@/lib/rules/runs/endings';
import { lanesOf } from '@/lib/rules/runs/lanes';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { Window } from '@/lib/rules/spend/calendar';
import { usdText } from '@/lib/rules/spend/wording';
import { duration, plural } from '@/lib/util/format';
import { cardPath } from '@/lib/util/paths';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';

export interface TimelineProps {
  runs: ListedRun[];
  window: Window;
  /** Null for a timeline that lies wholly in the past. */
  now: number | null;
  /** The state and the deadline of a run that is going. */
  liveOf: (run: ListedRun) => RunningCard | undefined;
}

const TONE_COLORS = {
  paused: 'var(--bar-paused)',
  ok: 'var(--ok)',
  act: 'var(--act-fill)',
  watch: 'var(--watch-fill)',
  unknown: 'var(--unknown)',
};

/** A lane for each profile and a bar for each run, with the forecast beyond now. Sized in em, to suit a wall too. */
export default function Timeline({ runs, window: { since, until }, now, liveOf }: TimelineProps): ReactNode {
  const router = useRouter();
  const share = (at: number): number =>
    (100 * (Math.min(until, Math.max(since, at)) - since)) / Math.max(1, until - since);
  const between = (from: number, to: number): { left: string; width: string } => ({
    left: `${share(from)}%`,
    width: `${share(to) - share(from)}%`,
  });
  const time = until - since > 100_000 ? dateAndTime : clockTime;
  const groups = ENDING_GROUPS.filter((group) => runs.some(({ ending }) => ending && groupOf(ending) === group));
  const legend = [
    ...groups.map((group) => ({ name: ENDING_GROUP_NAMES[group], color: ENDING_COLORS[group] })),
    ...(runs.some((run) => !run.ending && liveOf(run)?.gate === 'waiting')
      ? [{ name: 'Paused', color: TONE_COLORS.paused }]
      : []),
    ...(runs.some(({ ending }) => !ending) ? [{ name: 'Running', color: TONE_COLORS.ok }] : []),
  ];

  const bar = (run: ListedRun): ReactNode => {
    const live = run.ending ? undefined : liveOf(run);
    const concern = live?.concern;
    const look = live && runLook(live);
    const color = run.ending ? ENDING_COLORS[groupOf(run.ending)] : TONE_COLORS[look?.tone ?? 'unknown'];
    const endedAt = run.endedAt ?? now ?? until;
    const facts = [
      run.title,
      run.ending ? endingText(run.ending, run.exitCode) : 'Running',
      look?.word,
      duration(endedAt - run.startedAt),
      run.spend && usdText(run.spend),
    ];
    return (
      <div
        key={`${run.board} ${run.runId} ${run.startedAt}`}
        className="timeline-run cursor-pointer"
        title={facts.filter(Boolean).join(' · ')}
        onClick={() => router.push(cardPath(run.board, run.cardId))}
      >
        <div
          className="absolute inset-y-0 min-w-[3px] rounded-[0.15em] border-r border-(--surface)"
          style={{ ...between(run.startedAt, endedAt), background: color }}
        />
        {concern?.deadline && (
          <div
            className="absolute inset-y-0 rounded-r-[0.15em] border border-dashed"
            style={{ ...between(endedAt, concern.deadline), borderColor: color }}
          />
        )}
      </div>
    );
  };

  return (
    <div className="text-muted">
      <div
        role="img"
        aria-label={`A timeline of ${plural(runs.length, 'run')} since ${dateAndTime(since)}, by profile`}
        className="grid grid-cols-[minmax(0,6em)_minmax(0,1fr)] gap-x-[0.7em]"
      >
        {lanesOf(runs).map(({ profile, rows }) => (
          <div key={profile} className="col-span-2 grid grid-cols-subgrid border-b">
            <span className="self-center truncate py-[0.3em]">{profile ?? 'no profile'}</span>
            <div className="relative grid content-center gap-[0.17em] py-[0.4em]">
              {rows.map((row, index) => (
                <div key={index} className="timeline-row relative h-[0.75em]">
                  {row.map(bar)}
                </div>
              ))}
              {now !== null && <div className="bg-ink absolute inset-y-0 w-px" style={{ left: `${share(now)}%` }} />}
            </div>
          </div>
        ))}
        <div className="relative col-start-2 mt-[0.3em] h-[1.4em] whitespace-nowrap">
          <span className="absolute">{time(since)}</span>
          <span className="absolute left-[42%] -translate-x-1/2 max-sm:hidden">
            {time(since + (until - since) * 0.42)}
          </span>
          {now === null ? (
            <span className="absolute right-0">{time(until)}</span>
          ) : (
            <span className="text-ink absolute -translate-x-1/2" style={{ left: `${share(now)}%` }}>
              now
            </span>
          )}
        </div>
      </div>
      <Legend items={legend} className="timeline-legend" />
    </div>
  );
}
