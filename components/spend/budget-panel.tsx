import { Panel, Remark } from '@/components/ui/panel';
import { shortDate } from '@/lib/client/dates';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import { budgetAmount, coverageText } from '@/lib/rules/spend/wording';
import { percent } from '@/lib/util/format';
import { clsx } from 'clsx';
import type { ReactNode } from 'react';

function BudgetRow({ budget }: { budget: BudgetStatus }): ReactNode {
  const { board, unit, limit, spent, share, projected, crossesAt, isLowerBound } = budget;
  const outlook =
    share >= 1
      ? 'The budget is already spent.'
      : crossesAt === null
        ? 'That is within the budget.'
        : `The budget will be crossed on ${shortDate(crossesAt)}.`;
  return (
    <li className="grid gap-1.5">
      <p className="flex flex-wrap items-baseline justify-between gap-x-3">
        <span className="font-medium">{board === null ? 'All boards' : `Board ${board}`}</span>
        <span className="tabular-nums">
          <b className="text-lg font-semibold">
            {spent === null ? 'An unknown share' : `${isLowerBound ? '≥ ' : ''}${budgetAmount(unit, spent)}`}
          </b>{' '}
          of {budgetAmount(unit, limit)}
        </span>
      </p>
      {projected !== null && (
        <>
          <div
            role="img"
            aria-label={`${percent(share)} spent`}
            className="bg-sunken h-2.5 overflow-hidden rounded-full"
          >
            <div
              className={clsx('h-full', share >= 1 ? 'bg-act-fill' : crossesAt ? 'bg-watch-fill' : 'bg-bar-good')}
              style={{ width: `${Math.min(100, 100 * share)}%` }}
            />
          </div>
          <p>
            Projected: {budgetAmount(unit, projected)} by the end of the month.{' '}
            <b className="font-semibold">{outlook}</b>
          </p>
        </>
      )}
      <p className="note">
        {budget.month}, {coverageText(budget)}
      </p>
    </li>
  );
}

export function BudgetPanel({ budgets }: { budgets: BudgetStatus[] }): ReactNode {
  return (
    <Panel title="Monthly budget">
      {budgets.length === 0 && (
        <Remark>
          No budget is set. Add <code>budget: {'{ usd: 500 }'}</code> to the settings file to see where the month is
          heading.
        </Remark>
      )}
      <ul className="rows">
        {budgets.map((budget) => (
          <BudgetRow key={`${budget.board} ${budget.unit}`} budget={budget} />
        ))}
      </ul>
    </Panel>
  );
}
