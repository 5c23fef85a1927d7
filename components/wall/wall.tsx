'use client';

import { VerdictTab } from '@/components/shell/verdict-tab';
import { lazily } from '@/components/ui/lazily';
import { lookOf, PAUSED_LOOK, VERDICT_LOOKS } from '@/components/ui/states';
import { Until } from '@/components/ui/time';
import { serverNow, useTimed } from '@/lib/client/clock';
import { clockTime } from '@/lib/client/dates';
import { useLive, type Live } from '@/lib/client/live';
import { useSession } from '@/lib/client/session';
import { useWakeLock } from '@/lib/client/wake-lock';
import { sumOf } from '@/lib/util/collections';
import { countdown, duration } from '@/lib/util/format';
import { WifiOff } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { wallContent, type Hides, type WallPause, type WallRow } from './content';

const RecentTimeline = lazily(() => import('@/components/runs/recent-timeline'));

/** As many as can be named above the axis at 16:9. */
const LANES = 8;

function Row({ row, showsBoard, isWorst }: { row: WallRow; showsBoard: boolean; isWorst: boolean }): ReactNode {
  const { text, isTitle, seenBy, cost, board, since, deadline } = row;
  const { icon: Icon, word, tone } = lookOf(row);
  const time = useTimed(() => {
    const now = serverNow();
    if (deadline !== undefined) return deadline > now ? `in ${countdown(deadline - now)}` : 'due now';
    if (since === undefined) return '';
    return row.kind === 'lost_together' ? `${duration(now - since)} ago` : `for ${duration(now - since)}`;
  });
  return (
    <li data-edge={tone} data-tone={isWorst ? tone : undefined}>
      <Icon role="img" aria-label={word} />
      <span className="wall-text">
        {isTitle && `${word}: `}
        {text}
      </span>
      <span className="wall-aside" data-roomy={(isTitle && Boolean(seenBy)) || undefined}>
        {seenBy && <span>Seen by {seenBy}</span>}
        {showsBoard && <span>{board}</span>}
      </span>
      <span className="wall-time">{cost ?? time}</span>
    </li>
  );
}

function PauseRow({ pause: { isIncident, text, detail, until } }: { pause: WallPause }): ReactNode {
  return (
    <li className="wall-pause" data-edge={isIncident ? 'act' : 'paused'}>
      <PAUSED_LOOK.icon role="img" aria-label={PAUSED_LOOK.word} />
      <span className="wall-lines">
        <span className="wall-text">{text}</span>
        <span className="wall-text font-medium">{detail}</span>
      </span>
      <span className="wall-time">until {until === null ? 'resumed' : <Until at={until} />}</span>
    </li>
  );
}

function Footer({ live, more }: { live: Live; more: string }): ReactNode {
  const { isDemo, frozenAt } = useSession().info;
  const age = useTimed(live.ageSeconds);
  const clock = useTimed(() => (live.isLoading ? '' : clockTime(serverNow())));
  const facts = [
    isDemo && 'Demo',
    frozenAt !== null && 'Clock frozen',
    age === null ? 'No data' : `Read ${duration(age)} ago`,
    clock,
  ];
  return (
    <div className="wall-footer">
      <span className="font-bold text-white">{more}</span>
      <span>{facts.filter(Boolean).join(' · ')}</span>
    </div>
  );
}

export function Wall({ boards, hides }: { boards: string[]; hides: Hides }): ReactNode {
  const live = useLive(boards, true);
  useWakeLock();
  const { sentence, figures, rows, pauses, more } = wallContent(live.snapshots, live.missing, hides);
  const { icon, word } = VERDICT_LOOKS[live.verdict];
  const Icon = live.isStale ? WifiOff : icon;
  const verdict = live.verdict === 'ok' || live.verdict === 'unknown' ? sentence : `${word.toUpperCase()}: ${sentence}`;
  return (
    <main className="wall" data-stale={live.isStale || undefined}>
      <VerdictTab live={live} name="Wall" />
      <h1 className="wall-verdict" data-tone={live.isLoading ? 'ok' : live.verdict} aria-live="polite">
        <Icon />
        {live.isStale ? 'STALE: server not answering' : live.isLoading ? 'Connecting' : verdict}
      </h1>
      <dl
        className="wall-figures"
        style={
          {
            '--characters': sumOf(figures, ({ value, part = '' }) => (value?.length ?? 1) + part.length / 2),
          } as CSSProperties
        }
      >
        {figures.map(({ label, value, per, part }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd data-words={value === null || undefined}>
              {value ?? 'unknown'}
              {per && <small>/{per}</small>}
              {part && <small> {part}</small>}
            </dd>
          </div>
        ))}
      </dl>
      <div className="grid min-h-0 grid-cols-1 grid-rows-1">
        {rows.length + pauses.length === 0 && live.verdict === 'ok' ? (
          <div className="wall-calm">
            {live.snapshots.every(({ running }) => running.length === 0) && <p>Nothing is running.</p>}
            <RecentTimeline snapshots={live.snapshots} mostLanes={LANES}>
              {(timeline) => (
                <div inert className="flex min-h-0 flex-col">
                  {timeline}
                </div>
              )}
            </RecentTimeline>
          </div>
        ) : (
          <ul className="wall-rows">
            {rows.map((row, index) => (
              <Row
                key={row.id}
                isWorst={index === 0}
                row={row}
                showsBoard={live.snapshots.length !== 1 || live.missing.length > 0}
              />
            ))}
            {pauses.map((pause) => (
              <PauseRow key={pause.id} pause={pause} />
            ))}
          </ul>
        )}
      </div>
      <Footer live={live} more={more} />
    </main>
  );
}
