import { Panel, Remark } from '@/components/ui/panel';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { ReactNode } from 'react';
import { RunningRow } from './running-row';

export function RunningPanel({ board, cards }: { board: string; cards: RunningCard[] }): ReactNode {
  return (
    <Panel
      title="Running"
      count={cards.length}
      aside={cards.length > 0 && 'Most endangered first. A strip is the last hour.'}
    >
      {cards.length === 0 && <Remark>No card is running.</Remark>}
      <ul className="rows">
        {cards.map((card) => (
          <RunningRow key={card.id} board={board} card={card} />
        ))}
      </ul>
    </Panel>
  );
}
