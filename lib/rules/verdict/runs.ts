import type { Leftover } from '@/lib/rules/runs/leftovers';
import { measuredTokens } from '@/lib/rules/spend/baseline';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import { spendOf } from '@/lib/rules/spend/tally';
import { inOrderOfDanger } from '@/lib/rules/runs/describe-running';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { groupBy, isPresent } from '@/lib/util/collections';
import { number } from '@/lib/util/format';
import { listOf } from './cards';
import type { TrackedCondition } from './conditions';
import { bySeverity } from './verdict';

/** From this many runs, one warning is one incident. */
const SHARED_BY = 3;

/** Each finishes "14 runs …". */
const SHARED_WARNINGS = {
  'hung:model': 'are still waiting on the model',
  'hung:tool': 'are each still waiting on one tool call',
  frozen: 'are frozen: their heartbeats and calls have stopped',
  quiet: 'have gone quiet',
  'quiet:held': 'are held by their gateway',
  near_cap: 'are near their runtime caps',
  'near_cap:calls': 'have used most of their model calls',
  same_failure: 'keep making edits that meet the same failure',
  runaway: 'have used far more than their profiles’ usual tokens',
};

/** Null where the run needs a decision of its own, and so its own row and buttons: a loop, a limit, a loss that is near. */
function warningOf({ concern, progress, risk }: RunningCard): keyof typeof SHARED_WARNINGS | null {
  if (concern?.kind === 'hung') return progress.state === 'waiting_on_model' ? 'hung:model' : 'hung:tool';
  if (concern?.severity !== 'watch') return null;
  const { kind, isAtPace } = concern;
  if (kind === 'quiet') return risk.level === 'held' ? 'quiet:held' : kind;
  if (kind === 'near_cap') return isAtPace ? 'near_cap:calls' : kind;
  return kind === 'frozen' || kind === 'same_failure' || kind === 'runaway' ? kind : null;
}

/** The condition that a running card raises. Growing worse makes it a new one, which no acknowledgement covers. */
function runCondition({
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

/** `running` comes worst first, so a shared warning is as bad as its first run's. */
export function runConditions(running: RunningCard[]): TrackedCondition[] {
  return [...groupBy(running, warningOf)].flatMap(([warning, runs]) => {
    const { concern } = runs[0];
    if (!warning || !concern || runs.length < SHARED_BY) return runs.map(runCondition).filter(isPresent);
    return {
      key: `runs:${warning}`,
      kind: concern.kind,
      severity: concern.severity,
      text: `${number(runs.length)} runs ${SHARED_WARNINGS[warning]}`,
      since: concern.since,
      cards: listOf(runs),
      cardIds: runs.map(({ id }) => id),
      members: runs.map(({ runId }) => String(runId)),
    };
  });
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
  return reruns.size > 0 ? inOrderOfDanger(running.map(marked)) : running;
}
