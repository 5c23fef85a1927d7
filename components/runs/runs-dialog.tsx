import { Dialog } from '@/components/ui/dialog';
import { useRuns, type RunFilter } from '@/lib/client/queries';
import { NONE } from '@/lib/contract/runs';
import type { Window } from '@/lib/rules/spend/calendar';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { RunPages } from './run-rows';

export type OpenRuns = (title: string, filter: RunFilter, window?: Window) => void;

interface RunsProps {
  title: string;
  filter: RunFilter;
  /** Without them, all time: for a filter that names its `runs`. */
  since?: number;
  until?: number | null;
  onClose: () => void;
}

export default function RunsDialog({ title, filter, since = 0, until = null, onClose }: RunsProps): ReactNode {
  const query = useRuns({ ...filter, order: 'dearest' }, { window: 'custom', since: Math.max(0, since), until });
  const total = query.data?.pages[0]?.total;
  return (
    <Dialog title={title} onClose={onClose}>
      {total !== undefined && (
        <p className="note mb-2">
          {plural(total, 'run')}, dearest first
          {filter.model && filter.model !== NONE && `, each with what it spent on ${filter.model}`}
        </p>
      )}
      <div className="-mx-4">
        <RunPages query={query} onMore={() => void query.fetchNextPage()} />
      </div>
    </Dialog>
  );
}
