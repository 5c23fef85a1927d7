import { dialogs, useDialog } from '@/components/shell/dialogs';
import type { ComponentProps, ReactNode } from 'react';
import type { RunListing } from './runs-dialog';

/** Opens a list of runs. As it comes, it offers the rest of a list that was cut. */
export function RunsButton({
  list,
  children = 'List them all',
  ...button
}: ComponentProps<'button'> & { list: RunListing }): ReactNode {
  const show = useDialog();
  return (
    <button className="link" {...button} onClick={() => show((props) => <dialogs.Runs {...list} {...props} />)}>
      {children}
    </button>
  );
}
