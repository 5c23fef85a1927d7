import { dateAndTime } from '@/lib/client/dates';
import type { LastVisit } from '@/lib/client/last-visit';
import { useHistory } from '@/lib/client/queries';
import type { WindowChoice } from '@/lib/client/windows';
import type { ReactNode } from 'react';
import { RunCounts } from './counts';
import { RUN_LISTS, useFilters } from './filters';

export function AwayNotice({
  board,
  visit,
  onWindow,
}: {
  board: string;
  visit: LastVisit & { at: number };
  onWindow: (choice: WindowChoice) => void;
}): ReactNode {
  const choice: WindowChoice = { window: 'visit', since: visit.at, until: null };
  const { data } = useHistory(board, choice);
  const { open } = useFilters();
  const openRuns = (had: keyof typeof RUN_LISTS): void => {
    onWindow({ ...choice, since: null });
    open({ had });
  };
  return (
    data && (
      <section
        aria-label="Since your last visit"
        className="surface flex flex-wrap items-center justify-between px-2 py-1"
      >
        <RunCounts counts={data.counts} label={`Since your last visit, ${dateAndTime(visit.at)}`} onOpen={openRuns} />
        <button className="button button-quiet" onClick={visit.dismiss}>
          Dismiss
        </button>
      </section>
    )
  );
}
