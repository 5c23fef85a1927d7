// What the settings page asks besides the settings: what a limit would have done, which limits fit, and who is covered.
import type { Window } from '@/lib/rules/spend/calendar';
import type { CoverItem, GapCode } from './cover';

export const LIMIT_NAMES = ['run_usd', 'card_usd', 'wave_usd', 'day_usd', 'month_usd'] as const;
export type LimitName = (typeof LIMIT_NAMES)[number];

export const LIMIT_KEYS: Record<LimitName, string> = {
  run_usd: 'guardrails.run_usd',
  card_usd: 'guardrails.card_usd',
  wave_usd: 'guardrails.wave_usd',
  day_usd: 'budget.day_usd',
  month_usd: 'budget.usd',
};

export interface LimitEffect {
  usd: number;
  /** The lost runs that it would have stopped, and what they spent beyond it. */
  lostRuns: number;
  lostUsdBeyond: number;
  /** The runs that it would have paused, and that went on to finish. */
  finishedRuns: number;
  /** Today or this month has reached it already. */
  isReachedNow: boolean;
}

/** Over the runs that ended in the window. */
export interface LimitPreview extends Window {
  runs: number;
  /** Runs with no usage on record, and runs with some that has no price. No limit in dollars sees those tokens. */
  unmeasuredRuns: number;
  unpricedRuns: number;
  unpricedModels: string[];
  /** Some of the history has not been read yet. */
  isPartial: boolean;
  limits: Partial<Record<LimitName, LimitEffect>>;
}

export interface ProposedLimit {
  name: LimitName;
  usd: number;
  /** A `starter` is a usual value, where the history is too short to go by. */
  basis: 'history' | 'starter';
  reason: string;
}

export interface Proposal {
  limits: ProposedLimit[];
}

export interface Coverage {
  gates: { profile: string; state: 'current' | 'outdated' | 'missing' }[];
}

/** The lists of what pauses have no field of their own: each limit has its choice beside it. */
export function fieldOfGap({ code, key, names }: CoverItem<GapCode>): string {
  if (code === 'unpriced_model') return `prices.${names?.[0]}`;
  if (key !== 'guardrails.pause') return key ?? '';
  return code === 'warns_budget' ? 'budget' : code.replace('warns_', 'guardrails.').replace('plan', 'plan_percent');
}
