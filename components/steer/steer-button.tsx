import { ActionButton, dialogs } from '@/components/shell/dialogs';
import { useAction } from '@/lib/client/actions';
import { useActionBar } from '@/lib/client/session';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { ReactNode } from 'react';

interface SteerProps {
  board: string;
  card: { id: string; title: string };
  /** The run that the person is looking at. */
  run?: RunningCard;
  label?: string;
  className?: string;
}

export function SteerButton({ board, card, run, label = 'Stop…', className }: SteerProps): ReactNode {
  return (
    <ActionButton
      className={className}
      aria-label={`${label} ${card.title}`}
      opens={(props) => <dialogs.Steer board={board} card={card} run={run} {...props} />}
    >
      {label}
    </ActionButton>
  );
}

interface ReleaseProps {
  board: string;
  /** As it is drawn beside the button. A hold that has begun since is not released. */
  card: SteerProps['card'] & Partial<Pick<WaitingCard, 'profile' | 'holdId'>>;
  /** The hold has ended, and the button only keeps its place. */
  isGone?: boolean;
}

export function ReleaseButton({ board, card, isGone = false }: ReleaseProps): ReactNode {
  const { mutate, isPending } = useAction(board, card.id);
  const seen = { status: 'scheduled', profile: card.profile, holdId: card.holdId };
  return (
    useActionBar() === null && (
      <button
        className="button"
        aria-label={`Release ${card.title}`}
        disabled={isPending || isGone}
        onClick={() => mutate({ action: 'release', seen })}
      >
        Release
      </button>
    )
  );
}

export function LeftoverButton({ board, card }: Pick<SteerProps, 'board' | 'card'>): ReactNode {
  return (
    <ActionButton
      className="button-primary"
      aria-label={`End it… the stray worker of ${card.title}`}
      opens={(props) => <dialogs.Leftover board={board} card={card} {...props} />}
    >
      End it…
    </ActionButton>
  );
}
