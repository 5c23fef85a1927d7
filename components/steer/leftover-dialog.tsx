import { CopyCommand } from '@/components/ui/copy-command';
import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/loaded';
import { useAction } from '@/lib/client/actions';
import { useControls } from '@/lib/client/queries';
import type { Controls } from '@/lib/contract/actions';
import { useState, type ReactNode } from 'react';
import { Commands } from './commands';

interface LeftoverProps extends Closable {
  board: string;
  card: { id: string; title: string };
}

function Ending({ board, card, controls, onClose }: LeftoverProps & { controls: Controls }): ReactNode {
  const { mutate, isPending, error } = useAction(board, card.id);
  const { leftover, runId, bars } = controls;
  // The click is for the worker that was shown, even if another has outlived its run since.
  const [shownRunId] = useState(leftover?.runId);
  if (!leftover) return <p role="status">That worker has ended.</p>;
  if (leftover.runId !== shownRunId)
    return <p role="status">The card now has another stray worker. Close this and look again.</p>;
  return (
    <div className="grid gap-3">
      <p>
        Hermes has closed run {leftover.runId}, but its worker goes on. It can no longer finish the card, and can still
        spend and edit files. Ending it leaves the card{runId !== null && ' and its present run'} as{' '}
        {runId === null ? 'it is' : 'they are'}.
      </p>
      <Commands commands={leftover.commands} />
      {bars.end_worker ? (
        <>
          <p className="text-muted">{bars.end_worker.reason}</p>
          {bars.end_worker.command && <CopyCommand command={bars.end_worker.command} />}
        </>
      ) : (
        <>
          <NameField />
          <button
            className="button button-danger justify-self-start"
            disabled={isPending}
            onClick={() => mutate({ action: 'end_worker', runId: leftover.runId }, { onSuccess: onClose })}
          >
            {isPending ? 'Ending…' : 'End the stray worker'}
          </button>
        </>
      )}
      <p role="status" className="text-act font-medium empty:hidden">
        {error?.message}
      </p>
    </div>
  );
}

export default function LeftoverDialog(props: LeftoverProps): ReactNode {
  const query = useControls(props.board, props.card.id);
  return (
    <Dialog title={props.card.title} onClose={props.onClose}>
      <Loaded query={query}>{(controls) => <Ending {...props} controls={controls} />}</Loaded>
    </Dialog>
  );
}
