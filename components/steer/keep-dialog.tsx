import { CopyCommand } from '@/components/ui/copy-command';
import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/loaded';
import { Until } from '@/components/ui/time';
import { useAction } from '@/lib/client/actions';
import { useControls } from '@/lib/client/queries';
import type { Controls } from '@/lib/contract/actions';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { ReactNode } from 'react';

interface KeepProps extends Closable {
  board: string;
  run: RunningCard;
}

function Offer({ board, run, controls, onClose }: KeepProps & { controls: Controls }): ReactNode {
  const { mutate, isPending } = useAction(board, run.id);
  const { keepsUntil, runId, bars } = controls;
  const bar = runId === run.runId ? bars.keep : { reason: 'That run has ended.', command: null };
  return (
    <div className="grid gap-3">
      {bar && !isPending ? (
        <p role="status">It cannot be kept. {bar.reason}</p>
      ) : (
        <>
          <p>
            Lapsewatch sends one heartbeat for this run, marked as its own.{' '}
            {keepsUntil !== null && (
              <b>
                Hermes will not take it for silence before <Until at={keepsUntil} />.
              </b>
            )}
          </p>
          <p className="text-muted">
            The worker is not touched, and nothing is lost. It still shows as silent until it beats by itself.
          </p>
        </>
      )}
      {bar?.command && <CopyCommand command={bar.command} />}
      <NameField />
      <button
        className="button button-primary justify-self-end"
        disabled={isPending || bar !== null}
        onClick={() => mutate({ action: 'keep', runId: run.runId }, { onSuccess: onClose })}
      >
        Keep
      </button>
    </div>
  );
}

export default function KeepDialog(props: KeepProps): ReactNode {
  const query = useControls(props.board, props.run.id);
  return (
    <Dialog title={`Keep “${props.run.title}”`} onClose={props.onClose}>
      <Loaded query={query}>{(controls) => <Offer {...props} controls={controls} />}</Loaded>
    </Dialog>
  );
}
