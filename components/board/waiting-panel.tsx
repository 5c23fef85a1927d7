import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Countdown } from '@/components/ui/time';
import type { Snapshot } from '@/lib/contract/snapshot';
import { number } from '@/lib/util/format';
import type { ReactNode } from 'react';

/** A reason, and when it ends if it does. */
export function Reason({ text, until }: { text: string; until: number | null }): ReactNode {
  return (
    <>
      {text}
      {until !== null && (
        <>
          {' '}
          Ends <Countdown to={until} prefix="in " />.
        </>
      )}
    </>
  );
}

export function WaitingPanel({ snapshot: { slug, waiting, waitingTotal } }: { snapshot: Snapshot }): ReactNode {
  return (
    <Panel title="Waiting" count={waitingTotal} aside={waitingTotal > 0 && 'Why each card is not moving'}>
      {waitingTotal === 0 && <Remark>No card is waiting to start.</Remark>}
      <Rows items={waiting} limit={15}>
        {({ id, title, status, profile, sentence, until }) => (
          <li key={id}>
            <div className="flex items-center gap-2">
              <CardLink board={slug} id={id} title={title} />
              <span className="note ml-auto max-w-32 truncate">{profile}</span>
              <Tag>{status}</Tag>
            </div>
            <p className="text-muted text-[13px]">
              <Reason text={sentence} until={until} />
            </p>
          </li>
        )}
      </Rows>
      {waitingTotal > waiting.length && (
        <Remark>
          These are the {number(waiting.length)} most urgent. Choose a state above to page through the rest.
        </Remark>
      )}
    </Panel>
  );
}
