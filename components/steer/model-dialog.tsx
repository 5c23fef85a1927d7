import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { useModelChange, type ModelOrder } from '@/lib/client/actions';
import { plural } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';

export default function ModelDialog({ cards, onClose }: Closable & Pick<ModelOrder, 'cards'>): ReactNode {
  const { mutate, isPending } = useModelChange();
  const [model, setModel] = useState('');
  return (
    <Dialog title={`Give ${plural(cards.length, 'card')} another model`} onClose={onClose}>
      <form className="grid gap-3" action={() => mutate({ cards, model: model.trim() }, { onSuccess: onClose })}>
        <ul className="max-h-40 list-inside list-disc overflow-y-auto wrap-anywhere" tabIndex={0}>
          {cards.map(({ board, id, title }) => (
            <li key={`${board} ${id}`}>{title}</li>
          ))}
        </ul>
        <p className="text-muted">
          Each keeps its profile, and uses this model from its next run. One that has started meanwhile is left alone.
        </p>
        <NameField />
        <div className="flex gap-2">
          <input
            className="field min-w-0 grow"
            aria-label="Model"
            placeholder="The model’s name"
            value={model}
            onChange={(event) => setModel(event.target.value)}
          />
          <button className="button button-primary" disabled={isPending || model.trim() === ''}>
            Change the model
          </button>
        </div>
      </form>
    </Dialog>
  );
}
