import { CardLink } from '@/components/ui/card-link';
import { Figure, Panel, Remark, Table } from '@/components/ui/panel';
import type { SpendReport } from '@/lib/contract/spend';
import { endingText } from '@/lib/rules/runs/endings';
import type { WastefulCard } from '@/lib/rules/spend/breakdown';
import { duration, percent, plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { SPEND_COLUMNS, SpendCells, SpendFigures } from './spend-cells';

function CardTable({ heading, cards }: { heading: string; cards: WastefulCard[] }): ReactNode {
  if (cards.length === 0) return null;
  return (
    <Table label={heading} columns={[heading, ...SPEND_COLUMNS]}>
      {cards.map((card) => (
        <tr key={`${card.board} ${card.cardId}`}>
          <th scope="row" className="w-1/2 min-w-24">
            <CardLink board={card.board} id={card.cardId} title={card.title} />
          </th>
          <SpendCells spend={card} />
        </tr>
      ))}
    </Table>
  );
}

export function WastePanel({ report: { waste, tokens, lostTokens } }: { report: SpendReport }): ReactNode {
  return (
    <Panel title="Spend that bought nothing" aside="Blocks and review handoffs are not waste">
      {waste.lost.runs === 0 ? (
        <Remark>No run was thrown away in this window.</Remark>
      ) : (
        <>
          <div className="grid grid-cols-2 gap-4 border-t px-4 py-3 lg:grid-cols-4">
            <SpendFigures spend={waste.lost} />
            <Figure
              label="Share of all measured tokens"
              value={tokens && lostTokens !== null ? percent(lostTokens / tokens) : 'unknown'}
            />
            <Figure label="Worker time" value={duration(waste.lostSeconds)}>
              in {plural(waste.lost.runs, 'lost run')}
            </Figure>
          </div>
          <div className="grid grid-cols-1 lg:grid-cols-2 lg:divide-x">
            <div>
              <Table label="Lost runs by ending" columns={['How the run ended', ...SPEND_COLUMNS]}>
                {waste.byEnding.map((spend) => (
                  <tr key={spend.ending}>
                    <th scope="row" className="w-1/2 min-w-24">
                      {endingText(spend.ending)}
                    </th>
                    <SpendCells spend={spend} />
                  </tr>
                ))}
              </Table>
              <CardTable heading="Rerun again and again" cards={waste.rerunCards} />
            </div>
            <CardTable heading="Worst cards" cards={waste.worstCards} />
          </div>
        </>
      )}
    </Panel>
  );
}
