import type { Assessment } from '@/lib/rules/assess';
import { CAUSE_NAMES } from '@/lib/rules/runs/advice';
import { isEndangered } from '@/lib/rules/runs/forecast';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import { stopGroupKey, stopSentence } from '@/lib/rules/stops/groups';
import { groupBy, isPresent } from '@/lib/util/collections';
import { duration, percent, plural } from '@/lib/util/format';
import { bySeverity, type Acknowledgement, type Condition } from './verdict';

export const RECENT_RECLAIM_SECONDS = 3600;

export interface Problem {
  code: string;
  message: string;
}

/** A problem with what it means for the verdict, and a few words for the wall. */
export interface RatedProblem extends Problem {
  severity: Condition['severity'] | null;
  brief: string;
}

/** `members` name what the condition is about, so that an acknowledgement does not cover what comes later. */
export type TrackedCondition = Condition & { members: string[] };

export interface StoredAcknowledgement extends Acknowledgement {
  key: string;
  members: string[];
}

export interface ConditionInputs {
  now: number;
  assessment: Assessment | null;
  problems: RatedProblem[];
  /** When each of the last day's silent reclaims happened. */
  reclaimTimes: number[];
  budgets: BudgetStatus[];
  acknowledgements: StoredAcknowledgement[];
}

function runCondition(card: RunningCard): TrackedCondition | null {
  const { level, cause, earliestAt } = card.risk;
  if (level === 'ok') return null;
  const texts = {
    overdue: 'A run is overdue for reclaim',
    at_risk: `A run is about to be lost to ${cause ? CAUSE_NAMES[cause] : 'a reclaim'}`,
    held: 'A run is held by its gateway',
    quiet: cause === 'max_runtime' ? 'A run is nearing its runtime cap' : 'A run has gone quiet',
  };
  return {
    key: `run:${card.id}:${card.runId}`,
    kind: isEndangered(card.risk) ? 'at_risk' : 'quiet',
    severity: isEndangered(card.risk) ? 'act' : 'watch',
    text: texts[level],
    card: { id: card.id, title: card.title },
    deadline: earliestAt ?? undefined,
    members: [String(card.lastHeartbeatAt)],
  };
}

function cardConditions({ running, stopped, waiting, dispatcher, rateLimit }: Assessment): TrackedCondition[] {
  const stops = groupBy(stopped, (card) => (card.cause === 'credentials' ? stopGroupKey(card) : card.cause));
  const unusable = waiting.filter((card) => card.reason === 'unassigned' || card.reason === 'unknown_profile');
  const conditions: (TrackedCondition | null | false)[] = [
    ...running.map(runCondition),
    ...[...stops].map(([key, cards]): TrackedCondition => {
      const times = cards.flatMap((card) => card.since ?? []);
      return {
        key: `stopped:${key}`,
        kind: cards[0].cause === 'credentials' ? 'credentials' : 'stopped',
        severity: 'act',
        text: stopSentence(cards),
        since: times.length ? times.reduce((a, b) => Math.min(a, b)) : undefined,
        members: cards.map((card) => card.blockId),
      };
    }),
    dispatcher.state === 'stalled' && {
      key: 'stalled',
      kind: 'stalled',
      severity: 'act',
      text: 'The dispatcher has stalled',
      since: dispatcher.since ?? undefined,
      members: [String(dispatcher.lastTickAt)],
    },
    rateLimit?.isLong === true && {
      key: 'rate_limit',
      kind: 'rate_limit',
      severity: 'watch',
      text: `A rate limit is holding up ${plural(rateLimit.cards, 'card')}`,
      since: rateLimit.since,
      members: [],
    },
    unusable.length > 0 && {
      key: 'unassigned',
      kind: 'unassigned',
      severity: 'watch',
      text: `${plural(unusable.length, 'card has', 'cards have')} no usable assignee`,
      members: [],
    },
  ];
  return conditions.filter(isPresent);
}

function budgetCondition(budget: BudgetStatus): TrackedCondition | null {
  if (budget.share < 1 && budget.crossesAt === null) return null;
  const name = budget.board === null ? 'The monthly budget' : 'This board’s monthly budget';
  return {
    key: `budget:${budget.board ?? ''}:${budget.unit}`,
    kind: 'budget',
    severity: budget.share >= 1 ? 'act' : 'watch',
    text:
      budget.share >= 1 ? `${name} is spent` : `${name} is ${percent(budget.share)} spent and on course to be crossed`,
    members: [budget.month],
  };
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
  const { assessment, problems, budgets, now } = inputs;
  const reclaims = inputs.reclaimTimes.filter((at) => now - at < RECENT_RECLAIM_SECONDS);
  const conditions: (TrackedCondition | null | false)[] = [
    ...(assessment ? cardConditions(assessment) : []),
    ...budgets.map(budgetCondition),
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
    reclaims.length > 0 && {
      key: 'silent_reclaim',
      kind: 'silent_reclaim',
      severity: 'watch',
      text: `${plural(reclaims.length, 'run was', 'runs were')} silently reclaimed in the last hour`,
      members: [],
    },
  ];
  return conditions
    .filter(isPresent)
    .map((condition) => withAcknowledgement(condition, inputs))
    .sort(bySeverity);
}

export function headlineFor(conditions: Condition[], assessment: Assessment | null, now: number): string {
  const [worst] = conditions;
  if (!worst) {
    if (assessment?.dispatcher.state === 'paused') return 'Nothing needs you, but Hermes is paused.';
    const running = assessment?.running.length ?? 0;
    return running ? `All clear: ${plural(running, 'run is', 'runs are')} healthy.` : 'All clear: nothing is running.';
  }
  if (worst.acknowledged) return `${worst.text}, acknowledged by ${worst.acknowledged.by}.`;
  if (worst.kind !== 'at_risk') return `${worst.text}.`;
  const count = conditions.filter(({ kind, severity }) => kind === 'at_risk' && severity === 'act').length;
  const left = (worst.deadline ?? now) - now;
  const when = left < 60 ? 'at any moment' : `in ${duration(left)}`;
  return count === 1 ? `${worst.text}: it can go ${when}.` : `${count} runs are about to be lost, the first ${when}.`;
}

export function problem(
  code: string,
  severity: RatedProblem['severity'],
  brief: string,
  more: string = '',
): RatedProblem {
  return { code, severity, brief, message: `${brief}. ${more}`.trim() };
}
