import { Badge } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import type { Look } from '@/components/ui/states';
import { Reason } from '@/components/ui/time';
import type { Recovery } from '@/lib/contract/triage';
import type { Stage } from '@/lib/rules/stops/follow-up';
import { Activity, ArrowRight, CircleCheck, CirclePause, Clock, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const LOOKS: Record<Stage, Look> = {
  queued: { word: 'Ready', icon: Clock, tone: 'ok' },
  held: { word: 'Held', icon: CirclePause, tone: 'watch' },
  not_moving: { word: 'Not moving', icon: CirclePause, tone: 'watch' },
  claimed: { word: 'Claimed', icon: Activity, tone: 'ok' },
  proven: { word: 'It works', icon: CircleCheck, tone: 'ok' },
  failed_again: { word: 'Failed again', icon: TriangleAlert, tone: 'watch' },
  blocked_again: { word: 'Blocked again', icon: OctagonAlert, tone: 'act' },
  moved_on: { word: 'Moved on', icon: ArrowRight, tone: 'ok' },
};

export function RecoveryLine({
  recovery: { board, cardId, title, progress, sentence, until },
  isNamed = true,
}: {
  recovery: Recovery;
  /** False in the card's own row. */
  isNamed?: boolean;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-2">
      <Badge look={LOOKS[progress]} />
      {isNamed && <CardLink board={board} id={cardId} title={title} />}
      <span className="text-muted text-[13px]">
        <Reason text={sentence} until={until} />
      </span>
    </div>
  );
}

export function Recoveries({ recoveries }: { recoveries: Recovery[] }): ReactNode {
  return (
    <Panel title="Unblocked in the last hour" count={recoveries.length}>
      <Rows items={recoveries} limit={12}>
        {(recovery) => (
          <li key={`${recovery.board} ${recovery.cardId}`}>
            <RecoveryLine recovery={recovery} />
          </li>
        )}
      </Rows>
    </Panel>
  );
}
