import { CardLink } from '@/components/ui/card-link';
import { Figure, Panel, Remark, Table } from '@/components/ui/panel';
import { shortDate } from '@/lib/client/dates';
import type { SpendReport } from '@/lib/contract/spend';
import { coverageText, usdText } from '@/lib/rules/spend/wording';
import { dollars, tokens } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { tokensText } from './spend-cells';

export function BurnPanel({ report }: { report: SpendReport }): ReactNode {
  const { burn, byDay, until } = report;
  const start = Math.max(report.since, byDay[0]?.since ?? until);
  const hours = (until - start) / 3600;
  return (
    <Panel title="Burn rate" aside="The last hour, whatever the window">
      <div className="grid grid-cols-2 gap-4 border-t px-4 py-3">
        <Figure label="Dollars an hour" value={burn.usd === null ? 'not known' : dollars(burn.usd)}>
          {report.usd !== null && hours >= 1 && `${dollars(report.usd / hours)} on average from ${shortDate(start)}`}
        </Figure>
        <Figure label="Tokens an hour" value={tokensText(burn.tokens)}>
          {coverageText(burn)}
        </Figure>
      </div>
      {burn.top.length > 0 && (
        <Table label="Burning most" columns={['Burning most', 'Tokens']}>
          {burn.top.map(({ board, cardId, title, tokens: recent }, index) => (
            <tr key={index}>
              <th scope="row">
                <CardLink board={board} id={cardId} title={title} />
              </th>
              <td>{tokens(recent)}</td>
            </tr>
          ))}
        </Table>
      )}
    </Panel>
  );
}

export function RunawayPanel({ runaways }: Pick<SpendReport, 'runaways'>): ReactNode {
  return (
    <Panel title="Far above their profile’s norm" aside="A looping worker keeps a healthy heartbeat">
      {runaways.length === 0 ? (
        <Remark>None was found. A profile has a norm once five of its runs have finished.</Remark>
      ) : (
        <Table label="Far above the norm" columns={['Run', 'Times the median', 'Dollars']}>
          {runaways.map(({ board, cardId, runId, title, ending, timesNorm, spend }) => (
            <tr key={`${board} ${cardId} ${runId}`}>
              <th scope="row">
                <CardLink board={board} id={cardId} title={title} />{' '}
                {ending === null && <span className="text-watch text-xs font-semibold">still running</span>}
              </th>
              <td>{timesNorm}×</td>
              <td>{usdText(spend)}</td>
            </tr>
          ))}
        </Table>
      )}
    </Panel>
  );
}
