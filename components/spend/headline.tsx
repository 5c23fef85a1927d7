import { Figure } from '@/components/ui/panel';
import { SettingLink } from '@/components/ui/setting-link';
import type { SpendReport } from '@/lib/contract/spend';
import type { Trends } from '@/lib/rules/spend/trend';
import { costText, coverageText, lostText, totalOf, usdText, sourcesText } from '@/lib/rules/spend/wording';
import { dollars, plural, tokens } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { BudgetFigure } from './budget-figure';

export const signed = (usd: number): string => `${usd < 0 ? '−' : '+'}${dollars(Math.abs(usd))}`;

function Trend({ report, of }: { report: SpendReport; of: keyof Trends }): ReactNode {
  const [now, before] = [report, report.compared].map((own) => (of === 'perFinishedCard' ? own[of].usd : own[of]));
  if (!report.trends || now == null || before == null || now + before === 0) return null;
  const trend = report.trends[of];
  if (!trend) return <p>Not compared: some costs are missing</p>;
  if (trend.isAtLeast)
    return (
      <p>
        At least {dollars(Math.abs(trend.usd))} {trend.usd > 0 ? 'more' : 'less'} than the period before
      </p>
    );
  return <p>{trend.usd === 0 ? 'The same as' : `${signed(trend.usd)} on`} the period before</p>;
}

export function Headline({ report, nameOf }: { report: SpendReport; nameOf: (slug: string) => string }): ReactNode {
  const {
    total,
    waste: { lost },
    perFinishedCard: perCard,
    budgets,
    burn,
  } = report;
  const isUnknown = total.tokens === null;
  return (
    <section aria-label="Totals" className="surface grid grid-cols-2 gap-4 p-4 lg:grid-cols-[1fr_1fr_1fr_1.7fr]">
      <Figure label="Spent" value={usdText(totalOf([total]))}>
        <Trend report={report} of="usd" />
        {[total.tokens && `${tokens(total.tokens)} tokens`, burn.usd && `${dollars(burn.usd)} in the last hour`]
          .filter(Boolean)
          .join(' · ')}
      </Figure>
      <Figure label="Bought nothing" value={lost.runs || !isUnknown ? usdText(totalOf([lost])) : 'no run'}>
        <Trend report={report} of="lostUsd" />
        {lost.runs > 0 && lostText(lost, total)}
      </Figure>
      <Figure label="Per finished card" value={perCard.cards ? usdText(perCard) : 'none finished'}>
        <Trend report={report} of="perFinishedCard" />
        {perCard.measuredCards > 0 && `over ${plural(perCard.measuredCards, 'card')}, with retries`}
      </Figure>
      <div className={clsx('grid min-w-0 content-start gap-3', budgets.length > 0 && 'max-lg:col-span-2')}>
        {budgets.length === 0 && (
          <Figure label="Monthly budget" value="none set">
            <SettingLink to="budget.usd">Set a budget</SettingLink>
          </Figure>
        )}
        {budgets.map((budget) => (
          <BudgetFigure
            key={`${budget.board} ${budget.unit} ${budget.period}`}
            budget={budget}
            boardName={budget.board && nameOf(budget.board)}
          />
        ))}
      </div>
    </section>
  );
}

export function Provenance({ report: { total, unattributed, timeZone, byModel } }: { report: SpendReport }): ReactNode {
  const sentences = [
    total.measuredRuns < total.runs &&
      `${coverageText(total)}; the rest are estimated at ${tokens(total.unmeasuredEstimate)} tokens, kept apart.`,
    sourcesText(total.usdBySource),
    total.includedTokens > 0 && `${tokens(total.includedTokens)} tokens are included in a plan.`,
    total.unpricedTokens > 0 && `${tokens(total.unpricedTokens)} tokens are unpriced, so “≥” marks a lower bound.`,
    unattributed.runs > 0 &&
      `Left out: ${plural(unattributed.runs, 'worker session')} of this home that no run accounts for (${costText(unattributed)}).`,
    `A run counts on the day it ended, in ${timeZone}.`,
  ];
  const unpriced = byModel.find(({ pricing }) => pricing === 'unpriced')?.name;
  return (
    <p className="note">
      {sentences.filter(Boolean).join(' ')}{' '}
      {total.unpricedTokens > 0 && (
        <SettingLink to={unpriced ? `prices.${unpriced}` : 'prices'}>Set a price</SettingLink>
      )}
    </p>
  );
}
