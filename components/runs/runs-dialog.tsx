import { Dialog } from '@/components/ui/dialog';
import { useRuns, type RunFilter } from '@/lib/client/queries';
import type { Window } from '@/lib/rules/spend/calendar';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { RunPages } from './run-rows';

export type OpenRuns = (title: string, filter: RunFilter, window?: Window) => void;

interface RunsProps {
  title: string;
  filter: RunFilter;
  since: number;
  until: number | null;
  onClose: () => void;
}

export default function RunsDialog({ title, filter, since, until, onClose }: RunsProps): ReactNode {
  const query = useRuns({ ...filter, order: 'dearest' }, { window: 'custom', since: Math.max(0, since), until });
  const total = query.data?.pages[0]?.total;
  return (
    <Dialog title={title} onClose={onClose}>
      {total !== undefined && <p className="note mb-2">{plural(total, 'run')}, dearest first</p>}
      <div className="-mx-4">
        <RunPages query={query} onMore={() => void query.fetchNextPage()} />
      </div>
    </Dialog>
  );
}
