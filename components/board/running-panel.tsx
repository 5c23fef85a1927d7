import { useUnfolded } from '@/lib/client/paging';
import { Unfold } from '@/components/ui/rows';
import { useHover, useKept } from '@/lib/client/kept';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import clsx from 'clsx';
import { useId, type ReactNode } from 'react';
import { RUNNING_COLUMNS, RunningRow, type Sight } from './running-row';

const SHOWN = 12;

export function RunningPanel({
  board,
  cards,
  sight,
}: {
  board: string;
  cards: RunningCard[];
  sight: Sight;
}): ReactNode {
  const [isOpen, toggle] = useUnfolded('Running');
  const [isOver, hover] = useHover();
  const rows = useKept(isOpen ? cards : cards.slice(0, SHOWN), ({ id }) => id, isOver);
  const id = useId();
  if (rows.length === 0) return <p className="text-muted">No card is running.</p>;
  return (
    <section aria-labelledby={id} className="surface">
      <div className={clsx('note grid min-h-10 items-center gap-x-3 px-4', RUNNING_COLUMNS)}>
        <h2 id={id} className="text-ink text-sm font-semibold md:col-span-2">
          Running
        </h2>
        {['doing now', 'last beat', 'lost in', 'spent, class'].map((name, index) => (
          <span key={name} aria-hidden className={clsx('max-md:hidden', index > 0 && 'text-right')}>
            {name}
          </span>
        ))}
      </div>
      <ul {...hover}>
        {rows.map(({ key, item, isGone }) =>
          isGone ? (
            <li key={key} className="text-muted flex min-h-11 items-center border-t px-4">
              <span className="truncate">
                {item.title} {cards.some((card) => card.id === key) ? 'has moved down.' : 'is no longer running.'}
              </span>
            </li>
          ) : (
            <RunningRow key={key} board={board} card={item} sight={sight} />
          ),
        )}
      </ul>
      {cards.length > SHOWN && <Unfold isOpen={isOpen} more={cards.length - SHOWN} onClick={toggle} />}
    </section>
  );
}
