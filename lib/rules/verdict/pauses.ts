import type { Pause } from '@/lib/contract/pauses';
import { scopeText } from '@/lib/rules/pauses/wording';
import type { TrackedCondition } from './conditions';

/** A person's own pause is no incident, until it has lasted a day or cannot be carried out. */
export function pauseCondition(pause: Pause): TrackedCondition | null {
  const { id, cardId, title, scope, guardrail, by, since, needsPerson, trouble, limit, reason } = pause;
  if (!needsPerson && trouble === null) return null;
  const state =
    trouble !== null ? 'is not wholly paused' : guardrail ? `is paused by ${by}` : 'has been paused for over a day';
  const why = trouble ?? (guardrail && reason);
  return {
    key: `pause:${id}`,
    kind: 'paused',
    severity: 'act',
    text: `${scopeText(pause)} ${state}`,
    pauseId: id,
    since,
    members: trouble === null ? [] : ['trouble'],
    ...(cardId !== null && {
      card: { id: cardId, title: title ?? cardId },
      predicate: `${scope === 'wave' ? 'leads a wave that ' : ''}${state}${why ? `. ${why.replace(/\.$/, '')}` : ''}`,
    }),
    ...(limit?.unit === 'usd' && { cost: { usd: limit.spent, tokens: null, pricing: 'priced' } }),
  };
}
