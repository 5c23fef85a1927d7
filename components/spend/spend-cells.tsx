import { Figure } from '@/components/ui/panel';
import type { Spend } from '@/lib/rules/spend/run-cost';
import { coverageText, usdText } from '@/lib/rules/spend/wording';
import { number, percent, tokens } from '@/lib/util/format';
import type { ReactNode } from 'react';

export const SPEND_COLUMNS = ['Runs', 'Measured', 'Tokens', 'Dollars'];

export const tokensText = (count: number | null): string => (count === null ? 'not measured' : tokens(count));

export function SpendCells({ spend }: { spend: Spend }): ReactNode {
  return (
    <>
      <td>{number(spend.runs)}</td>
      <td className="text-muted">{spend.runs ? percent(spend.measuredRuns / spend.runs) : '–'}</td>
      <td>{tokensText(spend.tokens)}</td>
      <td>{usdText(spend)}</td>
    </>
  );
}

export function SpendFigures({ spend }: { spend: Spend }): ReactNode {
  return (
    <>
      <Figure label="Dollars" value={usdText(spend)}>
        Hermes’s estimate
      </Figure>
      <Figure label="Tokens" value={tokensText(spend.tokens)}>
        {coverageText(spend)}
        {spend.unmeasuredEstimate > 0 && `; the rest are estimated at ${tokens(spend.unmeasuredEstimate)}, kept apart`}
      </Figure>
    </>
  );
}
