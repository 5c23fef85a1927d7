import type { Period } from './calendar';
import type { Spend } from './run-cost';
import { tidy } from './tally';

/** The shares that are worth a message. Most of a day's budget is spent on any ordinary day. */
export const BUDGET_THRESHOLDS = { month: [0.5, 0.75, 0.9, 1], day: [1] };
const [HOUR, DAY] = [3600, 86400];
/** The month is projected from the last week's pace, and its range from the last day's too. */
export const PACE_SECONDS = { week: 7 * DAY, day: DAY };

export interface BudgetLimit {
  /** Null for all boards together. */
  board: string | null;
  unit: 'usd' | 'tokens';
  limit: number;
  /** A month, unless it is given. */
  period?: 'month' | 'day';
}

export interface BudgetStatus extends BudgetLimit {
  period: 'month' | 'day';
  month: string;
  /** Null for a monthly budget. */
  day: string | null;
  /** When its period turns. */
  endsAt: number;
  /** Null while it is not known, as when the history is first being read. */
  spent: number | null;
  /** What runs had spent before the period began. It is left out, though lists of runs count each run whole. */
  carriedOver: number;
  share: number;
  projected: number | null;
  projectedRange: [low: number, high: number] | null;
  /** When the recent pace would reach the limit; null if not in this period, or if it already has. */
  crossesAt: number | null;
  /** What is being spent in an hour, and when that would reach the limit, if within a day. */
  burnPerHour: number | null;
  burnCrossesAt: number | null;
  runs: number;
  measuredRuns: number;
  /** Some runs are unmeasured or unpriced, so more has been spent than this. */
  isLowerBound: boolean;
  /** Work pauses once it is spent. */
  pauses?: true;
}

export const budgetKey = ({
  board,
  unit,
  month,
  day,
}: Pick<BudgetStatus, 'board' | 'unit' | 'month' | 'day'>): string => `budget ${board ?? '*'} ${unit} ${day ?? month}`;

export const PERIOD_WORDS = {
  month: { adjective: 'monthly', present: 'this month' },
  day: { adjective: 'daily', present: 'today' },
};

export const labelsOf = ({ period }: BudgetLimit, { label }: Period): Pick<BudgetStatus, 'month' | 'day'> => ({
  month: label.slice(0, 'yyyy-mm'.length),
  day: period === 'day' ? label : null,
});

type Amounts = Pick<Spend, 'usd' | 'tokens'>;

export interface Spending {
  /** Of the runs that count in the budget's period, and how much of that came before it. */
  period: Spend;
  carriedOver: Record<BudgetLimit['unit'], number>;
  week: Amounts;
  day: Amounts;
  /** The pace of the runs that are going. */
  hour: Amounts;
  /** When the first run on record began. */
  firstAt: number;
  /** When the latest run ended, or now while one is going. */
  lastAt: number;
}

export function judgeBudget(budget: BudgetLimit, spending: Spending, window: Period, now: number): BudgetStatus {
  const { unit, limit, period = 'month' } = budget;
  const { runs, measuredRuns, pricing, [unit]: whole } = spending.period;
  const carriedOver = tidy(Math.min(whole ?? 0, spending.carriedOver[unit]));
  const spent = whole === null ? null : tidy(whole - carriedOver);
  const secondsLeft = window.until - now;
  // The time before Hermes was in use is no part of its pace, but less than a day's work says little about a month.
  const secondsInUse = spending.lastAt - spending.firstAt >= DAY ? now - spending.firstAt : Infinity;
  const burn = (spending.hour[unit] ?? 0) / HOUR;
  // Work is uneven over a day, so only the runs that are going say where one is heading.
  const paceOver = (span: keyof typeof PACE_SECONDS): number =>
    period === 'day' ? 0 : (spending[span][unit] ?? 0) / Math.min(PACE_SECONDS[span], secondsInUse);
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
    period,
    carriedOver,
    ...labelsOf(budget, window),
    endsAt: window.until,
    share: (spent ?? 0) / limit,
    projected: spent === null ? null : spent + likely,
    projectedRange: spent === null ? null : [spent + Math.min(byWeek, byDay), spent + Math.max(likely, byDay)],
    crossesAt: reachedAt(paceOver('week'), secondsLeft) ?? reachedAt(burn, Math.min(DAY, secondsLeft)),
    burnPerHour: spending.hour[unit],
    burnCrossesAt: reachedAt(burn, Math.min(DAY, secondsLeft)),
    isLowerBound: measuredRuns < runs || (unit === 'usd' && ['partial', 'unpriced'].includes(pricing)),
  };
}

/** These budgets, where each pauses work once it is spent: none is heading further than it, or another, lets it. */
export function stoppingAtLimits(budgets: BudgetStatus[]): BudgetStatus[] {
  return budgets.map((budget) => {
    const { board, unit, limit, spent, endsAt, projected, projectedRange, crossesAt, burnCrossesAt } = budget;
    if (spent === null || projected === null || projectedRange === null) return { ...budget, pauses: true };
    const over = budgets.filter((own) => own.unit === unit && (own.board ?? board) === board);
    // A daily budget gives its room anew for each day that begins.
    const roomUntil = (at: number): number =>
      Math.min(
        ...over.map(
          (own) =>
            Math.max(0, own.limit - (own.spent ?? 0)) + own.limit * Math.max(0, Math.ceil((at - own.endsAt) / DAY)),
        ),
      );
    const capped = (amount: number): number => Math.min(amount, tidy(spent + roomUntil(endsAt)));
    const reaches = (at: number): boolean => roomUntil(at) >= limit - spent;
    return {
      ...budget,
      pauses: true,
      projected: capped(projected),
      projectedRange: [capped(projectedRange[0]), capped(projectedRange[1])],
      crossesAt: reaches(endsAt) ? crossesAt : null,
      burnCrossesAt: burnCrossesAt !== null && reaches(burnCrossesAt) ? burnCrossesAt : null,
    };
  });
}
