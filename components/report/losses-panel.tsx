import { causeOf } from '@/components/runs/loss-text';
import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { dateAndTime } from '@/lib/client/dates';
import { whatHappened } from '@/lib/contract/audit-words';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { number, plural } from '@/lib/util/format';
import { withQuery } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { SectionProps } from './scope';

export function LossesPanel({ report: { losses, lostRuns, failedLaunches }, scope }: SectionProps): ReactNode {
  if (lostRuns + failedLaunches === 0) return null;
  return (
    <Panel title="Lost runs" count={lostRuns}>
      <ul>
        {losses.map((loss) => (
          <li key={loss.ending} className="border-t">
            <button
              className="target hover:bg-sunken flex w-full items-center gap-3 px-4 py-2.5 text-left tabular-nums -outline-offset-2"
              onClick={() => scope.openRuns(causeOf(loss), { only: 'lost', ending: loss.ending })}
            >
              <span className="min-w-0 flex-1">{causeOf(loss)}</span>
              <span className="text-muted">{plural(loss.runs, 'run')}</span>
              <span className="min-w-16 text-right font-medium sm:min-w-24">{usdText(totalOf([loss]))}</span>
            </button>
          </li>
        ))}
      </ul>
      {failedLaunches > 0 && (
        <Remark>
          <button className="link" onClick={() => scope.openRuns('Could not be launched', { ending: 'spawn_failed' })}>
            {plural(failedLaunches, 'run')} never started
          </button>
          , at no cost.
        </Remark>
      )}
    </Panel>
  );
}

export function InterventionsPanel({ report: { interventions, interventionsTotal }, scope }: SectionProps): ReactNode {
  if (interventionsTotal === 0) return null;
  return (
    <Panel title="Guardrails and pauses" count={interventionsTotal}>
      <Rows items={interventions} limit={5}>
        {(entry) => {
          const { id, board, cardId, title, at, priorReason, note } = entry;
          const tag = cardId && scope.tagOf(board);
          return (
            <li key={id} className="grid gap-0.5">
              <div className="flex flex-wrap items-center gap-x-2">
                {cardId && <CardLink board={board} id={cardId} title={title ?? cardId} />}
                {tag && <Tag>{tag}</Tag>}
                <span className="note">{dateAndTime(at)}</span>
              </div>
              <p className="text-[13px] wrap-anywhere">
                {whatHappened(entry)} <span className="text-muted">{priorReason ?? note}</span>
              </p>
            </li>
          );
        }}
      </Rows>
      {interventionsTotal > interventions.length && (
        <Remark>
          These are the newest {number(interventions.length)}.{' '}
          <Link className="link" prefetch={false} href={withQuery('/audit', { board: scope.board })}>
            The audit has the rest
          </Link>
        </Remark>
      )}
    </Panel>
  );
}
