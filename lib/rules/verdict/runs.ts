import type { Leftover } from '@/lib/rules/runs/leftovers';
import { measuredTokens } from '@/lib/rules/spend/baseline';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import { spendOf } from '@/lib/rules/spend/tally';
import { type RunningCard } from '@/lib/rules/runs/running-cards';
import type { TrackedCondition } from './conditions';
import { bySeverity } from './verdict';
import { byDanger } from '@/lib/rules/runs/describe-running';

/** The condition that a running card raises. Growing worse makes it a new one, which no acknowledgement covers. */
export function runCondition({
  id,
  title,
  runId,
  spend,
  usdPerHour,
  lastHeartbeatAt,
  progress,
  concern,
}: RunningCard): TrackedCondition | null {
  if (!concern) return null;
  const isAboutLoss = ['at_risk', 'quiet', 'near_cap', 'stuck'].includes(concern.kind);
  const isUnseen = progress.lastSeenAt !== undefined && ['looping', 'hung'].includes(concern.kind);
  const predicate = `${concern.predicate}${isUnseen ? ', when last seen: its session cannot be read now' : ''}`;
  return {
    ...concern,
    predicate,
    key: `${isAboutLoss ? 'run' : concern.kind}:${id}:${runId}`,
    text: `A run ${predicate}`,
    card: { id, title },
    members: isAboutLoss ? [String(lastHeartbeatAt)] : [],
    ...(spend && { cost: { tokens: spend.tokens, usd: spend.usd, pricing: spend.pricing } }),
    ...(usdPerHour && !isAboutLoss && { usdPerHour }),
  };
}

/** Its cost is what it has spent since its run ended. */
export function leftoverCondition({ run }: Leftover, running: RunningCard[], tariff: Tariff): TrackedCondition {
  const { tokens, usd, pricing } = spendOf(run, tariff);
  const late = Math.min(run.lateTokens, measuredTokens(run));
  const predicate = running.some(({ id }) => id === run.cardId)
    ? 'has two workers in one workspace: that of an earlier run is still going'
    : 'has a worker that is still going after its run ended';
  return {
    key: `leftover:${run.cardId}:${run.runId}`,
    kind: 'leftover_worker',
    severity: 'act',
    text: `A card ${predicate}`,
    predicate,
    card: { id: run.cardId, title: run.title },
    runId: run.runId,
    since: run.endedAt ?? undefined,
    members: [],
    ...(tokens && late > 0 && { cost: { tokens: late, usd: usd === null ? null : (usd * late) / tokens, pricing } }),
  };
}

/** Each run of a card that is rerun in a loop looks well by itself, so its row takes the card's condition. */
export function withReruns(running: RunningCard[], conditions: TrackedCondition[]): RunningCard[] {
  const reruns = new Map(conditions.filter(({ kind }) => kind === 'rerun').map((rerun) => [rerun.card?.id, rerun]));
  const marked = (card: RunningCard): RunningCard => {
    const { kind, severity, since, predicate = '' } = reruns.get(card.id) ?? {};
    const concern = kind && severity && { kind, severity, since, predicate };
    return concern && (!card.concern || bySeverity(concern, card.concern) < 0) ? { ...card, concern } : card;
  };
  return reruns.size > 0 ? running.map(marked).sort(byDanger) : running;
}
