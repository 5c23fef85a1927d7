import { CopyCommand } from '@/components/ui/copy-command';
import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/loaded';
import { NoteField } from '@/components/ui/note-field';
import { Select } from '@/components/ui/select';
import { Elapsed } from '@/components/ui/time';
import { useAction } from '@/lib/client/actions';
import { useControls } from '@/lib/client/queries';
import type { Controls, Seen } from '@/lib/contract/actions';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { stakeText } from '@/lib/rules/spend/wording';
import { groupBy, unique } from '@/lib/util/collections';
import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { Commands } from './commands';
import { Progress } from './progress';
import type { CardAction } from '@/lib/contract/audit';

interface SteerDialogProps extends Closable {
  board: string;
  card: { id: string; title: string; isParked?: true };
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
  const sent = useAction(board, card.id);
  const { mutate, isPending } = sent;
  // The buttons, and what they act on, stay as the person first saw them.
  const [opened] = useState(controls);
  const runId = run?.runId ?? opened.runId;
  const seen: Seen = {
    status: run ? 'running' : opened.status,
    profile: opened.profile,
    model: opened.model,
    holdId: opened.holdId,
  };
  const isLate =
    runId !== controls.runId || Object.entries(seen).some(([key, was]) => controls[key as keyof Seen] !== was);
  const [note, setNote] = useState('');
  const [profile, setProfile] = useState(seen.profile ?? '');
  const [model, setModel] = useState('');
  const change = {
    profile: profile !== seen.profile || controls.isGuarded ? profile : '',
    model: model.trim() !== (seen.model ?? 'none') ? model.trim() : '',
  };
  const offered = MEANINGS.filter(([action]) =>
    action === 'release' ? seen.status === 'scheduled' && !card.isParked : runId !== null || !opened.bars[action],
  );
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
          { action, runId, seen, note, ...(action === 'reassign' && change) },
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
      {!run && (
        <p>
          It {isLate ? 'was' : 'is'} {seen.status}, with {seen.profile ?? 'no profile'}
          {seen.model && ` on ${seen.model}`}.
        </p>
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
          {button('reassign', 'Reassign', Boolean(change.profile || change.model))}
          <Select
            label="Profile"
            value={profile}
            options={unique([seen.profile ?? '', ...controls.profiles]).map((name) => [name, name || 'No profile'])}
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
      {/* What can grow or shrink comes below the buttons, so that none of them moves. */}
      {!isLate && <Commands commands={controls.commands} />}
      {bars.map(([{ reason, command }]) => (
        <div key={reason} className="grid gap-1.5 text-[13px]">
          <p className="text-muted">{reason}</p>
          {command && <CopyCommand command={command} />}
        </div>
      ))}
      <NameField />
      <Progress opened={opened} controls={controls} hasMoved={isLate} sent={sent} />
    </div>
  );
}

export default function SteerDialog(props: SteerDialogProps): ReactNode {
  const query = useControls(props.board, props.card.id);
  return (
    <Dialog title={props.card.title} onClose={props.onClose}>
      <Loaded query={query}>{(controls) => <Choices {...props} controls={controls} />}</Loaded>
    </Dialog>
  );
}
