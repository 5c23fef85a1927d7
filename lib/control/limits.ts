// The spending limits that are set to act, and how near each is.
import type { Limit } from '@/lib/rules/runs/limits';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import { limitsFor, limitsOn } from '@/lib/rules/runs/guardrails';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { budgetKey, PERIOD_WORDS } from '@/lib/rules/spend/budget';
import { planKey, type PlanStatus } from '@/lib/rules/spend/plans';
import { sumOf } from '@/lib/util/collections';
import type { PauseOrder } from './pause-orders';

/** More than one model call is likely to cost. Further from every limit than this, a worker need not wait for a count. */
const DEAREST_CALL = { usd: 5, tokens: 1_000_000, percent: Infinity };
const MOST_FREE_CALLS = 50;
const BUDGET_STEP = 0.1;
const PLAN_STEP_PERCENT = 5;

/** A limit that belongs to no one run, with the pause that it would raise. */
export interface SharedLimit extends Pick<PauseOrder, 'scope' | 'target'> {
  limit: Limit;
  board: string | null;
  until: number;
  /** Null while what is spent is not known. */
  isPassed: boolean | null;
  reason: string;
}

/** With no reset there is nothing to wait for. A pause whose window cannot be read just now stays among them, as unknown. */
function planLimits(monitor: ActionHost, { profile, windows }: PlanStatus): SharedLimit[] {
  const place = { scope: 'profile', target: profile, board: null } as const;
  const known = windows.flatMap((window): SharedLimit[] => {
    const { label, usedPercent: spent, resetsAt: until, limit, applies } = window;
    if (spent === null || until === null || !applies) return [];
    const key = planKey(profile, window);
    return [
      {
        ...place,
        until,
        limit: { guardrail: 'plan', key, unit: 'percent', limit, spent, step: PLAN_STEP_PERCENT },
        isPassed: spent >= limit,
        reason: `Its plan has reached its limit for the window “${label}”.`,
      },
    ];
  });
  const unread = monitor
    .pauses()
    .flatMap(({ profile: paused, limit, until, reason }) =>
      paused === profile && limit && until && !known.some((own) => own.limit.key === limit.key)
        ? { ...place, limit, until, isPassed: null, reason: reason ?? '' }
        : [],
    );
  return [...known, ...unread];
}

/** Those that are set to pause. */
export function sharedLimits(monitor: ActionHost): SharedLimit[] {
  return [
    ...budgetLimits(monitor),
    ...monitor.plans().flatMap((plan) => (plan.pauses ? planLimits(monitor, plan) : [])),
  ];
}

function budgetLimits(monitor: ActionHost): SharedLimit[] {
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
