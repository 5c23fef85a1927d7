import { causeOf } from '@/components/runs/loss-text';
import type { OpenRuns } from '@/components/runs/runs-dialog';
import { CardLink } from '@/components/ui/card-link';
import { Panel, Remark } from '@/components/ui/panel';
import type { SpendReport } from '@/lib/contract/spend';
import type { Spend } from '@/lib/rules/spend/run-cost';
import { usdText } from '@/lib/rules/spend/wording';
import { dollars, duration, number, plural, tokens } from '@/lib/util/format';
import type { ReactNode } from 'react';

function Line({ spend, onClick, children }: { spend: Spend; onClick: () => void; children: string }): ReactNode {
  return (
    <li>
      <button className="target flex w-full items-baseline gap-3 text-left hover:underline" onClick={onClick}>
        <span dir="auto" className="min-w-0 flex-1 wrap-anywhere">
          {children} <span className="note">{plural(spend.runs, 'run')}</span>
        </span>
        <span className="shrink-0 tabular-nums">{usdText(spend)}</span>
      </button>
    </li>
  );
}

export function WastePanel({ report: { waste, runaways }, open }: { report: SpendReport; open: OpenRuns }): ReactNode {
  const { lost, lostSeconds, byEnding, worstCards, stopped, afterEnd } = waste;
  const [heaviest] = runaways;
  const notes = [
    stopped.runs > 0 &&
      `${plural(stopped.runs, 'run was', 'runs were')} stopped by a person or a guardrail${stopped.usd === null ? '' : `, having cost ${usdText(stopped)} up to the stop`}.`,
    afterEnd.runs > 0 &&
      `Workers spent ${afterEnd.usd ? dollars(afterEnd.usd) : `${tokens(afterEnd.tokens)} tokens`} after their ${plural(afterEnd.runs, 'run')} had ended, which is counted with those runs.`,
  ].filter(Boolean);
  return (
    <Panel title="Spend that bought nothing" aside={lost.runs > 0 && `${duration(lostSeconds)} of worker time`}>
      {lost.runs === 0 ? (
        <Remark>No run was thrown away in this window.</Remark>
      ) : (
        <div className="grid lg:grid-cols-2 lg:divide-x *:min-w-0">
          <ul aria-label="By ending" className="rows">
            {byEnding.map((spend) => (
              <Line
                key={spend.ending}
                spend={spend}
                onClick={() => open(causeOf(spend), { ending: spend.ending, only: 'lost' })}
              >
                {causeOf(spend)}
              </Line>
            ))}
          </ul>
          <ul aria-label="Worst cards" className="rows max-lg:border-t-4">
            {worstCards.map((card) => (
              <Line
                key={`${card.board} ${card.cardId}`}
                spend={card}
                onClick={() => open(card.title, { board: card.board, card: card.cardId, only: 'lost' })}
              >
                {card.title}
              </Line>
            ))}
          </ul>
        </div>
      )}
      {(notes.length > 0 || heaviest) && (
        <Remark>
          {notes.join(' ')}{' '}
          {heaviest && (
            <>
              <CardLink board={heaviest.board} id={heaviest.cardId} title={heaviest.title} /> has used{' '}
              {number(heaviest.timesNorm)} times the tokens of its profile’s usual run
              {heaviest.spend.usd ? `, and has cost ${usdText(heaviest.spend)}` : ''}.
            </>
          )}
        </Remark>
      )}
    </Panel>
  );
}
