'use client';

import { RunningRow } from '@/components/board/running-row';
import { Reason } from '@/components/board/waiting-panel';
import { LivePage } from '@/components/shell/live-page';
import { OverlapsPanel } from '@/components/spend/left-behind';
import { AuditList } from '@/components/triage/audit-list';
import { Evidence, StoppedRow } from '@/components/triage/stopped-row';
import { Tag } from '@/components/ui/badge';
import { Loaded } from '@/components/ui/loaded';
import { Callout, Panel, Remark } from '@/components/ui/panel';
import { Ago } from '@/components/ui/time';
import { useLive } from '@/lib/client/live';
import { useCard } from '@/lib/client/queries';
import { useUnblockBar } from '@/lib/client/session';
import type { CardView } from '@/lib/contract/cards';
import { whatToFix } from '@/lib/rules/stops/groups';
import { boardPath } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Attempts } from './attempts';
import { Comments, Events, Relatives } from './card-record';
import { HandoffPanel } from './handoff-panel';

function PresentState({ card: { board, running, stopped, waiting } }: { card: CardView }): ReactNode {
  const bar = useUnblockBar();
  if (running) {
    return (
      <Panel title="Running now">
        <ul className="rows">
          <RunningRow board={board} card={running} isDetailed />
        </ul>
      </Panel>
    );
  }
  if (stopped) {
    return (
      <Panel title="Stopped" aside={bar}>
        <ul className="rows">
          <StoppedRow card={{ ...stopped, board }} showsBoard={false} />
          <li className="grid gap-2">
            {whatToFix(stopped)}
            <Evidence lines={stopped.evidence} />
          </li>
        </ul>
      </Panel>
    );
  }
  return (
    waiting && (
      <Panel title="Why it is not moving">
        <p className="border-t px-4 py-3">
          <Reason text={waiting.sentence} until={waiting.until} />
        </p>
      </Panel>
    )
  );
}

function CardBody({ card }: { card: CardView }): ReactNode {
  return (
    <>
      <p className="text-muted">
        <Tag>{card.status}</Tag> {[card.id, card.profile ?? 'no assignee', card.tenant].filter(Boolean).join(' · ')} ·
        created <Ago at={card.createdAt} />
      </p>
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_25rem]">
        <div className="flex min-w-0 flex-col gap-4">
          <PresentState card={card} />
          {card.body && (
            <Panel title="Description">
              <p dir="auto" className="border-t px-4 py-3 wrap-anywhere whitespace-pre-wrap">
                {card.body}
              </p>
            </Panel>
          )}
          <Attempts card={card} />
          {card.handoff && <HandoffPanel handoff={card.handoff} />}
          <OverlapsPanel overlaps={card.overlaps} />
          {card.audit.length > 0 && (
            <Panel title="Unblocks" count={card.audit.length}>
              <AuditList entries={card.audit} showsCards={false} />
            </Panel>
          )}
          <Comments comments={card.comments} />
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <Relatives title="Parents" board={card.board} cards={card.parents} />
          <Relatives title="Children" board={card.board} cards={card.children} />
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
  const query = useCard(board, id);
  const [snapshot] = live.snapshots;
  const back = (
    <Link href={boardPath(board)} prefetch={false} className="link">
      {snapshot?.name ?? board}
    </Link>
  );
  return (
    <LivePage live={live} title={query.data?.title ?? id} above={back}>
      {snapshot?.verdict === 'unknown' && <Callout tone="unknown">{snapshot.headline}</Callout>}
      <Loaded query={query}>{(card) => <CardBody card={card} />}</Loaded>
    </LivePage>
  );
}
