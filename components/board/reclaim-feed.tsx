import { CardLink } from '@/components/ui/card-link';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Ago } from '@/components/ui/time';
import { endingText } from '@/lib/rules/runs/endings';
import type { History } from '@/lib/rules/runs/history';
import { costText } from '@/lib/rules/spend/wording';
import { duration, number } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { useFilters } from './filters';

export function ReclaimFeed({ board, history }: { board: string; history: History }): ReactNode {
  const { open } = useFilters();
  const total = history.counts.silentReclaims;
  return (
    <Panel title="Silent reclaims" count={total}>
      <Rows items={history.reclaims} limit={4}>
        {({ cardId, runId, title, at, cause, exitCode, lostSeconds, counted, spend }) => (
          <li key={`${cardId} ${runId} ${at}`}>
            <div className="flex items-baseline justify-between gap-3">
              <CardLink board={board} id={cardId} title={title} />
              <span className="note shrink-0">
                <Ago at={at} />
              </span>
            </div>
            <p className="text-[13px]">
              Threw away {duration(lostSeconds)}
              {spend.tokens !== null && ` and ${costText(spend)}`}
            </p>
            <p className="note">
              {endingText(cause, exitCode)} · {counted ? 'counted as a failure' : 'not counted by Hermes'}
            </p>
          </li>
        )}
      </Rows>
      {total > history.reclaims.length && (
        <Remark>
          This feed holds the newest {number(history.reclaims.length)}.{' '}
          <button className="link" onClick={() => open({ had: 'silent_reclaim' })}>
            List all {number(total)}
          </button>
        </Remark>
      )}
    </Panel>
  );
}
