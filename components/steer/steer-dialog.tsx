import type { Closable } from '@/components/shell/dialogs';
import { CopyCommand } from '@/components/ui/copy-command';
import { Dialog, NameField } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/loaded';
import { NoteField } from '@/components/ui/note-field';
import { Callout } from '@/components/ui/panel';
import { Select } from '@/components/ui/select';
import { Elapsed } from '@/components/ui/time';
import { useAction } from '@/lib/client/actions';
import { useControls } from '@/lib/client/queries';
import type { CardAction, Controls } from '@/lib/contract/actions';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { stakeText } from '@/lib/rules/spend/wording';
import { groupBy } from '@/lib/util/collections';
import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { Commands } from './commands';

interface SteerDialogProps extends Closable {
  board: string;
  card: { id: string; title: string };
  run?: RunningCard;
}

const MEANINGS: [CardAction, label: string, meaning: string][] = [
  ['nudge', 'Nudge', 'Passes your message to the model, and lets the run go on.'],
  ['retry', 'Retry', 'Stops this run. The next worker reads your message.'],
  ['hold', 'Hold', 'Stops any run, and parks the card until someone releases it.'],
  ['release', 'Release', 'Lets the card start again.'],
];

function Loss({ run: { startedAt, spend } }: { run: RunningCard }): ReactNode {
  return (
    <p>
      Stopping throws away this run’s conversation:{' '}
      {startedAt !== null && (
        <>
          <b>
            <Elapsed since={startedAt} />
          </b>{' '}
          of work{spend && ' and '}
        </>
      )}
      {spend && <b>{stakeText(spend)}</b>}. Its files and comments stay, and Hermes counts no failure.
    </p>
  );
}

function Choices({ board, card, run, controls, onClose }: SteerDialogProps & { controls: Controls }): ReactNode {
  const { mutate, isPending, variables, data: answer, error } = useAction(board, card.id);
  const [note, setNote] = useState('');
  const [profile, setProfile] = useState(controls.profile ?? '');
  const [model, setModel] = useState('');
  // An action is about the run that the person saw, even if another has begun since.
  const [runId] = useState(run?.runId ?? controls.runId);
  const isLate = runId !== controls.runId && !isPending && !answer;
  const followed = controls.recent.find(({ id }) => id === answer?.id);
  const offered = MEANINGS.filter(([action]) => (runId === null ? !controls.bars[action] : action !== 'release'));
  const bars =
    isLate || isPending
      ? []
      : [
          ...groupBy(
            [...offered.map(([action]) => action), 'reassign' as const].flatMap(
              (action) => controls.bars[action] ?? [],
            ),
            ({ reason }) => reason,
          ).values(),
        ];

  const button = (action: CardAction, label: string, isReady: boolean = true): ReactNode => (
    <button
      className={clsx('button w-24', action === 'hold' && runId !== null && 'button-danger')}
      disabled={isPending || isLate || !isReady || controls.bars[action] !== null}
      onClick={() =>
        mutate(
          { action, runId, note, ...(action === 'reassign' && { profile, model }) },
          { onSuccess: ({ result }) => result === 'done' && onClose() },
        )
      }
    >
      {label}
    </button>
  );

  return (
    <div className="grid gap-3">
      {run && <Loss run={run} />}
      {!isLate && <Commands commands={controls.commands} />}
      {isLate && (
        <Callout tone="watch">
          The card has moved on since you opened this: it is {controls.status}
          {controls.runId !== null && ', in a new run'}. Close this and look again.
        </Callout>
      )}
      <NoteField
        label={runId === null ? 'A message for the worker (optional)' : 'A message for the worker (a nudge needs one)'}
        value={note}
        onChange={setNote}
      />
      <ul className="grid gap-2">
        {offered.map(([action, label, meaning]) => (
          <li key={action} className="flex items-center gap-3">
            {button(action, label, action !== 'nudge' || note.trim() !== '')}{' '}
            <span className="text-muted">{meaning}</span>
          </li>
        ))}
        <li className="flex flex-wrap items-center gap-x-3 gap-y-2">
          {button('reassign', 'Reassign', Boolean(profile || model))}
          <Select
            label="Profile"
            value={profile}
            options={controls.profiles.map((name) => [name, name])}
            onChange={setProfile}
          />
          {controls.canSetModel && (
            <input
              className="field w-36 min-w-0 grow"
              aria-label="Model"
              placeholder="Same model"
              value={model}
              onChange={(event) => setModel(event.target.value)}
            />
          )}
          <span className="text-muted basis-full">Stops any run, and gives the card to that profile.</span>
        </li>
      </ul>
      {bars.map(([{ reason, command }]) => (
        <div key={reason} className="grid gap-1.5 text-[13px]">
          <p className="text-muted">{reason}</p>
          {command && <CopyCommand command={command} />}
        </div>
      ))}
      <NameField />
      <p
        role="status"
        className={clsx('font-medium empty:hidden', (error || followed?.result === 'failed') && 'text-act')}
      >
        {isPending
          ? 'Asked. Waiting for the board to confirm it.'
          : (error?.message ??
            followed?.detail ??
            (answer &&
              (variables.action === 'nudge' ? 'Sent. The model gets it after its current call.' : 'Still under way.')))}
      </p>
    </div>
  );
}

export default function SteerDialog(props: SteerDialogProps): ReactNode {
  const query = useControls(props.board, props.card.id);
  // An answer kept from an earlier opening may name an older run.
  const current = { data: query.isFetchedAfterMount ? query.data : undefined, error: query.error };
  return (
    <Dialog title={props.card.title} onClose={props.onClose}>
      <Loaded query={current}>{(controls) => <Choices {...props} controls={controls} />}</Loaded>
    </Dialog>
  );
}
