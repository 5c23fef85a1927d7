import { VERBS } from '@/lib/contract/audit-words';
import type { Intent } from '@/lib/contract/intents';
import type { TrackedCondition } from './conditions';

/** Longer than `hermes` is given, with the time that a worker has to end. */
const OVERDUE_SECONDS = 90;
const NOT_HELD = ', and its guardrail has not yet managed to hold it';

/** An action that has not gone through is an incident until it does. A nudge may wait long for its delivery. */
function intentCondition(intent: Intent, now: number): TrackedCondition | null {
  const { id, action, scope, target, title, at, trouble, guardrail } = intent;
  if (trouble === null && (action === 'nudge' || now - at < OVERDUE_SECONDS)) return null;
  const asked = `${guardrail ? 'a guardrail' : 'someone'} asked to ${VERBS[action][0]}`;
  const predicate = `waits on an action: ${asked}. ${(trouble ?? 'That has not been confirmed.').replace(/\.$/, '')}`;
  return {
    key: `intent:${id}`,
    kind: 'unfinished_action',
    severity: 'act',
    text: 'An action has not gone through',
    predicate,
    ...(scope === 'card' && { card: { id: target, title: title ?? target } }),
    since: at,
    members: [],
  };
}

/** A runaway whose guardrail has not managed to hold it is still one incident. */
export function withIntents(conditions: TrackedCondition[], intents: Intent[], now: number): TrackedCondition[] {
  const joined = [...conditions];
  for (const intent of intents) {
    const own = intentCondition(intent, now);
    if (!own) continue;
    const index = joined.findIndex(
      ({ kind, card }) =>
        intent.guardrail && card?.id === intent.target && (kind === 'looping' || kind === 'over_limit'),
    );
    const runaway = joined[index];
    if (!runaway) joined.push(own);
    else
      joined[index] = {
        ...runaway,
        text: `${runaway.text}${NOT_HELD}`,
        predicate: `${runaway.predicate}${NOT_HELD}`,
        members: ['not held'],
      };
  }
  return joined;
}
