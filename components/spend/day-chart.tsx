import { Chart } from '@/components/ui/chart';
import { Panel, Remark } from '@/components/ui/panel';
import { shortDate } from '@/lib/client/dates';
import { unixOf } from '@/lib/client/windows';
import type { SpendReport } from '@/lib/contract/spend';
import { budgetAmount } from '@/lib/rules/spend/wording';
import { dollars, tokens } from '@/lib/util/format';
import { eachDayOfInterval, getDaysInMonth } from 'date-fns';
import type { ReactNode } from 'react';

const SERIES = [
  { key: 'kept', name: 'Put to use, or still running', color: 'var(--bar-good)' },
  { key: 'lost', name: 'Bought nothing', color: 'var(--act-fill)' },
];
const MOST_DAYS = 731;

export function DayChart({
  report: { byDay, budgets, usd, tokens: used },
  board,
  aside,
}: {
  report: SpendReport;
  board: string | null;
  aside: ReactNode;
}): ReactNode {
  const unit = usd === null ? 'tokens' : 'usd';
  const [first, last] = [byDay[0], byDay.at(-1)];
  if (!first || !last || used === null)
    return (
      <Panel title="By day" aside={aside}>
        <Remark>No measured run falls in this window.</Remark>
      </Panel>
    );

  const days = new Map(byDay.map((day) => [day.since, day]));
  const span = eachDayOfInterval({
    start: Math.max(first.since, last.since - MOST_DAYS * 86400) * 1000,
    end: last.since * 1000,
  });
  const rows = span.map(unixOf).map((at) => {
    const day = days.get(at);
    const [all, lost] = [day?.[unit] ?? null, day?.lost[unit] ?? null];
    return { at, lost, kept: all === null ? null : all - (lost ?? 0) };
  });
  const budget = budgets.find((own) => own.board === board && own.unit === unit && own.period === 'month');
  const line = budget && budget.limit / getDaysInMonth(last.since * 1000);
  return (
    <Panel title={unit === 'usd' ? 'By day' : 'Tokens by day'} aside={aside}>
      <Chart
        label="Spend by day. The table below has the figures when it is grouped by day."
        rows={rows}
        series={SERIES}
        line={line}
        formatTime={shortDate}
        formatValue={unit === 'usd' ? dollars : tokens}
        allowsFractions={unit === 'usd'}
      />
      {line !== undefined && (
        <p className="note -mt-2 px-4 pb-3">
          The dashed line is a day’s share of the budget, {budgetAmount(unit, line)}.
        </p>
      )}
    </Panel>
  );
}
