// Conditions that come from a running card.
import { CAUSE_NAMES } from '@/lib/rules/runs/advice';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { isPresent } from '@/lib/util/collections';
import type { TrackedCondition } from './conditions';
import type { Condition } from './verdict';

type Found = Pick<Condition, 'kind' | 'severity' | 'text' | 'predicate' | 'deadline' | 'since'> & {
  prefix: string;
  members?: string[];
};

function fromRisk(card: RunningCard): Found | null {
  const { level, cause, earliestAt } = card.risk;
  const common = { prefix: 'run', deadline: earliestAt ?? undefined, members: [String(card.lastHeartbeatAt)] };
  const found = (kind: Condition['kind'], severity: Condition['severity'], predicate: string): Found => ({
    ...common,
    kind,
    severity,
    predicate,
    text: `A run ${predicate}`,
  });

  if (card.notes.includes('never_ends'))
    return {
      ...found('stuck', 'act', 'will never end, since Hermes cannot take it'),
      since: card.lastHeartbeatAt ?? card.startedAt ?? undefined,
    };
  if (level === 'overdue') return found('at_risk', 'act', 'is overdue for reclaim');
  if (level === 'at_risk')
    return found('at_risk', 'act', `is about to be lost to ${cause ? CAUSE_NAMES[cause] : 'a reclaim'}`);
  if (level === 'held') return found('quiet', 'watch', 'is held by its gateway');
  if (level === 'ok') return null;
  return cause === 'max_runtime'
    ? found('near_cap', 'watch', 'is near its cap')
    : found('quiet', 'watch', 'has gone quiet');
}

function fromSpend({ timesNorm }: RunningCard): Found | null {
  const predicate = `has used ${timesNorm}× its profile’s usual tokens`;
  return timesNorm === null
    ? null
    : { prefix: 'runaway', kind: 'runaway', severity: 'watch', predicate, text: `A run ${predicate}` };
}

export function runConditions(card: RunningCard): TrackedCondition[] {
  const { id, title, runId, spend } = card;
  return [fromRisk(card), fromSpend(card)].filter(isPresent).map(({ prefix, members = [], ...found }) => ({
    ...found,
    members,
    key: `${prefix}:${id}:${runId}`,
    card: { id, title },
    ...(spend && { cost: { tokens: spend.tokens, usd: spend.usd, pricing: spend.pricing } }),
  }));
}
