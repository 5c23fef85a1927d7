import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { dateAndTime } from '@/lib/client/dates';
import type { CardView } from '@/lib/contract/cards';
import { duration, number } from '@/lib/util/format';
import type { ReactNode } from 'react';

export function Relatives({
  title,
  board,
  cards,
  count,
}: {
  title: string;
  board: string;
  cards: CardView['parents'];
  count: number;
}): ReactNode {
  if (cards.length === 0) return null;
  return (
    <Panel title={title} count={count}>
      <Rows items={cards} limit={8}>
        {(card) => (
          <li key={card.id} className="flex items-center justify-between gap-2">
            <CardLink board={board} id={card.id} title={card.title} />
            <Tag>{card.status}</Tag>
          </li>
        )}
      </Rows>
      {count > cards.length && <Remark>These are the first {number(cards.length)}.</Remark>}
    </Panel>
  );
}

export function Events({ events }: Pick<CardView, 'events'>): ReactNode {
  return (
    <Rows items={events} limit={10}>
      {({ id, kind, detail, count, firstAt, at }) => (
        <li key={id} className="py-1.5 text-[13px]">
          <div className="flex items-baseline gap-2">
            <span className="min-w-0 font-medium">{kind.replaceAll('_', ' ')}</span>
            {count > 1 && (
              <span className="note">
                {number(count)} times in {duration((at ?? 0) - (firstAt ?? at ?? 0))}
              </span>
            )}
            <time className="note ml-auto shrink-0">{at === null ? 'time unknown' : dateAndTime(at)}</time>
          </div>
          {detail && <p className="note wrap-anywhere">{detail}</p>}
        </li>
      )}
    </Rows>
  );
}
