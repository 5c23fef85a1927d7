import type { LiveCard } from '@/lib/hermes/facts';
import { BUILT_IN_FAILURE_LIMIT, HEARTBEAT_LIMIT_SECONDS } from '@/lib/hermes/pure/constants';
import type { RuleContext } from '@/lib/rules/context';
import { gateOf, type GateView } from '@/lib/rules/pauses/gate';
import { bySeverity } from '@/lib/rules/verdict/verdict';
import { sumOf } from '@/lib/util/collections';
import { concernOf } from './concern';
import {
  CAP_WARNING_SHARE,
  forecast,
  isUnverified,
  ownHeartbeatOf,
  runStartOf,
  type Observation,
  type Risk,
} from './forecast';
import { breachesOf, loopKey } from './guardrails';
import { judgeProgress, type Progress, type SessionView } from './progress';
import { keepBarOf } from './keep';
import { nearTurnCap, type Turns } from './turns';
import { STRIP_MINUTES, type Concern, type RunningCard, type RunNote } from './running-cards';

/** Long enough for a worker to start and beat once. */
const FIRST_BEAT_SECONDS = 180;

/** A fifth of a short cap would leave no time to act. */
const LAST_MINUTES_SECONDS = 300;

export type RunCost = Pick<RunningCard, 'spend' | 'timesNorm' | 'usdPerHour' | 'cardUsd' | 'wave'>;

function beatStrip(card: LiveCard, lastBeatAt: number | null): string {
  if (lastBeatAt === null) return '';
  const firstMinute = Math.floor(lastBeatAt / 60) - STRIP_MINUTES + 1;
  const strip = new Uint8Array(STRIP_MINUTES).fill(1, -1);
  // A typed array ignores the minutes that lie outside it.
  for (const at of card.details.beats) strip[Math.floor(at / 60) - firstMinute] = 1;
  return strip.subarray(strip.indexOf(1)).join('');
}

function wouldBlock(card: LiveCard, risk: Risk, turns: Turns | null, context: RuleContext): boolean {
  if (turns) return card.failures + 1 >= (card.maxRetries ?? BUILT_IN_FAILURE_LIMIT);
  const isExpiry = risk.cause === 'wedged' || risk.cause === 'claim_expired';
  const limit = card.maxRetries ?? Math.max(context.settings.failureLimit, isExpiry ? 1 : BUILT_IN_FAILURE_LIMIT);
  return risk.countsAsFailure && risk.cause !== 'dead_worker' && card.failures + 1 >= limit;
}

export function describeRunning(
  card: LiveCard,
  seen: Observation,
  cost: RunCost,
  session: SessionView,
  paused: GateView,
  context: RuleContext,
): RunningCard {
  const risk = forecast(card, seen, context);
  const startedAt = runStartOf(card);
  const lastHeartbeatAt = ownHeartbeatOf(card);
  const inheritedHeartbeatAt = lastHeartbeatAt === null && !card.details.keep ? card.heartbeatAt : null;
  const capAt =
    card.maxRuntime === null || startedAt === null || card.workerPid === null ? null : startedAt + card.maxRuntime;
  const cap = card.maxRuntime ?? 0;
  const capWarning = Math.max(cap - cap * CAP_WARNING_SHARE, Math.min(LAST_MINUTES_SECONDS, cap / 2));
  const turns = nearTurnCap(session);
  const isUnclaimed = card.claimLock === null && card.workerPid === null;
  const isPastEveryLimit =
    context.now - (lastHeartbeatAt ?? startedAt ?? context.now) > HEARTBEAT_LIMIT_SECONDS ||
    context.now - (startedAt ?? context.now) >= (card.maxRuntime ?? Infinity);
  const notes: [RunNote, boolean][] = [
    ['never_ends', risk.cause === null && risk.level !== 'held' && (isUnclaimed || isPastEveryLimit)],
    ['near_cap', capAt !== null && risk.cause !== null && capAt - context.now <= capWarning],
    ['near_turn_cap', turns !== null],
    ['no_claim', isUnclaimed],
    ['unverified_pid', isUnverified(card) && seen.worker !== 'dead'],
    ['inherited_heartbeat', inheritedHeartbeatAt !== null],
    ['never_beat', lastHeartbeatAt === null && context.now - (startedAt ?? context.now) >= FIRST_BEAT_SECONDS],
    ['no_pid', card.workerPid === null && !isUnclaimed],
    ['dead_pid', seen.worker === 'dead'],
    ['pid_unchecked', card.workerPid !== null && seen.worker === 'unchecked'],
    ['hold_unverified', seen.reservation === 'unverified'],
    ['blocks_card', wouldBlock(card, risk, turns, context)],
  ];
  const guardedFrom = context.allowances.get(loopKey(context.board, card.run?.id ?? null));
  const progressAt = (now: number): Progress =>
    judgeProgress({ startedAt, lastHeartbeatAt, guardedFrom }, session, { now, thresholds: context.thresholds });
  const progress = progressAt(context.now);
  const gate = gateOf(paused, card, progress, context.now);
  const waitingSince = paused.record?.waitingSince ?? context.now;
  const described = {
    id: card.id,
    title: card.title,
    profile: card.run?.profile ?? card.assignee,
    runId: card.run?.id ?? null,
    startedAt,
    lastHeartbeatAt,
    inheritedHeartbeatAt,
    risk,
    isDueSoon: (risk.earliestAt ?? Infinity) - context.now <= context.thresholds.atRiskSeconds,
    kept: card.details.keep && { ...card.details.keep, until: risk.earliestAt },
    pid: card.workerPid,
    capAt,
    turns,
    notes: notes.filter(([, holds]) => holds).map(([note]) => note),
    beats: beatStrip(card, lastHeartbeatAt),
    spend: cost.spend,
    timesNorm: cost.timesNorm,
    usdPerHour: cost.usdPerHour,
    cardUsd: cost.cardUsd,
    wave: cost.wave,
    ...(gate === 'waiting' && { usdPerHour: 0 }),
    gate,
    pauseIds: paused.pauseIds,
    progress:
      gate === 'waiting' ? { ...progressAt(waitingSince), state: 'paused' as const, since: waitingSince } : progress,
  };
  // Added in place, since copying so wide an object takes longer than judging it.
  const judged = Object.assign(described, {
    keepBar: keepBarOf(described, context.now),
    breaches: breachesOf(described, context),
  });
  return Object.assign(judged, { concern: concernOf(judged, context) });
}

/** A run that is late with its first beat raises no alarm yet, but stands among those that do, by its deadline. */
function rankOf({ concern, notes, risk, isDueSoon }: RunningCard): Omit<Concern, 'predicate'> | null {
  if (concern || !notes.includes('never_beat')) return concern;
  const deadline = risk.earliestAt ?? undefined;
  return isDueSoon ? { kind: 'at_risk', severity: 'act', deadline } : { kind: 'quiet', severity: 'watch', deadline };
}

/** The next to be lost, or the dearest in trouble, comes first. */
export function inOrderOfDanger(cards: RunningCard[]): RunningCard[] {
  return cards
    .map((card) => {
      const rank = rankOf(card);
      return { card, rank: rank && { ...rank, cost: card.spend ?? undefined } };
    })
    .sort(({ card: a, rank: first }, { card: b, rank: second }) => {
      // Healthy runs keep their places: their deadlines move with every heartbeat.
      const order =
        first && second
          ? bySeverity(first, second)
          : Number(!first) - Number(!second) || (a.startedAt ?? 0) - (b.startedAt ?? 0);
      return order || (a.id < b.id ? -1 : 1);
    })
    .map(({ card }) => card);
}

/** Dollars an hour; null if runs are going and none has a known pace. */
export function burnOf(running: Pick<RunningCard, 'usdPerHour' | 'gate'>[]): number | null {
  const working = running.filter(({ gate }) => gate !== 'waiting');
  return working.length > 0 && working.every(({ usdPerHour }) => usdPerHour === null)
    ? null
    : sumOf(running, ({ usdPerHour }) => usdPerHour ?? 0);
}
