import { ActionButton, dialogs } from '@/components/shell/dialogs';
import clsx from 'clsx';
import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Target } from './targets';

interface PauseButtonProps {
  target: Target;
  until?: number;
  /** Null leaves the icon alone, for a row. */
  label?: string | null;
  className?: string;
}

export function PauseButton({ target, until, label = 'Pause…', className }: PauseButtonProps): ReactNode {
  const name = `${label ?? 'Pause…'} ${target.name}`;
  return (
    <ActionButton
      className={clsx(label === null && 'px-2', className)}
      aria-label={name}
      title={label === null ? `Pause ${target.name}` : undefined}
      opens={(props) => <dialogs.Pause target={target} until={until} {...props} />}
    >
      {label ?? <Pause size={14} />}
    </ActionButton>
  );
}
