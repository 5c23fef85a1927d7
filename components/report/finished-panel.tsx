import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Panel } from '@/components/ui/panel';
import { Unfold } from '@/components/ui/rows';
import { dateAndTime } from '@/lib/client/dates';
import type { FinishedCard } from '@/lib/contract/report';
import { wholeOf } from '@/lib/rules/report/flow';
import { duration, number } from '@/lib/util/format';
import { TriangleAlert } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { SectionProps } from './scope';

const FIRST_ROWS = 8;

function FinishedRow({ card, tag }: { card: FinishedCard; tag: string | null }): ReactNode {
  const { board, cardId, title, profile, at, result, risk, isUnverified, time, isArchived } = card;
  return (
    <li className="grid gap-0.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <CardLink board={board} id={cardId} title={title} isArchived={isArchived} />
        {tag && <Tag>{tag}</Tag>}
        {isUnverified && <span className="text-watch text-xs font-medium">Not verified</span>}
        <span className="note tabular-nums max-sm:w-full sm:ml-auto">
          {[profile, time && `took ${duration(wholeOf(time))}`, dateAndTime(at)].filter(Boolean).join(' · ')}
        </span>
      </div>
      <p dir="auto" className="text-muted text-[13px] wrap-anywhere">
        {result ?? 'No result is on record.'}
      </p>
      {risk && (
        <p className="text-watch flex gap-1.5 text-[13px] font-medium wrap-anywhere">
          <TriangleAlert size={14} className="mt-0.5 shrink-0" />
          <span>
            Open risk: <bdi>{risk}</bdi>
          </span>
        </p>
      )}
    </li>
  );
}

interface FinishedProps extends SectionProps {
  cards: FinishedCard[];
  /** Offers the next page. */
  children: ReactNode;
}

export function FinishedPanel({ report, cards, scope, children }: FinishedProps): ReactNode {
  const [isUnfolded, setUnfolded] = useQueryState('unfolded', parseAsBoolean.withDefault(false));
  if (report.finished === 0) return null;
  // An open risk is never folded away.
  const shown = isUnfolded ? cards : cards.slice(0, Math.max(FIRST_ROWS, report.withRisk));
  const aside = report.unverified > 0 && `${number(report.unverified)} did not say how the work was checked`;
  return (
    <div id="finished" tabIndex={-1} className="scroll-mt-16 outline-none">
      <Panel title="Finished" count={report.finished} aside={aside}>
        <ul className="rows">
          {shown.map((card, index) => (
            <FinishedRow key={index} card={card} tag={scope.tagOf(card.board)} />
          ))}
        </ul>
        {shown.length < cards.length ? (
          <Unfold isOpen={false} more={cards.length - shown.length} onClick={() => void setUnfolded(true)} />
        ) : (
          children
        )}
      </Panel>
    </div>
  );
}
