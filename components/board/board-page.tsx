'use client';

import { LivePage } from '@/components/shell/live-page';
import { StoppedCards } from '@/components/triage/stopped-cards';
import { Loaded } from '@/components/ui/loaded';
import { useLive, type Live } from '@/lib/client/live';
import { useCards, useTriage } from '@/lib/client/queries';
import { useLastVisit } from '@/lib/client/remembered';
import { useWindowChoice } from '@/lib/client/windows';
import type { Snapshot } from '@/lib/contract/snapshot';
import { withQuery } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { CardResults } from './card-results';
import { DispatcherPanel } from './dispatcher-panel';
import { FilterBar, useFilters } from './filter-bar';
import { HistoryPanels } from './history-panels';
import { RunningPanel } from './running-panel';
import { VerdictBanner } from './verdict-banner';
import { WaitingPanel } from './waiting-panel';

function BoardBody({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const { slug } = snapshot;
  const { filters, isFiltered, setFilters } = useFilters();
  const [choice, setChoice] = useWindowChoice('24h', useLastVisit(slug));
  const cards = useCards(slug, filters, choice);
  const triage = useTriage(slug);
  return (
    <>
      <FilterBar counts={snapshot.counts} known={cards.data?.pages[0]} />
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_25rem]">
        <div className="flex min-w-0 flex-col gap-4">
          {isFiltered ? (
            <CardResults snapshot={snapshot} query={cards} had={filters.had ?? ''} onClear={() => setFilters(null)} />
          ) : (
            <>
              <RunningPanel board={slug} cards={snapshot.running} />
              <Loaded query={triage}>{(data) => <StoppedCards triage={data} showsBoards={false} />}</Loaded>
              <WaitingPanel snapshot={snapshot} />
            </>
          )}
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <HistoryPanels snapshot={snapshot} choice={choice} onChoose={setChoice} />
          <DispatcherPanel snapshot={snapshot} />
        </div>
      </div>
    </>
  );
}

export function BoardView({ live }: { live: Live }): ReactNode {
  const [snapshot] = live.snapshots;
  const links = snapshot && (
    <p className="flex gap-3">
      <Link className="link" prefetch={false} href={withQuery('/spend', { board: snapshot.slug })}>
        Board spend
      </Link>
      <Link className="link" prefetch={false} href={withQuery('/wall', { board: snapshot.slug })}>
        Board wall
      </Link>
    </p>
  );
  return (
    <LivePage live={live} title={snapshot?.name ?? 'Board'} controls={links}>
      {snapshot && !live.isStale && <VerdictBanner snapshot={snapshot} />}
      {snapshot?.dispatcher && <BoardBody key={snapshot.slug} snapshot={snapshot} />}
    </LivePage>
  );
}

export function BoardPage({ slug }: { slug: string }): ReactNode {
  return <BoardView live={useLive([slug])} />;
}
