import { Pauses } from '@/components/pauses/pauses';
import { Skeleton } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { useTimed } from '@/lib/client/clock';
import type { Live } from '@/lib/client/live';
import type { Pause } from '@/lib/contract/pauses';
import { STALE_DATA_SECONDS } from '@/lib/rules/context';
import { duration } from '@/lib/util/format';
import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { VerdictTab } from './verdict-tab';

function Freshness({ live }: { live: Live }): ReactNode {
  const age = useTimed(live.ageSeconds);
  const isOld = live.isStale || age === null || age >= STALE_DATA_SECONDS;
  const state = live.isLoading
    ? 'Connecting'
    : live.isStale
      ? 'Stale'
      : live.verdict === 'unknown'
        ? 'Not readable'
        : isOld
          ? 'Stale'
          : live.isStreamBroken
            ? 'Reconnecting'
            : 'Live';
  const dot = {
    Connecting: 'bg-edge',
    Stale: 'bg-unknown',
    'Not readable': 'bg-unknown',
    Reconnecting: 'bg-watch-fill',
    Live: 'bg-ok',
  }[state];
  return (
    <p className="note flex items-center gap-1.5 whitespace-nowrap tabular-nums" data-testid="freshness">
      <span className={clsx('size-2 rounded-full', dot)} />
      {state}
      {!live.isLoading && (age === null ? ' · not read yet' : ` · read ${duration(age)} ago`)}
    </p>
  );
}

interface LivePageProps {
  live: Live;
  title: string;
  above?: ReactNode;
  controls?: ReactNode;
  aside?: ReactNode;
  /** The page's verdict lists the pauses itself. */
  hasVerdict?: boolean;
  /** Which pauses belong on a page that is about less than a board. */
  showsPause?: (pause: Pause) => boolean;
  children: ReactNode;
}

/** A page's heading, with the age of its data and what to show when there is none. */
export function LivePage({
  live,
  title,
  above,
  controls,
  aside,
  hasVerdict,
  showsPause,
  children,
}: LivePageProps): ReactNode {
  return (
    <>
      <VerdictTab live={live} name={title} />
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="min-w-0">
          {above}
          <h1 dir="auto" className="text-xl font-semibold tracking-tight wrap-anywhere">
            {title}
          </h1>
        </div>
        {!live.isLoading && controls}
        <div className="flex flex-wrap items-center gap-x-4 sm:ml-auto">
          {aside}
          <Freshness live={live} />
        </div>
      </div>
      {live.isStale && (
        <Callout tone="unknown">
          <strong>This page is stale.</strong> Lapsewatch’s server is not answering, which says nothing about the
          workers. The page keeps trying, and recovers by itself.
        </Callout>
      )}
      {live.missing.length > 0 && (
        <Callout tone="unknown">There is no board “{live.missing[0]}”. It may have been archived or deleted.</Callout>
      )}
      {live.isLoading ? (
        <Skeleton />
      ) : (
        live.missing.length === 0 && (
          <div className={clsx('flex flex-col gap-4', live.isStale && 'grayscale')}>
            {(!hasVerdict || live.isStale) && (
              <div className="surface *:-mt-px empty:hidden">
                <Pauses live={live} only={showsPause} />
              </div>
            )}
            {children}
          </div>
        )
      )}
    </>
  );
}
