import { Reason } from '@/components/board/waiting-panel';
import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Ago } from '@/components/ui/time';
import { useUnblock } from '@/lib/client/actions';
import { useUnblockBar } from '@/lib/client/session';
import type { TriageCard } from '@/lib/contract/triage';
import { plural } from '@/lib/util/format';
import { MessageSquarePlus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { NoteField, UnblockDialog } from './unblock-dialog';

export function Evidence({ lines }: { lines: string[] }): ReactNode {
  return (
    lines.length > 0 && (
      <pre className="bg-sunken rounded-md px-2.5 py-1.5 text-xs wrap-anywhere whitespace-pre-wrap">
        {lines.join('\n')}
      </pre>
    )
  );
}

export function StoppedRow({ card, showsBoard }: { card: TriageCard; showsBoard: boolean }): ReactNode {
  const { board, id, title, cause, reason, inferred, since, behind, warnings } = card;
  const { mutate, isPending } = useUnblock();
  const [answer, setAnswer] = useState('');
  const [isNoting, setNoting] = useState(false);
  const canAct = useUnblockBar() === null && card.canUnblock;
  return (
    <li className="flex flex-wrap items-end gap-x-4 gap-y-2">
      <div className="grid min-w-0 flex-1 basis-72 gap-0.5">
        <div className="flex flex-wrap items-center gap-x-2">
          <CardLink board={board} id={id} title={title} />
          {showsBoard && <Tag>{card.boardName}</Tag>}
          <span className="note">
            stopped <Ago at={since} />
            {behind > 0 && ` · ${plural(behind, 'card')} behind it`}
          </span>
        </div>
        <p
          className={
            cause === 'question' ? 'wrap-anywhere whitespace-pre-line' : 'text-muted text-[13px] wrap-anywhere'
          }
        >
          {reason} {inferred && '(inferred)'}
        </p>
        {warnings.map((warning) => (
          <p key={warning.text} className="text-watch text-[13px]">
            <Reason {...warning} />
          </p>
        ))}
        {canAct && cause === 'question' && <NoteField label="Your answer" value={answer} onChange={setAnswer} />}
      </div>
      {canAct && (
        <div className="flex gap-1.5">
          {cause !== 'question' && (
            <button
              className="button px-2"
              aria-label="Add a note"
              title="Unblock with a note"
              onClick={() => setNoting(true)}
            >
              <MessageSquarePlus size={16} />
            </button>
          )}
          <button
            className="button"
            disabled={isPending}
            onClick={({ detail: clicks }) => clicks < 2 && mutate({ cards: [card], note: answer })}
          >
            {answer.trim() ? 'Answer and unblock' : cause === 'question' ? 'Unblock with no answer' : 'Unblock'}
          </button>
        </div>
      )}
      {isNoting && <UnblockDialog cards={[card]} onClose={() => setNoting(false)} />}
    </li>
  );
}
