import { ActionButton, dialogs } from '@/components/shell/dialogs';
import { Until } from '@/components/ui/time';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import clsx from 'clsx';
import type { ReactNode } from 'react';

export const isAtRisk = ({ concern, gate }: RunningCard): boolean => concern?.kind === 'at_risk' && gate !== 'waiting';

interface KeepProps {
  board: string;
  run: RunningCard;
  className?: string;
}

export function KeepButton({ board, run, className }: KeepProps): ReactNode {
  return (
    <ActionButton
      className={clsx(run.keepBar === null && className)}
      aria-label={`Keep… ${run.title}`}
      title={run.keepBar ?? undefined}
      disabled={run.keepBar !== null}
      opens={(props) => <dialogs.Keep board={board} run={run} {...props} />}
    >
      Keep…
    </ActionButton>
  );
}

export function KeptBy({ kept: { by, until } }: { kept: NonNullable<RunningCard['kept']> }): ReactNode {
  return (
    <span className="text-accent font-medium">
      kept by {by}
      {until !== null && (
        <>
          {' '}
          until <Until at={until} />
        </>
      )}
    </span>
  );
}
