'use client';

import { PauseButton } from '@/components/pauses/pause-button';
import { boardTarget, HOME, isPaused } from '@/components/pauses/targets';
import { BoardView, Today } from '@/components/board/board-page';
import { Incidents } from '@/components/incidents/incidents';
import { AwayFromHome } from '@/components/report/away';
import { LivePage } from '@/components/shell/live-page';
import { Badge } from '@/components/ui/badge';
import { lazily } from '@/components/ui/lazily';
import { Callout, Panel } from '@/components/ui/panel';
import { PAUSED_LOOK, VERDICT_LOOKS } from '@/components/ui/states';
import { useLive } from '@/lib/client/live';
import type { Snapshot } from '@/lib/contract/snapshot';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { number } from '@/lib/util/format';
import { boardPath } from '@/lib/util/paths';
import { clsx } from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';

const WallOptions = lazily(async () => (await import('./wall-options')).WallOptions);

function BoardRow({ snapshot, isStale }: { snapshot: Snapshot; isStale: boolean }): ReactNode {
  const { slug, name, recent, today } = snapshot;
  const verdict = isStale ? 'unknown' : snapshot.verdict;
  const isHalted = [HOME, boardTarget(snapshot)].some((target) => isPaused(target, snapshot.pauses));
  const figures = {
    running: snapshot.running.length,
    stopped: snapshot.blockedTotal,
    waiting: snapshot.waitingTotal,
    'lost in 24 h': recent?.lostRuns,
    [`silent ${recent?.silentReclaims === 1 ? 'reclaim' : 'reclaims'}`]: recent?.silentReclaims,
    'rate limited': recent?.rateLimited,
  };
  return (
    <li className="hover:bg-sunken relative flex min-h-11 flex-wrap items-center gap-x-4 gap-y-1 tabular-nums">
      <h3 className="flex min-w-0 grow items-center gap-3 font-semibold">
        <span className="w-20 shrink-0">
          <Badge look={isHalted && verdict === 'ok' ? PAUSED_LOOK : VERDICT_LOOKS[verdict]} />
        </span>
        <Link
          href={boardPath(slug)}
          prefetch={false}
          data-row
          className="min-w-0 wrap-anywhere after:absolute after:inset-0"
        >
          {name}
        </Link>
      </h3>
      <PauseButton
        target={boardTarget(snapshot)}
        label={null}
        className={clsx('relative lg:order-last', isHalted && 'invisible')}
      />
      {verdict !== 'unknown' && (
        <p className="text-muted flex flex-wrap gap-x-4 text-[13px]">
          {Object.entries(figures).map(([label, count]) => (
            <span key={label} className="lg:min-w-22 lg:text-right">
              <b className={clsx(count ? 'text-ink font-semibold' : 'font-normal')}>
                {count === undefined ? '?' : number(count)}
              </b>{' '}
              {label}
            </span>
          ))}
          <span className="lg:w-36 lg:text-right">
            <b className="text-ink font-semibold">{today ? usdText(totalOf([today])) : '?'}</b> today
          </span>
        </p>
      )}
    </li>
  );
}

export function HomePage(): ReactNode {
  const live = useLive([]);
  if (live.snapshots.length === 1) return <BoardView live={live} />;
  return (
    <LivePage
      live={live}
      title="Boards"
      hasVerdict
      controls={live.snapshots[0] && !isPaused(HOME, live.snapshots[0].pauses) && <PauseButton target={HOME} />}
      aside={<Today live={live} board={null} />}
    >
      {live.snapshots.length === 0 && !live.isStale && (
        <Callout tone="unknown">Every board of this Hermes home is archived, so there is nothing to watch.</Callout>
      )}
      <Incidents live={live} />
      <AwayFromHome />
      {live.snapshots.length > 0 && (
        <Panel title="Every board" count={live.snapshots.length}>
          <ul className="rows">
            {live.snapshots.map((snapshot) => (
              <BoardRow key={snapshot.slug} snapshot={snapshot} isStale={live.isStale} />
            ))}
          </ul>
        </Panel>
      )}
      <WallOptions boards={live.allBoards} />
    </LivePage>
  );
}
