import type { CostPerCard } from './group';
import type { Spend } from './run-cost';
import type { Sums } from './sums';
import { totalOf } from './wording';

/** A difference in whole cents. `isAtLeast` if missing figures could only widen it. */
export interface Trend {
  usd: number;
  isAtLeast: boolean;
}

/** Each is null where missing figures could account for it. */
export type Trends = Record<'usd' | 'lostUsd' | 'perFinishedCard', Trend | null>;

type Priced = Pick<Spend, 'usd' | 'pricing'>;

export const cents = (usd: number | null): number => Math.round((usd ?? 0) * 100);

/** A figure with a part missing is only a lower bound, so it is never shown to be the smaller. */
export function trendOf(now: Priced, before: Priced): Trend | null {
  if (now.usd === null || before.usd === null) return null;
  const usd = (cents(now.usd) - cents(before.usd)) / 100;
  const [isShort, wasShort] = [now.pricing === 'partial', before.pricing === 'partial'];
  return (isShort && usd <= 0) || (wasShort && usd >= 0) ? null : { usd, isAtLeast: isShort || wasShort };
}

/** A mean that leaves cards out can be too high or too low. */
const wholeMean = (mean: CostPerCard): Priced => (mean.measuredCards < mean.cards ? { ...mean, usd: null } : mean);

export const trendsOf = ({ total: now }: Sums, { total: before }: Sums): Trends => ({
  usd: trendOf(totalOf([now.all.total]), totalOf([before.all.total])),
  lostUsd: trendOf(totalOf([now.lost.total]), totalOf([before.lost.total])),
  perFinishedCard: trendOf(wholeMean(now.perFinishedCard), wholeMean(before.perFinishedCard)),
});
