import { Reason } from '@/components/board/waiting-panel';
import { Dialog, DialogButtons, NameField } from '@/components/ui/dialog';
import { Callout } from '@/components/ui/panel';
import { describeResults, useUnblock } from '@/lib/client/actions';
import { LIMITS } from '@/lib/contract/limits';
import type { TriageCard } from '@/lib/contract/triage';
import { PULL_REQUEST_URL } from '@/lib/hermes/pure/guards';
import { groupBy } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';
import { useState, type ReactNode, type SyntheticEvent } from 'react';

export function NoteField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (note: string) => void;
}): ReactNode {
  const excess = [...value].length - LIMITS.noteCharacters;
  return (
    <div className="mt-1 grid gap-1.5">
      <textarea
        aria-label={label}
        placeholder={label}
        rows={1}
        className="field field-sizing-content max-h-48 w-full"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      {PULL_REQUEST_URL.test(value) && (
        <Callout tone="watch">
          A comment that links a pull request makes Hermes hold the card for 24 hours. Write its number instead.
        </Callout>
      )}
      {excess > 0 && (
        <Callout tone="act">
          That is {plural(excess, 'character')} over the limit of {number(LIMITS.noteCharacters)}.
        </Callout>
      )}
    </div>
  );
}

export function UnblockDialog({ cards, onClose }: { cards: TriageCard[]; onClose: () => void }): ReactNode {
  const { mutate, isPending, data: results } = useUnblock();
  const [note, setNote] = useState('');
  const title = `Unblock ${plural(cards.length, 'card')}`;
  const warnings = groupBy(
    cards.flatMap((card) => card.warnings),
    ({ text }) => text,
  );
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    // If nothing was freed, the dialog keeps the note for another try.
    mutate({ cards, note }, { onSuccess: (outcomes) => outcomes.some(({ ok }) => ok) && onClose() });
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form className="grid gap-3" onSubmit={submit}>
        <p className="text-muted">
          Hermes starts a freed card at its next tick. If the cause is not fixed, each pays for another run and stops
          again.
        </p>
        {[...warnings].map(([text, same]) => (
          <Callout key={text} tone="watch">
            {cards.length > 1 && `${plural(same.length, 'card')}: `}
            <Reason text={text} until={same.length === 1 ? same[0].until : null} />
          </Callout>
        ))}
        <NoteField label="A note for the next worker (optional)" value={note} onChange={setNote} />
        <NameField />
        {results && <Callout tone="act">{describeResults(results).join(' ')}</Callout>}
        <DialogButtons confirm={title} isBusy={isPending} onCancel={onClose} />
      </form>
    </Dialog>
  );
}
