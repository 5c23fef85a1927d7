import { GUARDRAIL_NAMES } from '@/lib/rules/runs/limits';
import { ReleaseButton } from '@/components/steer/steer-button';
import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Ago } from '@/components/ui/time';
import { useHover, useKept } from '@/lib/client/kept';
import type { HeldCard } from '@/lib/contract/triage';
import clsx from 'clsx';
import type { ReactNode } from 'react';

interface RowProps {
  card: Omit<HeldCard, 'note' | 'why'> & Partial<HeldCard>;
  isGone: boolean;
  showsBoard: boolean;
}

export function HeldRow({ card, isGone, showsBoard }: RowProps): ReactNode {
  return (
    <li className={clsx('flex items-center gap-4', isGone && 'bg-page text-muted')}>
      <div className="grid min-w-0 flex-1 gap-0.5">
        <div className="flex flex-wrap items-center gap-x-2">
          <CardLink board={card.board} id={card.id} title={card.title} />
          {showsBoard && <Tag>{card.boardName}</Tag>}
          <span className="note">
            {isGone ? (
              'This hold has ended.'
            ) : (
              <>
                held by {card.hold.guardrail ? GUARDRAIL_NAMES[card.hold.guardrail] : card.hold.by}{' '}
                <Ago at={card.hold.at} />
              </>
            )}
          </span>
        </div>
        {card.note && <p className="border-l-2 pl-2 wrap-anywhere whitespace-pre-line">{card.note}</p>}
        {card.why && <p className="text-muted text-[13px] wrap-anywhere">At the time: {card.why}</p>}
      </div>
      <ReleaseButton board={card.board} card={card} isGone={isGone} />
    </li>
  );
}

export function HeldCards({ cards, showsBoards }: { cards: HeldCard[]; showsBoards: boolean }): ReactNode {
  const [isOver, hover] = useHover();
  const rows = useKept(cards, ({ board, id, holdId }) => `${board} ${id} ${holdId}`, isOver);
  if (rows.length === 0) return null;
  return (
    <div {...hover}>
      <Panel title="Held" count={cards.length}>
        <Rows items={rows} limit={5}>
          {({ key, item: card, isGone }) => <HeldRow key={key} card={card} isGone={isGone} showsBoard={showsBoards} />}
        </Rows>
      </Panel>
    </div>
  );
}
