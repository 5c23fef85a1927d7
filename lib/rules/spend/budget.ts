import type { Period } from './calendar';
import type { Spend } from './run-cost';

export const BUDGET_THRESHOLDS = [0.5, 0.75, 0.9, 1];
const [HOUR, DAY] = [3600, 86400];
/** The month is projected from the last week's pace, and its range from the last day's too. */
export const PACE_SECONDS = { week: 7 * DAY, day: DAY };

export interface BudgetLimit {
  /** Null for all boards together. */
  board: string | null;
  unit: 'usd' | 'tokens';
  limit: number;
}

export interface BudgetStatus extends BudgetLimit {
  month: string;
  /** When its period turns. */
  endsAt: number;
  /** Null while it is not known, as when the history is first being read. */
  spent: number | null;
  share: number;
  projected: number | null;
  projectedRange: [low: number, high: number] | null;
  /** When the recent pace would reach the limit; null if not this month, or if it already has. */
  crossesAt: number | null;
  /** What is being spent in an hour, and when that would reach the limit, if within a day. */
  burnPerHour: number | null;
  burnCrossesAt: number | null;
  runs: number;
  measuredRuns: number;
  /** Some runs are unmeasured or unpriced, so more has been spent than this. */
  isLowerBound: boolean;
}

export const budgetKey = ({ board, unit, month }: Pick<BudgetStatus, 'board' | 'unit' | 'month'>): string =>
  `budget ${board ?? '*'} ${unit} ${month}`;

type Amounts = Pick<Spend, 'usd' | 'tokens'>;

export interface Spending {
  month: Spend;
  week: Amounts;
  day: Amounts;
  /** The pace of the runs that are going. */
  hour: Amounts;
  /** When the first run on record began. */
  firstAt: number;
  /** When the latest run ended, or now while one is going. */
  lastAt: number;
}

export function judgeBudget(budget: BudgetLimit, spending: Spending, month: Period, now: number): BudgetStatus {
  const { unit, limit } = budget;
  const { runs, measuredRuns, pricing, [unit]: spent } = spending.month;
  const secondsLeft = month.until - now;
  // The time before Hermes was in use is no part of its pace, but less than a day's work says little about a month.
  const secondsInUse = spending.lastAt - spending.firstAt >= DAY ? now - spending.firstAt : Infinity;
  const paceOver = (span: keyof typeof PACE_SECONDS): number =>
    (spending[span][unit] ?? 0) / Math.min(PACE_SECONDS[span], secondsInUse);
  const burn = (spending.hour[unit] ?? 0) / HOUR;
  const reachedAt = (pace: number, within: number): number | null =>
    spent !== null && spent < limit && spent + pace * within > limit ? Math.round(now + (limit - spent) / pace) : null;
  const [byWeek, byDay, byBurn] = [
    paceOver('week') * secondsLeft,
    paceOver('day') * secondsLeft,
    burn * Math.min(DAY, secondsLeft),
  ];
  const likely = Math.max(byWeek, byBurn);
  return {
    ...budget,
    spent,
    runs,
    measuredRuns,
    month: month.label,
    endsAt: month.until,
    share: (spent ?? 0) / limit,
    projected: spent === null ? null : spent + likely,
    projectedRange: spent === null ? null : [spent + Math.min(byWeek, byDay), spent + Math.max(likely, byDay)],
    crossesAt: reachedAt(paceOver('week'), secondsLeft) ?? reachedAt(burn, Math.min(DAY, secondsLeft)),
    burnPerHour: spending.hour[unit],
    burnCrossesAt: reachedAt(burn, Math.min(DAY, secondsLeft)),
    isLowerBound: measuredRuns < runs || (unit === 'usd' && ['partial', 'unpriced'].includes(pricing)),
  };
}
