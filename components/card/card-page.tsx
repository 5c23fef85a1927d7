'use client';

import { PauseButton } from '@/components/pauses/pause-button';
import { isPaused, profileTarget } from '@/components/pauses/targets';
import { sightOf, type Sight } from '@/components/board/running-row';
import { LivePage } from '@/components/shell/live-page';
import { LeftoverButton } from '@/components/steer/steer-button';
import { Tag } from '@/components/ui/badge';
import { lazily } from '@/components/ui/lazily';
import { Loaded } from '@/components/ui/loaded';
import { Callout, Panel, Remark } from '@/components/ui/panel';
import { Ago } from '@/components/ui/time';
import { WaveLink } from '@/components/waves/wave-link';
import { useLive } from '@/lib/client/live';
import { useFollowing } from '@/lib/client/queries';
import { useSession } from '@/lib/client/session';
import type { CardView } from '@/lib/contract/cards';
import { covers } from '@/lib/rules/pauses/pause';
import { costText } from '@/lib/rules/spend/wording';
import { boardPath } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Attempts } from './attempts';
import { Events, Relatives } from './card-record';
import { PresentState } from './present-state';

const ActivityPanel = lazily(async () => (await import('./activity')).ActivityPanel);
const AuditList = lazily(async () => (await import('@/components/triage/audit-list')).AuditList);
const Comments = lazily(async () => (await import('./comments')).Comments);
const HandoffPanel = lazily(async () => (await import('./handoff-panel')).HandoffPanel);
const OverlapList = lazily(() => import('@/components/waves/overlap-list'));

function Prose({ title, text }: { title: string; text: string | null }): ReactNode {
  return (
    text && (
      <Panel title={title}>
        <p dir="auto" className="border-t px-4 py-3 wrap-anywhere whitespace-pre-wrap">
          {text}
        </p>
      </Panel>
    )
  );
}

function CardBody({ card, sight }: { card: CardView; sight: Sight }): ReactNode {
  const isOperator = useSession().viewer.role === 'operator';
  return (
    <>
      <p className="text-muted">
        <Tag>{card.status}</Tag> {[card.id, card.profile ?? 'no assignee', card.tenant].filter(Boolean).join(' · ')} ·
        created <Ago at={card.createdAt} />
        {card.wave && (
          <>
            {' '}
            · in the wave <WaveLink board={card.board} wave={card.wave} />
          </>
        )}
      </p>
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_25rem]">
        <div className="flex min-w-0 flex-col gap-4">
          <PresentState card={card} sight={sight} />
          {(card.running || card.status === 'scheduled') && isOperator && <ActivityPanel card={card} />}
          {card.runs.length > 0 && <Attempts card={card} />}
          <Prose title="Result" text={card.result} />
          {card.handoff && <HandoffPanel handoff={card.handoff} />}
          {card.overlaps.length > 0 && <OverlapList overlaps={card.overlaps} />}
          {card.audit.length > 0 && (
            <Panel title="Actions" count={card.hasOlderAudit ? undefined : card.audit.length}>
              <AuditList entries={card.audit} />
              {card.hasOlderAudit && (
                <Remark>These are the newest {card.audit.length}. The audit log has the rest.</Remark>
              )}
            </Panel>
          )}
          {card.comments.length > 0 && <Comments card={card} />}
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <Prose title="Description" text={card.body} />
          <Relatives title="Parents" board={card.board} cards={card.parents} count={card.parentCount} />
          <Relatives title="Children" board={card.board} cards={card.children} count={card.childCount} />
          <Panel title="Events" aside="Newest first">
            <Events events={card.events} />
            {card.events.length === 0 && (
              <Remark>The board holds no event of this card. Hermes’s gc removes old ones.</Remark>
            )}
            {card.hasOlderEvents && <Remark>Older events are left out.</Remark>}
          </Panel>
        </div>
      </div>
    </>
  );
}

export function CardPage({ board, id }: { board: string; id: string }): ReactNode {
  const live = useLive([board]);
  const query = useFollowing('GET /api/boards/{slug}/cards/{id}', { slug: board, id }, 5000);
  const [snapshot] = live.snapshots;
  const profile = query.data?.profile ? profileTarget(query.data.profile) : null;
  const place = {
    board,
    cardId: id,
    profile: query.data?.running?.profile ?? query.data?.profile ?? null,
    wave: query.data?.wave?.root ?? null,
  };
  const back = (
    <Link href={boardPath(board)} prefetch={false} className="link">
      {snapshot?.name ?? board}
    </Link>
  );
  return (
    <LivePage
      live={live}
      title={query.data?.title ?? id}
      above={back}
      showsPause={(pause) => covers(pause, place)}
      controls={
        profile &&
        !isPaused(profile, snapshot?.pauses ?? []) && <PauseButton target={profile} label="Pause its profile…" />
      }
    >
      {snapshot?.verdict === 'unknown' && <Callout tone="unknown">{snapshot.headline}</Callout>}
      {snapshot?.conditions.map(
        ({ key, kind, card, predicate, cost }) =>
          kind === 'leftover_worker' &&
          card?.id === id && (
            <Callout key={key} tone="act">
              <span className="flex flex-wrap items-center justify-between gap-2">
                This card {predicate}.{cost && ` Since then it has spent ${costText(cost)}.`}
                <LeftoverButton board={board} card={card} />
              </span>
            </Callout>
          ),
      )}
      <Loaded query={query}>
        {(card) => <CardBody card={card} sight={snapshot ? sightOf(snapshot, live.isStale) : 'blind'} />}
      </Loaded>
    </LivePage>
  );
}
