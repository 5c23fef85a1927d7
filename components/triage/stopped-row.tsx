import { ActionButton, dialogs } from '@/components/shell/dialogs';
import { SteerButton } from '@/components/steer/steer-button';
import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { CopyCommand } from '@/components/ui/copy-command';
import { NoteField } from '@/components/ui/note-field';
import { Callout } from '@/components/ui/panel';
import { Ago, Reason } from '@/components/ui/time';
import { useUnblock } from '@/lib/client/actions';
import { useActionBar } from '@/lib/client/session';
import type { Recovery, TriageCard } from '@/lib/contract/triage';
import { untangleCommand } from '@/lib/hermes/pure/commands';
import { plural } from '@/lib/util/format';
import clsx from 'clsx';
import { MessageSquarePlus } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';

interface RowProps {
  card: TriageCard;
  showsBoard: boolean;
  /** Set once the card is no longer stopped. The row stays, so that no click lands on the next one and no draft is lost. */
  freed?: Pick<Recovery, 'by'> | 'elsewhere' | null;
  /** More to say under the reason. */
  children?: ReactNode;
  /** Tells whether an answer is typed and not sent. */
  onDraft?: (hasDraft: boolean) => void;
}

type Draft = { text: string } & Pick<TriageCard, 'blockId' | 'reason'>;

/** An answer outlasts its row, since people open the card to check something first. */
const drafts = new Map<string, Draft>();

function freedText(freed: NonNullable<RowProps['freed']>): string {
  return freed === 'elsewhere'
    ? 'No longer stopped like this.'
    : `Unblocked ${freed.by === null ? 'outside Lapsewatch' : `by ${freed.by}`}.`;
}

export function StoppedRow({ card, showsBoard, freed = null, children, onDraft }: RowProps): ReactNode {
  const { board, id, title, cause, reason, inferred, since, behind, warnings, blockId, canUnblock } = card;
  const { mutate, isPending, data: results } = useUnblock();
  const [draft, showDraft] = useState(drafts.get(`${board} ${id}`) ?? { text: '', blockId, reason });
  const setDraft = (typed: Draft): void => {
    showDraft(typed);
    if (typed.text) drafts.set(`${board} ${id}`, typed);
    else drafts.delete(`${board} ${id}`);
  };
  const isOperator = useActionBar() === null;
  const hasDraft = draft.text.trim() !== '';
  const isOutdated = hasDraft && !freed && draft.blockId !== blockId;
  const write = (text: string): void => {
    setDraft(isOutdated ? { ...draft, text } : { text, blockId, reason });
  };
  useEffect(() => onDraft?.(hasDraft), [onDraft, hasDraft]);
  const send = (): void =>
    mutate({ cards: [card], note: draft.text }, { onSuccess: ([result]) => result?.ok && write('') });

  return (
    <li className={clsx('flex flex-wrap items-end gap-x-4 gap-y-2', freed && 'bg-page text-muted')}>
      <div className="grid min-w-0 flex-1 basis-56 gap-0.5">
        <div className="flex flex-wrap items-center gap-x-2">
          <CardLink board={board} id={id} title={title} />
          {showsBoard && <Tag>{card.boardName}</Tag>}
          <span className="note">
            {freed ? (
              <b className="text-ink font-semibold">
                {freed === 'elsewhere' && results?.[0]?.ok ? 'You unblocked it.' : freedText(freed)}
                {hasDraft && !isPending && ' Your answer was not sent.'}
              </b>
            ) : (
              <>
                stopped <Ago at={since} />
                {behind > 0 && ` · ${plural(behind, 'card')} behind it`}
              </>
            )}
          </span>
        </div>
        <p className={clsx('wrap-anywhere', cause === 'question' ? 'whitespace-pre-line' : 'text-muted text-[13px]')}>
          {reason} {inferred && '(inferred)'}
        </p>
        {children}
        {card.waitsFor && !freed && <CopyCommand command={untangleCommand(board, id, card.waitsFor, canUnblock)} />}
        {warnings.map((warning) => (
          <p key={warning.text} className="text-watch text-[13px]">
            <Reason {...warning} />
          </p>
        ))}
        {isOperator && canUnblock && cause === 'question' && (
          <NoteField label="Your answer" value={draft.text} onChange={write} />
        )}
        {isOutdated && (
          <Callout tone="watch">
            The card has asked something new, so your answer is held back. It had asked: “{draft.reason}”{' '}
            <button className="link" onClick={() => setDraft({ ...draft, blockId, reason })}>
              My answer fits the new question
            </button>
          </Callout>
        )}
      </div>
      {isOperator && (
        <fieldset disabled={freed !== null} className="ml-auto flex gap-1.5">
          {cause !== 'question' && (
            <SteerButton board={board} card={card} label="Reassign…" className={clsx(canUnblock && 'button-quiet')} />
          )}
          {canUnblock && cause !== 'question' && (
            <ActionButton
              className="px-2"
              aria-label="Add a note"
              title="Unblock with a note"
              opens={(props) => <dialogs.Unblock cards={[card]} {...props} />}
            >
              <MessageSquarePlus size={16} />
            </ActionButton>
          )}
          {canUnblock && (
            <button className="button" disabled={isPending || isOutdated} onClick={send}>
              {hasDraft ? 'Answer and unblock' : cause === 'question' ? 'Unblock with no answer' : 'Unblock'}
            </button>
          )}
        </fieldset>
      )}
    </li>
  );
}
