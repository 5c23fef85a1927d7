import { Badge, Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel } from '@/components/ui/panel';
import { Unfold } from '@/components/ui/rows';
import { runLook } from '@/components/ui/states';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { WaveCard, WaveView } from '@/lib/contract/waves';
import { usdText } from '@/lib/rules/spend/wording';
import { isTroubled, standingOf } from '@/lib/rules/waves/standing';
import { groupBy } from '@/lib/util/collections';
import { cut, number } from '@/lib/util/format';
import { useUnfolded } from '@/lib/client/paging';
import type { ReactNode } from 'react';
import { stateColor } from './wave-parts';

const LISTED = 40;
const NAMED_PARENTS = 3;

/** Says all that the graph does, for phones, keyboards and screen readers. */
export function Members({ wave, snapshot }: { wave: WaveView; snapshot: Snapshot | undefined }): ReactNode {
  const [showsAll, toggle] = useUnfolded('members');
  const all = [...wave.cards, ...wave.outside];
  const titles = new Map(all.map(({ id, title }) => [id, title]));
  const parents = groupBy(wave.links, ({ child }) => child);
  const isOver = ({ status }: WaveCard): boolean => status === 'done' || status === 'archived';
  const rank = (card: WaveCard): number =>
    card.id === wave.blockedBy ? 0 : isTroubled(card.state) ? 1 : isOver(card) ? 3 : 2;
  const listed = Math.max(LISTED, all.filter(({ state }) => isTroubled(state)).length);
  const shown =
    all.length <= LISTED ? all : all.toSorted((a, b) => rank(a) - rank(b)).slice(0, showsAll ? undefined : listed);
  const row = (card: WaveCard): ReactNode => {
    const run = snapshot?.running.find(({ id }) => id === card.id);
    const after = (parents.get(card.id) ?? []).map(({ parent }) => cut(titles.get(parent) ?? parent, 40));
    const facts = [
      card.profile,
      card.isOutside && 'outside this wave',
      card.id === wave.blockedBy && 'holds the wave up',
      wave.longestPath.length > 1 && wave.longestPath.includes(card.id) && 'on the longest open path',
      after.length > 0 &&
        `after ${after.slice(0, NAMED_PARENTS).join(', ')}${after.length > NAMED_PARENTS ? ` and ${number(after.length - NAMED_PARENTS)} more` : ''}`,
    ];
    return (
      <li key={card.id} className="flex items-baseline gap-3">
        <span className="size-2.5 shrink-0 rounded-full" style={{ background: stateColor(card.state) }} />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <CardLink board={wave.board} id={card.id} title={card.title} />{' '}
          <Tag>{card.state === 'paused' && !run ? card.state : standingOf(card)}</Tag>{' '}
          {run && runLook(run).tone !== 'ok' && <Badge look={runLook(run)} />}
          <p className="note">{facts.filter(Boolean).join(' · ')}</p>
          {card.status !== 'todo' && (
            <p dir="auto" className="text-muted line-clamp-3 text-[13px]">
              {card.why ?? card.summary}
            </p>
          )}
        </div>
        {card.spend.runs > 0 && <span className="tabular-nums">{usdText(card.spend)}</span>}
      </li>
    );
  };
  return (
    <Panel title="Cards and handoffs" count={wave.total}>
      <ul className="rows">{shown.map(row)}</ul>
      {all.length > listed && <Unfold isOpen={showsAll} more={all.length - listed} onClick={toggle} />}
    </Panel>
  );
}
