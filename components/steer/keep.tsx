import { dialogs, useDialog } from '@/components/shell/dialogs';
import { Until } from '@/components/ui/time';
import { useActionBar } from '@/lib/client/session';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import clsx from 'clsx';
import type { ReactNode } from 'react';

export const isAtRisk = ({ concern, gate }: RunningCard): boolean => concern?.kind === 'at_risk' && gate !== 'waiting';

export function KeepButton({
  board,
  run,
  className,
}: {
  board: string;
  run: RunningCard;
  className?: string;
}): ReactNode {
  const show = useDialog();
  return (
    useActionBar() === null && (
      <button
        className={clsx('button', run.keepBar === null && className)}
        aria-label={`Keep… ${run.title}`}
        title={run.keepBar ?? undefined}
        disabled={run.keepBar !== null}
        onClick={() => show((props) => <dialogs.Keep board={board} run={run} {...props} />)}
      >
        Keep…
      </button>
    )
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
