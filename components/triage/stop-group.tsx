import { Tag } from '@/components/ui/badge';
import { Evidence } from '@/components/ui/evidence';
import { Rows } from '@/components/ui/rows';
import { useKept } from '@/lib/client/kept';
import type { Recovery, TriageGroup } from '@/lib/contract/triage';
import { lastReset } from '@/lib/rules/stops/groups';
import { number, plural } from '@/lib/util/format';
import clsx from 'clsx';
import { Ban, KeyRound, MessageCircleQuestion } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { GroupActions, Trial } from './group-actions';
import { LimitReset } from './limit-reset';
import { StoppedRow } from './stopped-row';

const SHOWN = 8;

interface GroupProps {
  group: TriageGroup;
  /** Its last card has been freed. */
  isGone: boolean;
  recoveries: Recovery[];
  showsBoards: boolean;
}

export function StopGroup({ group, isGone, recoveries, showsBoards }: GroupProps): ReactNode {
  const { cause, profile, sentence, fix, inferred, evidence, behind, elsewhere, cards, trial } = group;
  const Icon = cause === 'credentials' ? KeyRound : cause === 'question' ? MessageCircleQuestion : Ban;
  const resetsAt = lastReset(cards);
  const rows = useKept(isGone ? [] : cards, ({ board, id }) => `${board} ${id}`);
  // The card under trial is shown once: in its own row if that is in sight, else above the rows.
  const tried = isGone ? null : trial;
  const triedKey = tried && `${tried.board} ${tried.cardId}`;
  const isTriedInSight = rows.slice(0, SHOWN).some(({ key }) => key === triedKey);
  return (
    <div role="group" aria-label={sentence} className="border-t">
      <div className="bg-page grid gap-2 px-4 py-3">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <div className="min-w-0 flex-1 basis-72">
            <div className="flex flex-wrap items-center gap-x-2">
              <h3 className="flex items-center gap-2 font-semibold">
                <Icon size={16} className={clsx('shrink-0', isGone ? 'text-muted' : 'text-act')} />
                {isGone && 'Resolved: '}
                {sentence}
              </h3>
              {cause !== 'credentials' && profile && <Tag>{profile}</Tag>}
              {inferred && <Tag>inferred</Tag>}
            </div>
            <p className="text-muted text-[13px]">
              {fix} {resetsAt !== undefined && <LimitReset at={resetsAt} />}{' '}
              {behind > 0 && `${plural(behind, 'other card waits', 'other cards wait')} behind.`}{' '}
              {elsewhere > 0 && (
                <Link className="link" href="/triage" prefetch={false}>
                  {number(elsewhere)} more on other boards
                </Link>
              )}
            </p>
          </div>
          <div className="flex min-h-8 flex-wrap gap-2">{!isGone && <GroupActions group={group} />}</div>
        </div>
        <Evidence lines={evidence} />
        {tried && !isTriedInSight && <Trial recovery={tried} />}
      </div>
      <Rows items={rows} limit={SHOWN} name={group.key}>
        {({ key, item: card, isGone: isFreed }) => (
          <StoppedRow
            key={key}
            card={card}
            showsBoard={showsBoards}
            freed={
              isFreed
                ? (recoveries.find(
                    ({ board, cardId, at }) => board === card.board && cardId === card.id && at >= (card.since ?? 0),
                  ) ?? 'elsewhere')
                : null
            }
          >
            {tried && isTriedInSight && key === triedKey && <Trial recovery={tried} isNamed={false} />}
          </StoppedRow>
        )}
      </Rows>
    </div>
  );
}
