import { Figure } from '@/components/ui/panel';
import { SettingLink } from '@/components/ui/setting-link';
import { dateAndTime, shortDate } from '@/lib/client/dates';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import { budgetAmount } from '@/lib/rules/spend/wording';
import { unique } from '@/lib/util/collections';
import { percent } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';

function outlookOf({
  share,
  crossesAt,
  burnCrossesAt,
  burnPerHour,
  unit,
  limit,
  projectedRange,
  pauses,
}: BudgetStatus): string {
  if (share >= 1) return pauses ? 'The budget is spent, so work is paused.' : 'The budget is already spent.';
  const fate = pauses ? 'pause work' : 'be crossed';
  if (burnCrossesAt)
    return `At ${budgetAmount(unit, burnPerHour ?? 0)} an hour, it will ${fate} by ${dateAndTime(burnCrossesAt)}.`;
  if (crossesAt) return `At the last week’s pace, it will ${fate} on ${shortDate(crossesAt)}.`;
  return (projectedRange?.[1] ?? 0) >= limit
    ? `At the last day’s pace, it would ${fate}.`
    : 'That is within the budget.';
}

export function BudgetFigure({ budget, boardName }: { budget: BudgetStatus; boardName: string | null }): ReactNode {
  const { unit, limit, spent, share, projectedRange, crossesAt, isLowerBound, period, carriedOver } = budget;
  const amount = (value: number): string => budgetAmount(unit, value);
  const key = `budget.${budget.board === null ? '' : `boards.${budget.board}.`}${period === 'day' ? 'day_' : ''}${unit}`;
  const value = (
    <>
      {spent === null ? 'unknown' : `${isLowerBound ? '≥ ' : ''}${amount(spent)}`}{' '}
      <span className="text-muted text-sm font-normal">of {amount(limit)}</span>
    </>
  );
  return (
    <Figure
      label={`${period === 'day' ? 'Today’s' : 'This month’s'} budget${boardName ? `, ${boardName}` : ''}`}
      value={value}
    >
      {projectedRange && (
        <>
          <div
            role="img"
            aria-label={`${percent(share)} spent`}
            className="bg-sunken my-1 h-1.5 overflow-hidden rounded-full"
          >
            <div
              className={clsx('h-full', share >= 1 ? 'bg-act-fill' : crossesAt ? 'bg-watch-fill' : 'bg-bar-good')}
              style={{ width: `${Math.min(100, 100 * share)}%` }}
            />
          </div>
          {!(budget.pauses && share >= 1) && `Heading for ${unique(projectedRange.map(amount)).join(' to ')}. `}
          <b className="text-ink font-semibold">{outlookOf(budget)}</b>
          {carriedOver > 0 && ` It leaves out ${amount(carriedOver)} that runs had spent before the ${period} began.`}
        </>
      )}{' '}
      <SettingLink to={key}>Change</SettingLink>
    </Figure>
  );
}
