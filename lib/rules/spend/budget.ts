import type { Period } from './calendar';
import type { Spend } from './run-cost';

export const BUDGET_THRESHOLDS = [0.5, 0.75, 0.9, 1];
/** An hour's spend on the first morning says little about a month. */
const SHORTEST_PACE_SECONDS = 86400;

export interface BudgetLimit {
  /** Null for all boards together. */
  board: string | null;
  unit: 'usd' | 'tokens';
  limit: number;
}

export interface BudgetStatus extends BudgetLimit {
  month: string;
  spent: number | null;
  share: number;
  projected: number | null;
  /** When this month's pace would reach the limit; null if not this month, or if it already has. */
  crossesAt: number | null;
  runs: number;
  measuredRuns: number;
  /** Some runs are unmeasured or unpriced, so more has been spent than this. */
  isLowerBound: boolean;
}

export function judgeBudget(budget: BudgetLimit, soFar: Spend, month: Period, now: number): BudgetStatus {
  const spent = soFar[budget.unit];
  const pace = (spent ?? 0) / Math.max(SHORTEST_PACE_SECONDS, now - month.since);
  const projected = spent === null ? null : spent + pace * (month.until - now);
  const willCross = spent !== null && spent < budget.limit && (projected ?? 0) > budget.limit;
  return {
    ...budget,
    month: month.label,
    spent,
    share: (spent ?? 0) / budget.limit,
    projected,
    crossesAt: willCross ? Math.round(now + (budget.limit - spent) / pace) : null,
    runs: soFar.runs,
    measuredRuns: soFar.measuredRuns,
    isLowerBound:
      soFar.measuredRuns < soFar.runs || (budget.unit === 'usd' && ['partial', 'unpriced'].includes(soFar.pricing)),
  };
}
