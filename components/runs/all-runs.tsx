import { dialogs, useDialog } from '@/components/shell/dialogs';
import type { RunFilter } from '@/lib/client/queries';
import type { ReactNode } from 'react';

/** Offers the rest of a list of runs that was cut. */
export function AllRuns({ title, filter, since }: { title: string; filter: RunFilter; since: number }): ReactNode {
  const show = useDialog();
  const open = (): void =>
    show((props) => <dialogs.Runs title={title} filter={filter} since={since} until={null} {...props} />);
  return (
    <button className="link" onClick={open}>
      List them all
    </button>
  );
}
