// The spending limits that are set to act, and how near each is.
import type { Limit } from '@/lib/rules/runs/limits';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import { limitsFor, limitsOn } from '@/lib/rules/runs/guardrails';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { budgetKey, PERIOD_WORDS } from '@/lib/rules/spend/budget';
import { sumOf } from '@/lib/util/collections';
import type { PauseOrder } from './pause-orders';

/** More than one model call is likely to cost. Further from every limit than this, a worker need not wait for a count. */
const DEAREST_CALL = { usd: 5, tokens: 1_000_000, percent: Infinity };
const MOST_FREE_CALLS = 50;
const BUDGET_STEP = 0.1;

/** A limit that belongs to no one run, with the pause that it would raise. */
export interface SharedLimit extends Pick<PauseOrder, 'scope' | 'target'> {
  limit: Limit;
  board: string | null;
  until: number;
  /** Null while what is spent is not known. */
  isPassed: boolean | null;
  reason: string;
}

/** Those that are set to pause. */
export function sharedLimits(monitor: ActionHost): SharedLimit[] {
  const budgets = monitor.policy.guardrails.pauses?.includes('budget') ? monitor.budgets() : [];
  return budgets.map((budget) => {
    const { board, unit, limit, spent, endsAt, period } = budget;
    return {
      ...{ scope: board === null ? 'home' : 'board', target: '', board, until: endsAt },
      limit: { guardrail: 'budget', key: budgetKey(budget), unit, limit, spent: spent ?? 0, step: limit * BUDGET_STEP },
      isPassed: spent === null ? null : spent >= limit,
      reason: `${board === null ? 'The' : 'Its'} ${PERIOD_WORDS[period].adjective} budget is spent.`,
    };
  });
}

/** The limits on a run that are set to pause or hold it. */
export function actingLimitsOn({ state: { context } }: BoardControls, run: RunningCard): Limit[] {
  const { holds = [], pauses = [] } = context ? limitsFor(context.guardrails, run.profile) : {};
  return context
    ? limitsOn(run, context).filter(({ guardrail }) => holds.includes(guardrail) || pauses.includes(guardrail))
    : [];
}

export function hasActingLimit({ policy: { guardrails } }: ActionHost): boolean {
  return [guardrails, ...guardrails.profiles.values()].some(({ holds = [], pauses = [] }) =>
    [...holds, ...pauses].some((guardrail) => guardrail !== 'loop' && guardrail !== 'plan'),
  );
}

/** How many calls every worker can make, uncounted, with no limit passed. */
export function freeCallsUnder(monitor: ActionHost): number {
  const { guardrails } = monitor.policy;
  const runningOn = ({ state }: BoardControls): RunningCard[] => state.assessment?.running ?? [];
  // One more may start at any moment.
  const workers = 1 + sumOf(monitor.boards, (board) => runningOn(board).length);
  const callsWithin = ({ guardrail, unit, limit, spent }: Limit): number =>
    spent > limit || unit === 'percent'
      ? Infinity
      : (limit - spent) / DEAREST_CALL[unit] / (guardrail === 'run_usd' || guardrail === 'card_usd' ? 1 : workers);
  const forNewRuns = [guardrails, ...guardrails.profiles.values()].flatMap(({ runUsd, cardUsd, waveUsd }) =>
    [runUsd, cardUsd, waveUsd].map((usd = Infinity) => usd / DEAREST_CALL.usd),
  );
  const limits = [
    ...sharedLimits(monitor).map(({ limit }) => limit),
    ...monitor.boards.flatMap((board) => runningOn(board).flatMap((run) => actingLimitsOn(board, run))),
  ];
  return Math.floor(Math.min(MOST_FREE_CALLS, ...forNewRuns, ...limits.map(callsWithin)));
}
