// Holds what was forecast for one run against what then happened to it.
import type { Activity, Ending } from '@/lib/hermes/facts';
import { STALE_DATA_SECONDS, type RuleContext } from '@/lib/rules/context';
import type { DispatcherState, DispatcherStatus } from '@/lib/rules/dispatch/dispatcher-state';
import { isSilentReclaim } from '@/lib/rules/runs/endings';
import type { LossCause, Risk } from '@/lib/rules/runs/forecast';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { Finding } from './findings';

/** Hermes reads its clock more than once in a tick, and a hold is looked at only every few seconds. */
const JITTER_SECONDS = 5;
const LEAST_TICK_SLACK_SECONDS = 60;
const NOT_TICKING: DispatcherStatus[] = ['stalled', 'paused', 'down', 'off'];
/** The causes for which a forecast says by when the dispatcher must act. */
const BINDING: (LossCause | null)[] = ['stale', 'wedged', 'claim_expired', 'max_runtime', 'orphaned'];

export interface WatchedRun {
  card: RunningCard;
  seenAt: number;
  /** A tick takes time, and its kill or a last heartbeat moves the forecast before the loss is booked. So the last few all stand. */
  recent: { risk: Risk; until: number }[];
  /** A forecast moves on with each renewed lease, so lateness is judged by the first one made on the same facts. */
  first: { basis: string; risk: Risk };
  /** The first tick that was seen to leave the run in place after that window had closed. */
  passedOverAt: number | null;
  reservedSince: number | null;
}

interface Look {
  activity: Activity;
  dispatcher: DispatcherState;
  context: RuleContext;
}

/** As long as it takes for a run to be called overdue: a tick's own work delays the next. */
const tickSlack = ({ settings }: RuleContext): number =>
  Math.max(LEAST_TICK_SLACK_SECONDS, 2 * settings.intervalSeconds);

export const isCurrent = ({ seenAt }: WatchedRun, now: number): boolean => Math.abs(now - seenAt) <= STALE_DATA_SECONDS;

export function watch(
  card: RunningCard,
  last: WatchedRun | undefined,
  { activity, dispatcher, context }: Look,
): WatchedRun {
  const { now, settings } = context;
  const { risk, notes } = card;
  const before = last && isCurrent(last, now) ? last : undefined;
  const basis = JSON.stringify([card.lastHeartbeatAt, card.capAt, card.pid, risk.cause, settings]);
  const first = before?.first.basis === basis ? before.first : { basis, risk };
  const mayBeLate =
    !BINDING.includes(risk.cause) ||
    NOT_TICKING.includes(dispatcher.state) ||
    notes.includes('hold_unverified') ||
    activity.latest.deferredRuns.includes(card.runId ?? 0);
  const tickAt = activity.lastTickAt ?? 0;
  const wasPassedOverAt = first === before?.first ? before.passedOverAt : null;
  const isPassedOver = tickAt > (first.risk.latestAt ?? Infinity) && now - tickAt <= STALE_DATA_SECONDS;
  const standing = (before?.recent ?? []).filter(
    (earlier) => now - earlier.until <= tickSlack(context) && earlier.risk.earliestAt !== risk.earliestAt,
  );
  // The renewal that disproves a hold also takes the name away, and must still be held against it.
  const isNewlyDoubted = before?.card.risk.level === 'held' && notes.includes('hold_unverified');
  return {
    card,
    seenAt: now,
    recent: [...standing, { risk, until: now }],
    first,
    passedOverAt: mayBeLate ? null : (wasPassedOverAt ?? (isPassedOver ? tickAt : null)),
    reservedSince: risk.level === 'held' || isNewlyDoubted ? (before?.reservedSince ?? now) : null,
  };
}

/** A hold suspends the dispatcher's renewals. A worker's own heartbeat still extends its lease, and proves nothing. */
export const isRenewedWhileReserved = (renewedAt: number | null, reservedSince: number | null): boolean =>
  renewedAt !== null && reservedSince !== null && renewedAt > reservedSince + JITTER_SECONDS;

export function judgeReservation({ card: { runId }, reservedSince }: WatchedRun, activity: Activity): Finding | null {
  const renewal = activity.latest.renewals.findLast((known) => known.runId === runId);
  return renewal && isRenewedWhileReserved(renewal.at, reservedSince)
    ? { ...renewal, result: 'renewed_while_held', ending: null, cause: null, seconds: null }
    : null;
}

/** A forecast is for a worker that stays alive under an unbroken claim. These endings show that one did not. */
function isOutsideItsTerms({ card: { notes, risk } }: WatchedRun, ending: Ending): boolean {
  if (ending === 'orphaned') return risk.cause !== 'orphaned';
  return ending === 'claim_expired' && notes.includes('pid_unchecked') && risk.cause !== 'claim_expired';
}

/** Null for an ending that no forecast speaks of, and for a delay that may be the dispatcher's own. */
export function judgeLoss(run: WatchedRun, ending: Ending, at: number, context: RuleContext): Finding | null {
  const isByRule = isSilentReclaim(ending) || ending === 'max_runtime';
  if (!isByRule || isOutsideItsTerms(run, ending)) return null;
  const found = (result: Finding['result'], cause: LossCause | null, seconds: number | null = null): Finding => ({
    result,
    runId: run.card.runId ?? 0,
    at,
    ending,
    cause,
    seconds,
  });
  const [soonest] = run.recent
    .flatMap(({ risk: { earliestAt, cause } }) => (earliestAt === null ? [] : [{ earliestAt, cause }]))
    .sort((a, b) => a.earliestAt - b.earliestAt);
  if (!soonest) return found('unforeseen', null);
  if (soonest.earliestAt - at > JITTER_SECONDS) return found('early', soonest.cause, soonest.earliestAt - at);

  const { cause, latestAt } = run.first.risk;
  const lateBy = at - (latestAt ?? at);
  if (lateBy <= tickSlack(context)) return found('inside', soonest.cause);
  // The tick that ends a stall may be seen at work just before it takes the run.
  return at - (run.passedOverAt ?? at) > tickSlack(context) ? found('late', cause, lateBy) : null;
}
