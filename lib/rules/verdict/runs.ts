import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { TrackedCondition } from './conditions';

/** The condition that a running card raises. Growing worse makes it a new one, which no acknowledgement covers. */
export function runCondition({
  id,
  title,
  runId,
  spend,
  usdPerHour,
  lastHeartbeatAt,
  concern,
}: RunningCard): TrackedCondition | null {
  if (!concern) return null;
  const isAboutLoss = ['at_risk', 'quiet', 'near_cap', 'stuck'].includes(concern.kind);
  return {
    ...concern,
    key: `${isAboutLoss ? 'run' : concern.kind}:${id}:${runId}`,
    text: `A run ${concern.predicate}`,
    card: { id, title },
    members: isAboutLoss ? [String(lastHeartbeatAt)] : [],
    ...(spend && { cost: { tokens: spend.tokens, usd: spend.usd, pricing: spend.pricing } }),
    ...(usdPerHour && !isAboutLoss && { usdPerHour }),
  };
}
