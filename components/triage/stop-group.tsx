import { Tag } from '@/components/ui/badge';
import { Rows } from '@/components/ui/rows';
import { useUnblock } from '@/lib/client/actions';
import { useUnblockBar } from '@/lib/client/session';
import type { TriageCard, TriageGroup } from '@/lib/contract/triage';
import { number, plural } from '@/lib/util/format';
import { Ban, KeyRound, MessageCircleQuestion } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { RecoveryLine } from './recoveries';
import { Evidence, StoppedRow } from './stopped-row';
import { UnblockDialog } from './unblock-dialog';

function GroupActions({ group: { cards, trial, allowsBulk } }: { group: TriageGroup }): ReactNode {
  const { mutate, isPending } = useUnblock();
  // What the person confirms is what they saw, even if the group grows meanwhile.
  const [chosen, setChosen] = useState<TriageCard[] | null>(null);
  const free = cards.filter((card) => card.canUnblock);
  const isProven = trial?.progress === 'proven';
  const isTrying = trial?.progress === 'queued' || trial?.progress === 'claimed';
  // A card that a guard or a parent will still hold would prove nothing.
  const candidate = free.find((card) => card.warnings.length === 0) ?? free[0];
  const isOffered = allowsBulk && candidate && (free.length > 1 || isProven);
  return (
    <div className="flex flex-wrap gap-2">
      {isOffered && !isProven && !isTrying && (
        <button
          className="button button-primary"
          disabled={isPending}
          onClick={() => (candidate.warnings.length ? setChosen([candidate]) : mutate({ cards: [candidate] }))}
        >
          Try one first
        </button>
      )}
      {isOffered && (
        <button className={isProven ? 'button button-primary' : 'button'} onClick={() => setChosen(free)}>
          {isProven ? `Unblock the other ${number(free.length)}` : `Unblock all ${number(free.length)}`}
        </button>
      )}
      {chosen && <UnblockDialog cards={chosen} onClose={() => setChosen(null)} />}
    </div>
  );
}

export function StopGroup({ group, showsBoards }: { group: TriageGroup; showsBoards: boolean }): ReactNode {
  const { cause, profile, sentence, fix, inferred, evidence, behind, elsewhere, cards, trial } = group;
  const Icon = cause === 'credentials' ? KeyRound : cause === 'question' ? MessageCircleQuestion : Ban;
  const canAct = useUnblockBar() === null;
  return (
    <div role="group" aria-label={sentence} className="border-t">
      <div className="bg-page grid gap-2 px-4 py-3">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <div className="min-w-0 flex-1 basis-72">
            <div className="flex flex-wrap items-center gap-x-2">
              <h3 className="flex items-center gap-2 font-semibold">
                <Icon size={16} className="text-act shrink-0" />
                {sentence}
              </h3>
              {cause !== 'credentials' && profile && <Tag>{profile}</Tag>}
              {inferred && <Tag>inferred</Tag>}
            </div>
            <p className="text-muted text-[13px]">
              {fix} {behind > 0 && `${plural(behind, 'other card waits', 'other cards wait')} behind.`}{' '}
              {elsewhere > 0 && (
                <Link className="link" href="/triage" prefetch={false}>
                  {number(elsewhere)} more on other boards
                </Link>
              )}
            </p>
          </div>
          {canAct && <GroupActions group={group} />}
        </div>
        <Evidence lines={evidence} />
        {trial && (
          <div role="status" aria-label="Trial" className="bg-surface rounded-md border px-3 py-2">
            <RecoveryLine recovery={trial} />
          </div>
        )}
      </div>
      <Rows items={cards} limit={12}>
        {(card) => <StoppedRow key={`${card.board} ${card.id}`} card={card} showsBoard={showsBoards} />}
      </Rows>
    </div>
  );
}
