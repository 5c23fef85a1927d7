import { ReleaseButton } from '@/components/steer/steer-button';
import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Reason } from '@/components/ui/time';
import { useHover, useKept } from '@/lib/client/kept';
import type { Snapshot } from '@/lib/contract/snapshot';
import { number } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';

export function WaitingPanel({ snapshot: { slug, waiting, waitingTotal } }: { snapshot: Snapshot }): ReactNode {
  const [isOver, hover] = useHover();
  const rows = useKept(waiting, ({ id, holdId }) => `${id} ${holdId}`, isOver);
  if (rows.length === 0) return <p className="text-muted">No card is waiting to start.</p>;
  return (
    <Panel title="Waiting" count={waitingTotal} aside="Why each card is not moving">
      <div {...hover}>
        <Rows items={rows} limit={8}>
          {({ key, isGone, item: { id, title, status, profile, holdId, sentence, until, isParked } }) => (
            <li key={key} className={clsx(isGone && 'bg-page text-muted')}>
              <div className="flex items-center gap-2">
                <CardLink board={slug} id={id} title={title} />
                <span className="note ml-auto max-w-32 truncate">{profile}</span>
                <Tag>{isParked ? 'paused' : status}</Tag>
                {status === 'scheduled' && !isParked && (
                  <ReleaseButton board={slug} card={{ id, title, profile, holdId }} isGone={isGone} />
                )}
              </div>
              <p className="text-muted text-[13px]">
                {isGone ? 'It has moved on.' : <Reason text={sentence} until={until} />}
              </p>
            </li>
          )}
        </Rows>
      </div>
      {waitingTotal > waiting.length && (
        <Remark>
          These are the {number(waiting.length)} most urgent. Choose a state above to page through the rest.
        </Remark>
      )}
    </Panel>
  );
}
