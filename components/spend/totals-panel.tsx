import { Chart } from '@/components/ui/chart';
import { Figure, Panel, Remark, Table } from '@/components/ui/panel';
import { Select } from '@/components/ui/select';
import { shortDate } from '@/lib/client/dates';
import { unixOf } from '@/lib/client/windows';
import type { SpendReport } from '@/lib/contract/spend';
import { costText, usdText } from '@/lib/rules/spend/wording';
import { dollars, number, plural, tokens } from '@/lib/util/format';
import { eachDayOfInterval, getDaysInMonth } from 'date-fns';
import { useState, type ReactNode } from 'react';
import { SPEND_COLUMNS, SpendCells, SpendFigures, tokensText } from './spend-cells';

const SERIES = [
  { key: 'kept', name: 'Put to use', color: 'var(--bar-good)' },
  { key: 'lost', name: 'Thrown away', color: 'var(--act-fill)' },
];
const UNITS = Object.entries({ usd: 'Dollars by day', tokens: 'Tokens by day' });

function DayChart({
  report: { byDay, budgets, usd },
  board,
}: {
  report: SpendReport;
  board: string | null;
}): ReactNode {
  const [chosen, setChosen] = useState<string | null>(null);
  const unit = (chosen ?? (usd === null ? 'tokens' : 'usd')) as 'usd' | 'tokens';
  const [first, last] = [byDay[0], byDay.at(-1)];
  if (!first || !last) return <Remark>No run falls in this window.</Remark>;

  const days = new Map(byDay.map((day) => [day.since, day]));
  const span = eachDayOfInterval({
    start: Math.max(first.since, last.since - 731 * 86400) * 1000,
    end: last.since * 1000,
  });
  const rows = span.map(unixOf).map((at) => {
    const day = days.get(at);
    const [all, lost] = [day?.[unit] ?? null, day?.lost[unit] ?? null];
    return { at, lost, kept: all === null ? null : all - (lost ?? 0) };
  });
  const budget = budgets.find((own) => own.board === board && own.unit === unit);
  const line = budget && {
    value: budget.limit / getDaysInMonth(last.since * 1000),
    label: 'A day’s share of the budget',
  };
  return (
    <>
      <Chart
        label="Spend by day. The table below has the figures."
        rows={rows}
        series={SERIES}
        line={line}
        formatTime={shortDate}
        formatValue={unit === 'usd' ? dollars : tokens}
        allowsFractions={unit === 'usd'}
      />
      <div className="px-4 pb-3">
        <Select label="Chart unit" value={unit} options={UNITS} onChange={setChosen} />
      </div>
      <details className="border-t">
        <summary className="px-4 py-2.5 font-medium -outline-offset-2">Each day as a table</summary>
        <Table label="Spend by day" columns={['Day', ...SPEND_COLUMNS, 'Lost']}>
          {byDay.toReversed().map((day) => (
            <tr key={day.name}>
              <th scope="row">{day.name}</th>
              <SpendCells spend={day} />
              <td>{usdText(day.lost)}</td>
            </tr>
          ))}
        </Table>
      </details>
    </>
  );
}

function provenance({ total, unattributed, timeZone }: SpendReport): string {
  const { billed, yourPrices } = total.usdBySource;
  const sentences = [
    'Dollars are Hermes’s estimate from list prices, and can be well below the invoice.',
    billed > 0 && `${dollars(billed)} of them were billed.`,
    yourPrices > 0 && `${dollars(yourPrices)} come from your own prices.`,
    total.includedTokens > 0 && `${tokens(total.includedTokens)} tokens are included in a plan.`,
    total.unpricedTokens > 0 &&
      `${tokens(total.unpricedTokens)} tokens are unpriced, so “≥” marks a lower bound; the prices setting can fill them in.`,
    unattributed.runs > 0 &&
      `Left out: ${plural(unattributed.runs, 'worker session')} of this home that no run accounts for (${costText(unattributed)}).`,
    `A run counts on the day it ended, in ${timeZone}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

export function TotalsPanel({
  report,
  board,
  aside,
}: {
  report: SpendReport;
  board: string | null;
  aside: ReactNode;
}): ReactNode {
  const { total, perFinishedCard: perCard } = report;
  const kinds = {
    Input: total.kinds.input,
    Output: total.kinds.output,
    'Cache read': total.kinds.cacheRead,
    'Cache write': total.kinds.cacheWrite,
  };
  return (
    <Panel title="All spend" aside={aside}>
      <div className="grid grid-cols-2 gap-4 border-t px-4 py-3 lg:grid-cols-4">
        <SpendFigures spend={total} />
        <Figure label="Per finished card, with retries" value={perCard.cards ? usdText(perCard) : 'none finished'}>
          {perCard.tokens !== null &&
            `${tokens(perCard.tokens)} tokens; ${number(perCard.measuredCards)} of ${plural(perCard.cards, 'card')} measured`}
        </Figure>
        <dl className="text-xs tabular-nums">
          {Object.entries(kinds).map(([kind, count]) => (
            <div key={kind} className="flex max-w-44 justify-between gap-2 leading-[1.1rem]">
              <dt className="text-muted">{kind}</dt>
              <dd>{tokensText(total.tokens === null ? null : count)}</dd>
            </div>
          ))}
        </dl>
      </div>
      <DayChart report={report} board={board} />
      <Remark>{provenance(report)}</Remark>
    </Panel>
  );
}
