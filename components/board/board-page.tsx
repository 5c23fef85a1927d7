'use client';

import { PauseButton } from '@/components/pauses/pause-button';
import { boardTarget, isPaused } from '@/components/pauses/targets';
import { Incidents } from '@/components/incidents/incidents';
import { Away } from '@/components/report/away';
import { LivePage } from '@/components/shell/live-page';
import { Callout, Panel } from '@/components/ui/panel';
import { SearchBox } from '@/components/ui/search-box';
import { Ago } from '@/components/ui/time';
import { useLastVisit } from '@/lib/client/last-visit';
import { useLive, type Live } from '@/lib/client/live';
import { useWindowChoice } from '@/lib/client/windows';
import type { Snapshot } from '@/lib/contract/snapshot';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { dollars } from '@/lib/util/format';
import { withQuery } from '@/lib/util/paths';
import { lazily } from '@/components/ui/lazily';
import Link from 'next/link';
import { memo, useDeferredValue, type ReactNode } from 'react';
import { BackfillProgress } from './backfill-progress';
import { BoardCounts } from './counts';
import { useFilters } from './filters';
import { RunningPanel } from './running-panel';
import { sightOf, type Sight } from './running-row';
import { burnOf } from '@/lib/rules/runs/describe-running';

// The verdict and the running cards come first.
const RecentTimeline = lazily(() => import('@/components/runs/recent-timeline'));
const CardResults = lazily(async () => (await import('./results')).CardResults);
const IncidentResults = lazily(async () => (await import('./results')).IncidentResults);
const RunResults = lazily(async () => (await import('./results')).RunResults);
const BoardTabs = lazily(() => import('./board-tabs'));

const BelowRunning = memo(function BelowRunning({
  snapshot,
  isBlind,
  visitAt,
}: {
  snapshot: Snapshot;
  isBlind: boolean;
  visitAt: number | null;
}): ReactNode {
  const [choice, choose] = useWindowChoice('24h', visitAt);
  const gateway = snapshot.dispatcher?.gateway;
  return (
    <>
      {!isBlind && (
        <RecentTimeline snapshots={[snapshot]}>
          {(timeline, caption, rest) => (
            <Panel
              title="Timeline"
              aside={
                <>
                  {caption} {rest}
                  {gateway && gateway.lastBeatAt !== null && (
                    <>
                      {' '}
                      · gateway {gateway.state}, last beat <Ago at={gateway.lastBeatAt} />
                    </>
                  )}
                </>
              }
            >
              <div className="px-4 pb-3 text-xs">{timeline}</div>
            </Panel>
          )}
        </RecentTimeline>
      )}
      <BoardTabs snapshot={snapshot} choice={choice} onChoose={choose} />
    </>
  );
});

function BoardBody({ snapshot, sight }: { snapshot: Snapshot; sight: Sight }): ReactNode {
  const { slug } = snapshot;
  const { had, incident, isFiltered } = useFilters();
  const visit = useLastVisit(slug);
  const [choice, choose, complaint] = useWindowChoice('24h', visit.at);
  // The verdict and the running cards are painted without waiting for the rest.
  const later = useDeferredValue(snapshot);

  return (
    <>
      {complaint && <Callout tone="watch">{complaint}</Callout>}
      <Away board={slug} visit={visit} />
      <BoardCounts snapshot={snapshot} onWindow={choose} />
      {had ? (
        <RunResults board={slug} had={had} choice={choice} onChoose={choose} />
      ) : incident ? (
        <IncidentResults snapshot={snapshot} incident={incident} sight={sight} />
      ) : isFiltered ? (
        <CardResults snapshot={snapshot} />
      ) : (
        <>
          <RunningPanel board={slug} cards={snapshot.running} sight={sight} />
          <BelowRunning snapshot={later} isBlind={sight === 'blind'} visitAt={visit.at} />
        </>
      )}
    </>
  );
}

function Search(): ReactNode {
  const { cards, refine } = useFilters();
  return (
    <SearchBox
      label="Search cards"
      placeholder="Search cards"
      className="w-44 max-sm:w-24 max-sm:flex-1"
      value={cards.q}
      onChange={(q) => refine({ q })}
    />
  );
}

export function Today({ live, board }: { live: Live; board: string | null }): ReactNode {
  const days = live.snapshots.flatMap(({ today }) => today ?? []);
  const burn = burnOf(live.snapshots.flatMap(({ running }) => running));
  if (days.length === 0 || live.verdict === 'unknown') return null;
  return (
    <Link
      className="target flex items-center whitespace-pre tabular-nums hover:underline"
      prefetch={false}
      title="An estimate, from Hermes’s prices or your own"
      href={withQuery('/spend', { board, window: 'today' })}
    >
      <b className="font-semibold">{usdText(totalOf(days))}</b> today{burn ? ` · ${dollars(burn)}/h` : ''}
    </Link>
  );
}

export function BoardView({ live }: { live: Live }): ReactNode {
  const [snapshot] = live.snapshots;
  const isSearching = useFilters().cards.q !== '';
  return (
    <LivePage
      live={live}
      title={snapshot?.name ?? 'Board'}
      hasVerdict
      controls={
        snapshot && (
          <>
            {snapshot.dispatcher && <Search />}
            {!isPaused(boardTarget(snapshot), snapshot.pauses) && <PauseButton target={boardTarget(snapshot)} />}
          </>
        )
      }
      aside={<Today live={live} board={snapshot?.slug ?? null} />}
    >
      <Incidents live={live} isBrief={isSearching} />
      {snapshot && <BackfillProgress backfill={snapshot.backfill} />}
      {snapshot?.dispatcher && (
        <BoardBody key={snapshot.slug} snapshot={snapshot} sight={sightOf(snapshot, live.isStale)} />
      )}
    </LivePage>
  );
}

export function BoardPage({ slug }: { slug: string }): ReactNode {
  return <BoardView live={useLive([slug])} />;
}
