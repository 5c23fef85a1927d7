import { ResumeButton, Subject } from '@/components/pauses/pause-rows';
import { shownPauses } from '@/components/pauses/shown';
import { HeldRow } from '@/components/triage/held-cards';
import { StoppedRow } from '@/components/triage/stopped-row';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Ago } from '@/components/ui/time';
import { useKept, type Kept } from '@/lib/client/kept';
import type { Live } from '@/lib/client/live';
import type { Waiter } from '@/lib/contract/report';
import { number } from '@/lib/util/format';
import { withQuery } from '@/lib/util/paths';
import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { Scope, SectionProps } from './scope';

const keyOf = (waiter: Waiter): string =>
  waiter.kind === 'pause' ? `pause ${waiter.pause.id}` : `${waiter.kind} ${waiter.card.board} ${waiter.card.id}`;

function WaiterRow({ row, live, scope }: { row: Kept<Waiter>; live: Live; scope: Scope }): ReactNode {
  const { item, isGone } = row;
  if (item.kind !== 'pause') {
    const showsBoard = scope.tagOf(item.card.board) !== null;
    if (item.kind === 'held') return <HeldRow card={item.card} showsBoard={showsBoard} isGone={isGone} />;
    return <StoppedRow card={item.card} showsBoard={showsBoard} freed={isGone ? 'elsewhere' : null} />;
  }
  const shown = shownPauses(live.snapshots).find(({ id }) => id === item.pause.id);
  return (
    <li className={clsx('flex items-center gap-4', isGone && 'bg-page text-muted')}>
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
        <Subject pause={item.pause} />
        <span className="note">
          {isGone ? (
            'This pause has ended.'
          ) : (
            <>
              paused by {item.pause.by} <Ago at={item.since} />
            </>
          )}
        </span>
      </div>
      {shown && <ResumeButton pause={shown} />}
    </li>
  );
}

/** A row that no longer waits stays, greyed, so that nothing moves and no draft is lost. */
export function WaitingPanel({ report, live, scope }: SectionProps & { live: Live }): ReactNode {
  const rows = useKept(report.waiting, keyOf);
  if (rows.length === 0) return null;
  const triage = withQuery('/triage', { board: scope.board });
  return (
    <div id="waiting" tabIndex={-1} className="scroll-mt-16 outline-none">
      <Panel title="Waiting for you" count={report.waitingForPerson} aside="Right now, one of each cause first">
        <Rows items={rows} limit={5}>
          {(row) => <WaiterRow key={row.key} row={row} live={live} scope={scope} />}
        </Rows>
        {report.waitingForPerson > report.waiting.length && (
          <Remark>
            These are the first {number(report.waiting.length)}.{' '}
            <Link className="link" prefetch={false} href={triage}>
              Triage has the rest
            </Link>
          </Remark>
        )}
      </Panel>
    </div>
  );
}
