import { Dialog, NameField } from '@/components/ui/dialog';
import { NoteField } from '@/components/ui/note-field';
import { Callout } from '@/components/ui/panel';
import { Reason } from '@/components/ui/time';
import { describeResults, useUnblock } from '@/lib/client/actions';
import type { TriageCard } from '@/lib/contract/triage';
import { groupBy } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import { useState, type ReactNode, type SyntheticEvent } from 'react';

export default function UnblockDialog({ cards, onClose }: { cards: TriageCard[]; onClose: () => void }): ReactNode {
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
        <button className="button button-primary justify-self-end" disabled={isPending}>
          {title}
        </button>
      </form>
    </Dialog>
  );
}
