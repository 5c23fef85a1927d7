import { Dialog } from '@/components/ui/dialog';
import { usePages, type RunFilter } from '@/lib/client/queries';
import { NONE, type RunList } from '@/lib/contract/runs';
import type { Window } from '@/lib/rules/spend/calendar';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { RunRows } from './run-rows';

/** The period to set a list against. */
interface OtherPeriod {
  name: string;
  since: number;
  until: number | null;
}

export type OpenRuns = (title: string, filter: RunFilter, window?: Window, other?: OtherPeriod) => void;

export interface RunListing {
  title: string;
  filter: RunFilter;
  /** Without them, all time: for a filter that names its `runs`. */
  since?: number;
  until?: number | null;
  other?: OtherPeriod;
}

interface RunsProps extends RunListing {
  isInAddress?: boolean;
  onClose: () => void;
}

const sumText = ({ total, spend }: RunList): string =>
  spend.runs ? `${plural(total, 'run')} · ${usdText(totalOf([spend]))}` : plural(total, 'run');

function OtherSum({ filter, name, since, until }: OtherPeriod & { filter: RunFilter }): ReactNode {
  const query = usePages('GET /api/runs', filter, { window: 'custom', since: Math.max(0, since), until });
  const list = query.data?.pages[0];
  return (
    <p className="note mb-2">
      {name}: {list ? sumText(list) : query.isError ? 'could not be read' : '…'}
    </p>
  );
}

export default function RunsDialog({
  title,
  filter,
  since = 0,
  until = null,
  other,
  ...closing
}: RunsProps): ReactNode {
  const query = usePages(
    'GET /api/runs',
    { ...filter, order: 'dearest' },
    { window: 'custom', since: Math.max(0, since), until },
  );
  const list = query.data?.pages[0];
  return (
    <Dialog title={title} {...closing}>
      {list && (
        <p className="note mb-2">
          {sumText(list)}, dearest first
          {filter.model && filter.model !== NONE && `, each with what it spent on ${filter.model}`}
        </p>
      )}
      {other && <OtherSum filter={filter} {...other} />}
      <div className="-mx-4">
        <RunRows query={query} onMore={() => void query.fetchNextPage()} />
      </div>
    </Dialog>
  );
}
