import type { LiveCard } from '@/lib/hermes/facts';
import type { WorkerProbe } from '@/lib/hermes/host/worker-probe';
import { HEARTBEAT_LIMIT_SECONDS } from '@/lib/hermes/pure/constants';
import type { RuleContext } from '@/lib/rules/context';

export const RISK_LEVELS = ['overdue', 'at_risk', 'held', 'quiet', 'ok'] as const;
export type RiskLevel = (typeof RISK_LEVELS)[number];
export type LossCause = 'stale' | 'wedged' | 'claim_expired' | 'max_runtime' | 'dead_worker' | 'orphaned';

export interface Risk {
  level: RiskLevel;
  cause: LossCause | null;
  earliestAt: number | null;
  latestAt: number | null;
  countsAsFailure: boolean;
}

export interface Observation extends WorkerProbe {
  /** When this state was first seen. A death or a broken claim leaves no time on the board. */
  since: number;
}

/** One of the dispatcher's rules: the first second it can hold, and the second by which it must. */
interface Term {
  cause: LossCause;
  from: number;
  by: number;
}

const exactly = (cause: LossCause, at: number): Term => ({ cause, from: at, by: at });
export const CAP_WARNING_SHARE = 0.8;
const RATE_LIMIT_EXIT = 75;

export const isEndangered = (risk: Risk): boolean => risk.level === 'at_risk' || risk.level === 'overdue';
export const runStartOf = (card: LiveCard): number | null => card.run?.startedAt ?? card.firstStartedAt;
export const isUnverified = (card: LiveCard): boolean => card.workerFingerprint === 'unverified' && hasLocalPid(card);

const hasLocalPid = (card: LiveCard): boolean => card.workerPid !== null && card.claimLock !== null;

/** This run's own last heartbeat. The card's column may still hold an earlier run's, or ours. */
export function ownHeartbeatOf(card: LiveCard): number | null {
  if (card.details.keep) return card.details.beats[0] ?? null;
  const isOwn = card.heartbeatAt !== null && card.heartbeatAt > (runStartOf(card) ?? 0);
  return card.run?.heartbeatAt ?? (isOwn ? card.heartbeatAt : null);
}

function expiryTerm(card: LiveCard, isAlive: boolean, { release, settings }: RuleContext): Term | null {
  if (card.claimExpires === null) return null;
  const lapsesAt = card.claimExpires + 1;
  if (!hasLocalPid(card) || !isAlive) return exactly('claim_expired', lapsesAt);
  if (!release.hasWedgedRule || card.heartbeatAt === null) return null;
  const wedgedAt = card.heartbeatAt + HEARTBEAT_LIMIT_SECONDS + 1;
  // A tick just before the worker counts as wedged renews the lease one last time.
  return lapsesAt >= wedgedAt
    ? exactly('wedged', lapsesAt)
    : { cause: 'wedged', from: wedgedAt, by: wedgedAt + settings.leaseSeconds };
}

/** In the order of the dispatcher's tick, which settles ties. */
function termsFor(card: LiveCard, isAlive: boolean, since: number, context: RuleContext): Term[] {
  const { release, settings, config } = context;
  // Hermes will not signal a process that it could not identify, and takes no card from a worker that lives.
  if (isAlive && isUnverified(card)) return [];
  const start = runStartOf(card);
  const isBroken = card.claimLock === null || card.claimExpires === null;
  const isOrphan =
    release.hasOrphanRule && config.reconcilesOrphans && isBroken && (card.workerPid === null || !isAlive);
  const silentFrom = card.heartbeatAt === null ? 0 : card.heartbeatAt + HEARTBEAT_LIMIT_SECONDS;
  const graceEnd = card.firstStartedAt === null ? 0 : card.firstStartedAt + settings.crashGraceSeconds;
  return [
    expiryTerm(card, isAlive, context),
    isOrphan && exactly('orphaned', since),
    settings.staleTimeoutSeconds > 0 &&
      start !== null &&
      exactly('stale', Math.max(start + settings.staleTimeoutSeconds, silentFrom)),
    !isAlive && exactly('dead_worker', Math.max(since, graceEnd)),
    card.maxRuntime !== null && start !== null && hasLocalPid(card) && exactly('max_runtime', start + card.maxRuntime),
  ].filter((term) => term !== null && term !== false);
}

function countsAsFailure(cause: LossCause, context: RuleContext): boolean {
  if (cause === 'wedged' || cause === 'claim_expired') return context.release.countsExpiry;
  return cause === 'max_runtime' || cause === 'dead_worker';
}

function riskFrom(terms: Term[], card: LiveCard, context: RuleContext): Risk {
  const { now, settings, thresholds } = context;
  const start = runStartOf(card) ?? card.createdAt ?? now;
  const silentSince = ownHeartbeatOf(card) ?? start;
  const silence = now - silentSince;
  const isNearCap = terms.some(
    (term) => term.cause === 'max_runtime' && now - start >= (term.from - start) * CAP_WARNING_SHARE,
  );
  const calmLevel = silence >= thresholds.quietSeconds || isNearCap ? 'quiet' : 'ok';

  const [first] = terms.toSorted((a, b) => a.from - b.from);
  if (!first) return { level: calmLevel, cause: null, earliestAt: null, latestAt: null, countsAsFailure: false };
  const latestAt = Math.min(...terms.map((term) => term.by)) + Math.ceil(settings.intervalSeconds);
  const isAtRisk = first.from - now <= thresholds.atRiskSeconds && 2 * silence >= first.from - silentSince;
  return {
    level: now >= latestAt + 2 * settings.intervalSeconds ? 'overdue' : isAtRisk ? 'at_risk' : calmLevel,
    cause: first.cause,
    earliestAt: first.from,
    latestAt,
    countsAsFailure: countsAsFailure(first.cause, context),
  };
}

/** Whether 0.23's gateway hold still suspends the dispatcher's rules for this run. */
function isStillReserved(card: LiveCard, seen: Observation, now: number): boolean {
  if (seen.reservation === 'none' || seen.reservation === 'unverified') return false;
  if (seen.worker !== 'dead') return true;
  if (card.details.gateway?.agentPid) return seen.agent !== 'dead';
  const isAbandoned =
    seen.reservation === 'reserved_ownerless' &&
    (card.claimExpires ?? now) < now &&
    (card.heartbeatAt === null || now - card.heartbeatAt > HEARTBEAT_LIMIT_SECONDS);
  return seen.reservation !== 'reserved_settled' && !isAbandoned;
}

/** When, and by which rule, Hermes will take this run if its worker sends nothing more. */
export function forecast(card: LiveCard, seen: Observation, context: RuleContext): Risk {
  const { now, settings } = context;
  if (isStillReserved(card, seen, now)) {
    return { level: 'held', cause: null, earliestAt: null, latestAt: null, countsAsFailure: false };
  }
  const ifAlive = riskFrom(termsFor(card, true, seen.since, context), card, context);
  if (seen.worker !== 'dead') {
    // A hold that we cannot see would explain the delay.
    return seen.reservation === 'unverified' && ifAlive.level === 'overdue'
      ? { ...ifAlive, level: 'at_risk' }
      : ifAlive;
  }

  const wasReserved = seen.reservation.startsWith('reserved');
  const terms = termsFor(card, false, seen.since, context).filter(
    (term) => !wasReserved || term.cause === 'dead_worker',
  );
  const ifDead = riskFrom(terms, card, context);
  const isRateLimited = ifDead.cause === 'dead_worker' && seen.exitCode === RATE_LIMIT_EXIT;
  const risk = isRateLimited ? { ...ifDead, countsAsFailure: false } : ifDead;
  if (risk.level === 'overdue') return risk;
  // Every ordinary exit looks like this until the next tick books it.
  const isOrdinaryExit = now - seen.since < 2 * settings.intervalSeconds && (wasReserved || !isEndangered(ifAlive));
  return { ...risk, level: isOrdinaryExit ? 'ok' : 'at_risk' };
}
