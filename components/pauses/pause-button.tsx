import { dialogs, useDialog } from '@/components/shell/dialogs';
import { useActionBar } from '@/lib/client/session';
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
  const show = useDialog();
  const name = `${label ?? 'Pause…'} ${target.name}`;
  return (
    useActionBar() === null && (
      <button
        className={clsx('button', label === null && 'px-2', className)}
        aria-label={name}
        title={label === null ? `Pause ${target.name}` : undefined}
        onClick={() => show((props) => <dialogs.Pause target={target} until={until} {...props} />)}
      >
        {label ?? <Pause size={14} />}
      </button>
    )
  );
}
