import { LAST_DAY, type WindowChoice } from '@/lib/client/windows';
import type { Snapshot } from '@/lib/contract/snapshot';
import { STATUSES } from '@/lib/hermes/pure/constants';
import type { Counts } from '@/lib/rules/runs/history';
import { unique } from '@/lib/util/collections';
import { number } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { RUN_LISTS, useFilters } from './filters';

const ALWAYS_COUNTED = ['running', 'blocked'];

function Count({
  count,
  label,
  isChosen,
  onClick,
}: {
  count: number;
  label: string;
  isChosen: boolean;
  onClick: () => void;
}): ReactNode {
  return (
    <button
      aria-pressed={isChosen}
      className={clsx('button px-2 font-normal', isChosen ? 'button-primary' : 'button-quiet')}
      onClick={onClick}
    >
      <b className={clsx('font-semibold tabular-nums', !isChosen && 'text-ink')}>{number(count)}</b> {label}
    </button>
  );
}

function RunCounts({ counts, onOpen }: { counts: Counts; onOpen: (had: keyof typeof RUN_LISTS) => void }): ReactNode {
  const figures = [
    ['lost', counts.lostRuns, counts.lostRuns === 1 ? 'run lost' : 'runs lost'],
    ['silent_reclaim', counts.silentReclaims, counts.silentReclaims === 1 ? 'silent reclaim' : 'silent reclaims'],
    ['rate_limited', counts.rateLimited, 'rate limited'],
    ['block', counts.blocks, counts.blocks === 1 ? 'block' : 'blocks'],
    ['finished', counts.finished, 'finished'],
  ] as const;
  return (
    <div role="group" aria-label="Last 24 h" className="flex flex-wrap items-center">
      <span className="note px-2">Last 24 h</span>
      {figures.map(([had, count, name]) => (
        <Count key={had} count={count} label={name} isChosen={false} onClick={() => onOpen(had)} />
      ))}
    </div>
  );
}

/** Each count opens exactly the cards or runs that it counts. */
export function BoardCounts({
  snapshot: { counts, recent },
  onWindow,
}: {
  snapshot: Snapshot;
  onWindow: (choice: WindowChoice) => void;
}): ReactNode {
  const { cards, open, chooseStatus } = useFilters();
  const stored = new Map(Object.entries(counts));
  const statuses = unique([...ALWAYS_COUNTED, ...STATUSES, ...stored.keys()]).filter(
    (status) => stored.has(status) || ALWAYS_COUNTED.includes(status),
  );
  const openRuns = (had: keyof typeof RUN_LISTS): void => {
    onWindow(LAST_DAY);
    open({ had });
  };
  return (
    <div className="-mx-2 flex flex-wrap items-center justify-between gap-x-6">
      <div role="group" aria-label="Cards by state" className="flex flex-wrap">
        {statuses.map((status) => (
          <Count
            key={status}
            count={stored.get(status) ?? 0}
            label={status}
            isChosen={cards.status === status}
            onClick={() => chooseStatus(cards.status === status ? '' : status)}
          />
        ))}
      </div>
      {recent && !cards.q && <RunCounts counts={recent} onOpen={openRuns} />}
    </div>
  );
}
