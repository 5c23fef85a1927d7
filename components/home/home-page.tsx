'use client';

import { BoardView } from '@/components/board/board-page';
import { DispatcherTag } from '@/components/board/dispatcher-panel';
import { LivePage } from '@/components/shell/live-page';
import { Badge } from '@/components/ui/badge';
import { Callout, Figure } from '@/components/ui/panel';
import { TONE_BOX, VERDICT_LOOKS } from '@/components/ui/states';
import { useLive } from '@/lib/client/live';
import type { Snapshot } from '@/lib/contract/snapshot';
import { coverageText, usdText } from '@/lib/rules/spend/wording';
import { number, plural } from '@/lib/util/format';
import { boardPath } from '@/lib/util/paths';
import { clsx } from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { WallOptions } from './wall-options';

function BoardTile({ snapshot, isStale }: { snapshot: Snapshot; isStale: boolean }): ReactNode {
  const { slug, name, headline, conditionsTotal, dispatcher, recent, today } = snapshot;
  const verdict = isStale ? 'unknown' : snapshot.verdict;
  return (
    <li
      className={clsx(
        'hover:border-edge relative grid items-center gap-x-8 gap-y-3 rounded-lg border p-4 lg:grid-cols-[minmax(0,1fr)_38rem]',
        TONE_BOX[verdict],
      )}
    >
      <div className="grid gap-1">
        <h2 className="flex items-center gap-2 text-lg font-semibold">
          <Badge look={VERDICT_LOOKS[verdict]} />
          <Link
            href={boardPath(slug)}
            prefetch={false}
            data-row
            className="min-w-0 wrap-anywhere after:absolute after:inset-0"
          >
            {name}
          </Link>
        </h2>
        <p>
          {isStale && 'When last heard: '}
          {headline}{' '}
          {conditionsTotal > 1 && (
            <span className="text-muted">And {plural(conditionsTotal - 1, 'other reason')}.</span>
          )}
        </p>
        {dispatcher && (
          <p className="note flex items-center gap-1.5">
            Dispatcher <DispatcherTag dispatcher={dispatcher} />
          </p>
        )}
      </div>
      {dispatcher && (
        <div className="grid grid-cols-3 gap-3 sm:grid-cols-[1fr_1fr_1fr_1.5fr_2.2fr]">
          <Figure label="Running" value={number(snapshot.running.length)} />
          <Figure label="Stopped" value={number(snapshot.blockedTotal)} />
          <Figure label="Waiting" value={number(snapshot.waitingTotal)} />
          <Figure label="Silent reclaims" value={recent ? number(recent.silentReclaims) : '?'}>
            in 24 hours
          </Figure>
          <div className="max-sm:col-span-2">
            <Figure label="Spent today, est." value={today ? usdText(today) : '?'}>
              {today && coverageText(today)}
            </Figure>
          </div>
        </div>
      )}
    </li>
  );
}

export function HomePage(): ReactNode {
  const live = useLive([]);
  if (live.snapshots.length === 1) return <BoardView live={live} />;
  return (
    <LivePage live={live} title="Boards">
      {live.snapshots.length === 0 && !live.isStale && (
        <Callout tone="unknown">Every board of this Hermes home is archived, so there is nothing to watch.</Callout>
      )}
      <ul className="grid gap-3">
        {live.snapshots.map((snapshot) => (
          <BoardTile key={snapshot.slug} snapshot={snapshot} isStale={live.isStale} />
        ))}
      </ul>
      <WallOptions boards={live.allBoards} />
    </LivePage>
  );
}
