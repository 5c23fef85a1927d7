import type { Intent } from '@/lib/contract/intents';
import type { Pause } from '@/lib/contract/pauses';
import type { Assessment } from '@/lib/rules/assess';
import type { Leftover } from '@/lib/rules/runs/leftovers';
import { budgetKey, PERIOD_WORDS, type BudgetStatus } from '@/lib/rules/spend/budget';
import { planKey, type PlanStatus } from '@/lib/rules/spend/plans';
import { isPresent } from '@/lib/util/collections';
import { percent } from '@/lib/util/format';
import { cardConditions } from './cards';
import { withIntents } from './intents';
import { lossConditions, type Losses } from './losses';
import { pauseCondition } from './pauses';
import { leftoverCondition, runConditions } from './runs';
import type { RatedProblem, StoredAcknowledgement, TrackedCondition } from './conditions';
import { bySeverity } from './verdict';

export interface ConditionInputs {
  now: number;
  assessment: Assessment | null;
  problems: RatedProblem[];
  losses: Losses | null;
  leftovers?: Leftover[];
  intents?: Intent[];
  pauses?: Pause[];
  plans?: PlanStatus[];
  budgets: BudgetStatus[];
  acknowledgements: StoredAcknowledgement[];
}

function budgetCondition(budget: BudgetStatus): TrackedCondition | null {
  if (budget.share < 1 && budget.crossesAt === null) return null;
  const name = `${budget.board === null ? 'The' : 'This board’s'} ${PERIOD_WORDS[budget.period].adjective} budget`;
  const soon = budget.day ? 'today' : 'within a day';
  const course = budget.burnCrossesAt ? `at this pace will run out ${soon}` : 'on course to be crossed';
  return {
    key: `budget:${budget.board ?? ''}:${budget.unit}${budget.day ? ':day' : ''}`,
    kind: 'budget',
    severity: budget.share >= 1 ? 'act' : 'watch',
    text: budget.share >= 1 ? `${name} is spent` : `${name} is ${percent(budget.share)} spent and ${course}`,
    members: [budget.day ?? budget.month],
  };
}

function planConditions({ profile, windows }: PlanStatus, pauses: Pause[]): TrackedCondition[] {
  return windows
    .filter(({ applies, usedPercent, limit }) => applies && (usedPercent ?? 0) >= limit)
    .filter((window) => !pauses.some(({ limit }) => limit?.key === planKey(profile, window)))
    .map((window) => ({
      key: `plan:${profile}:${window.label}`,
      kind: 'budget',
      severity: 'watch',
      text: `The plan of ${profile} is ${Math.floor(window.usedPercent ?? 0)}% used (${window.label})`,
      members: [],
    }));
}

function withAcknowledgement(
  condition: TrackedCondition,
  { acknowledgements, now }: ConditionInputs,
): TrackedCondition {
  const found = acknowledgements.find(({ key, until }) => key === condition.key && now < until);
  if (!found || condition.severity !== 'act') return condition;
  const known = new Set(found.members);
  if (!condition.members.every((member) => known.has(member))) return condition;
  return { ...condition, severity: 'watch', acknowledged: { by: found.by, until: found.until } };
}

/** Everything that keeps a board from being all clear, worst first. */
export function findConditions(inputs: ConditionInputs): TrackedCondition[] {
  const { assessment, losses, leftovers = [], intents = [], pauses = [], problems, budgets, now } = inputs;
  const conditions: (TrackedCondition | null | false)[] = [
    ...(assessment ? [...runConditions(assessment.running), ...cardConditions(assessment)] : []),
    ...(assessment && losses ? lossConditions(losses, assessment, now) : []),
    ...(assessment && losses ? leftovers.map((own) => leftoverCondition(own, assessment.running, losses.tariff)) : []),
    ...pauses.map(pauseCondition),
    // One cause is one incident.
    ...budgets.filter((budget) => !pauses.some(({ limit }) => limit?.key === budgetKey(budget))).map(budgetCondition),
    ...(inputs.plans ?? []).flatMap((plan) => planConditions(plan, pauses)),
    ...problems.map(
      ({ code, severity, brief }): TrackedCondition | null =>
        severity && {
          key: `problem:${code}`,
          kind: severity === 'unknown' ? 'unreadable' : 'problem',
          severity,
          text: brief,
          members: [],
        },
    ),
  ];
  return withIntents(conditions.filter(isPresent), intents, now)
    .map((condition) => withAcknowledgement(condition, inputs))
    .sort(bySeverity);
}
