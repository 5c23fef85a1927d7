import { Legend } from '@/components/ui/legend';
import { ENDING_COLORS, runLook } from '@/components/ui/states';
import { TONE_COLORS } from '@/components/ui/tone-colors';
import { axisFormat } from '@/lib/client/axis';
import { serverNow } from '@/lib/client/clock';
import { dateAndTime } from '@/lib/client/dates';
import type { ListedRun } from '@/lib/contract/runs';
import { ENDING_GROUP_NAMES, ENDING_GROUPS, endingText, groupOf } from '@/lib/rules/runs/endings';
import { lanesOf } from '@/lib/rules/runs/lanes';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { Window } from '@/lib/rules/spend/calendar';
import { usdText } from '@/lib/rules/spend/wording';
import { groupBy, unique } from '@/lib/util/collections';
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
  mostLanes?: number;
}

/** The share of the width that the thinnest bar takes on a phone. */
const THINNEST = 0.012;
/** Where the axis has its middle label: halfway to now. */
const MIDDLE = 0.42;

/** In em. A crowded lane's rows get thinner before it gets taller. */
const laneHeight = (rows: number): number => 1 + Math.max(0.9 * Math.min(rows, 8), 0.45 * rows);

interface Paint {
  name: string;
  color: string;
  fill: string;
}

/** A run that is going and not well is striped, so that it passes for no ending even in grey. */
function paintOf({ ending }: ListedRun, live: RunningCard | undefined): Paint {
  if (ending) {
    const color = ENDING_COLORS[groupOf(ending)];
    return { name: ENDING_GROUP_NAMES[groupOf(ending)], color, fill: color };
  }
  const { tone, word } = live ? runLook(live) : ({ tone: 'unknown', word: 'State unknown' } as const);
  const color = TONE_COLORS[tone];
  if (tone === 'ok') return { name: 'Running', color, fill: color };
  const pale = `color-mix(in srgb, ${color} 55%, var(--surface))`;
  return { name: word, color, fill: `repeating-linear-gradient(135deg, ${color} 0 0.3em, ${pale} 0.3em 0.5em)` };
}

/** A run is painted as paused only from when it began to wait. */
function partsOf(run: ListedRun, live: RunningCard | undefined): (Paint & { from: number })[] {
  const before = { ...paintOf(run, live && { ...live, gate: 'present', pauseIds: [] }), from: run.startedAt };
  return live?.gate === 'waiting'
    ? [before, { ...paintOf(run, live), from: live.progress.since ?? run.startedAt }]
    : [before];
}

function Axis({ window, now }: Pick<TimelineProps, 'window' | 'now'>): ReactNode {
  const { since, until } = window;
  const time = axisFormat(window, serverNow());
  const [first, middle, last] = [time(since), time(since + (until - since) * MIDDLE), time(until)];
  return (
    <div className="timeline-axis @container relative mt-[0.2em] ml-[6.7em] h-[1.3em] shrink-0 whitespace-nowrap">
      <span className="absolute">{first}</span>
      {middle !== first && middle !== last && (
        <span className="absolute -translate-x-1/2 @max-[32em]:hidden" style={{ left: `${100 * MIDDLE}%` }}>
          {middle}
        </span>
      )}
      {now === null ? (
        last !== first && <span className="absolute right-0">{last}</span>
      ) : (
        <span
          className="text-ink absolute -translate-x-1/2"
          style={{ left: `${(100 * (now - since)) / (until - since)}%` }}
        >
          now
        </span>
      )}
    </div>
  );
}

/**
 * A lane for each profile and a bar for each run, with the forecast beyond now.
 * It is sized in em, and its lanes shrink to a parent that is too low for them, to suit a wall too.
 */
export default function Timeline({ runs, window, now, liveOf, mostLanes }: TimelineProps): ReactNode {
  const { since, until } = window;
  const router = useRouter();
  const share = (at: number): number =>
    (100 * (Math.min(until, Math.max(since, at)) - since)) / Math.max(1, until - since);
  const between = (from: number, to: number): { left: string; width: string } => ({
    left: `${share(from)}%`,
    width: `${share(to) - share(from)}%`,
  });
  const rank = ({ ending }: ListedRun): number =>
    ending ? ENDING_GROUPS.indexOf(groupOf(ending)) : ENDING_GROUPS.length;
  const paints = runs
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((run) => partsOf(run, run.ending ? undefined : liveOf(run)));
  const legend = [...groupBy(paints, ({ fill }) => fill)].map(([color, same]) => ({
    color,
    name: unique(same.map(({ name }) => name)).join(' / '),
  }));

  const bar = (run: ListedRun): ReactNode => {
    const live = run.ending ? undefined : liveOf(run);
    const concern = live?.concern;
    const look = live && runLook(live);
    const parts = partsOf(run, live);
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
        {parts.map(({ from, fill }, index) => (
          <div
            key={index}
            className="absolute inset-y-[10%] min-w-[3px] rounded-[0.15em] border-r border-(--surface)"
            style={{ ...between(from, parts[index + 1]?.from ?? endedAt), background: fill }}
          />
        ))}
        {concern?.deadline && (
          <div
            className="absolute inset-y-[10%] rounded-r-[0.15em] border border-dashed"
            style={{ ...between(endedAt, concern.deadline), borderColor: parts.at(-1)?.color }}
          />
        )}
      </div>
    );
  };

  return (
    <div className="text-muted flex min-h-0 flex-col">
      <div
        role="img"
        aria-label={`A timeline of ${plural(runs.length, 'run')} since ${dateAndTime(since)}, by profile`}
        className="flex min-h-0 flex-col"
      >
        {lanesOf(runs, (until - since) * THINNEST, mostLanes).map(({ name, rows }) => (
          <div
            key={name}
            className="timeline-lane flex min-h-[1.15em] gap-[0.7em] border-b leading-[1.1]"
            style={{ height: `${laneHeight(rows.length)}em` }}
          >
            <span className="w-[6em] self-center overflow-x-clip text-ellipsis whitespace-nowrap">{name}</span>
            <div className="relative flex-1">
              <div className="absolute inset-x-0 inset-y-[min(0.45em,20%)] grid auto-rows-fr">
                {rows.map((row, index) => (
                  <div key={index} className="relative">
                    {row.map(bar)}
                  </div>
                ))}
              </div>
              {now !== null && <div className="bg-ink absolute inset-y-0 w-px" style={{ left: `${share(now)}%` }} />}
            </div>
          </div>
        ))}
        <Axis window={window} now={now} />
      </div>
      <Legend items={legend} className="timeline-legend" />
    </div>
  );
}
