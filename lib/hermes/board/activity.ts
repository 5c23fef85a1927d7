import { integer, json, text, time, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Activity } from '@/lib/hermes/facts';
import { NO_ACTS, withAct } from './latest-acts';

/** How far back to look when there is no cursor to continue from. */
export const EVENT_LOOKBACK = 5000;

const RUN_ENDS_KEPT = 100;

const TICK_KINDS = ['spawned', 'claim_extended', 'respawn_guarded', 'reclaim_deferred', 'reconciled', 'spawn_failed'];
const TICK_ENDING_KINDS = ['stale', 'crashed', 'rate_limited', 'protocol_violation'];
const OTHER_ENDING_KINDS = [
  'completed',
  'blocked',
  'dependency_wait',
  'block_loop_detected',
  'review_requested',
  'changes_requested',
  'reclaimed',
  'timed_out',
  'gave_up',
  'archived',
  'scheduled',
  'status',
];
const PROVES_TICK = new Set([...TICK_KINDS, ...TICK_ENDING_KINDS]);
const ENDS_RUN = new Set([...TICK_ENDING_KINDS, ...OTHER_ENDING_KINDS]);

export const NO_ACTIVITY: Activity = {
  lastEventId: 0,
  lastEventAt: null,
  lastTickAt: null,
  runEnds: [],
  leaseSeconds: null,
  staleTimeoutSeconds: null,
  latest: NO_ACTS,
};

function leaseFrom(expires: unknown, grantedAt: unknown): number | null {
  const seconds = (time(expires) ?? 0) - (time(grantedAt) ?? Infinity);
  return seconds > 0 ? seconds : null;
}

/** Only the dispatcher's own claims show its lease: a manual claim may ask for any length. */
function readClaimedLease(board: Connection): number | null {
  const claim = board.get(
    `SELECT c.payload, c.created_at
     FROM (SELECT id, worker_pid FROM {task_runs} ORDER BY id DESC LIMIT 50) r
     CROSS JOIN {task_events} c ON c.run_id = r.id AND c.kind = 'claimed'
     WHERE r.worker_pid IS NOT NULL OR EXISTS (SELECT 1 FROM {task_events} WHERE run_id = r.id AND kind = 'spawned')
     LIMIT 1`,
  );
  return claim ? leaseFrom(json(claim.payload).expires, claim.created_at) : null;
}

function withEvent(activity: Activity, event: Row): Activity {
  const kind = text(event.kind) ?? '';
  const at = time(event.created_at);
  const payload = json(event.payload);
  const provesTick = PROVES_TICK.has(kind) || 'stale_lock' in payload || 'limit_seconds' in payload;
  return {
    lastEventId: activity.lastEventId,
    lastEventAt: at ?? activity.lastEventAt,
    lastTickAt: (provesTick ? at : null) ?? activity.lastTickAt,
    runEnds: ENDS_RUN.has(kind) && at !== null ? [...activity.runEnds.slice(1 - RUN_ENDS_KEPT), at] : activity.runEnds,
    leaseSeconds:
      (kind === 'claim_extended' ? leaseFrom(payload.claim_expires_now, at) : null) ?? activity.leaseSeconds,
    staleTimeoutSeconds: (kind === 'stale' ? integer(payload.timeout_seconds) : null) ?? activity.staleTimeoutSeconds,
    latest: withAct(activity.latest, event, payload, at),
  };
}

/** Folds in the events since `before`, and names the cards that have beaten and those that others touch. */
export function readActivity(
  board: Connection,
  before: Activity,
  lastEventId: number,
): { activity: Activity; beaten: string[]; touched: string[] } {
  const events = board.all(
    `SELECT task_id, run_id, kind, created_at,
       CASE WHEN kind IN ('claimed', 'claim_extended', 'stale', 'reclaimed', 'timed_out') THEN payload END AS payload
     FROM {task_events} WHERE id > ? AND id <= ? ORDER BY id`,
    Math.max(before.lastEventId, lastEventId - EVENT_LOOKBACK),
    lastEventId,
  );
  const activity = { ...events.reduce(withEvent, before), lastEventId };
  const newestLeaseEvent = events.findLast((event) => event.kind === 'spawned' || event.kind === 'claim_extended');
  if (newestLeaseEvent?.kind === 'spawned' || (before.lastEventId === 0 && activity.leaseSeconds === null)) {
    activity.leaseSeconds = readClaimedLease(board) ?? activity.leaseSeconds;
  }
  const cardsOf = (isBeat: boolean): string[] =>
    events.filter((event) => (event.kind === 'heartbeat') === isBeat).map((event) => text(event.task_id) ?? '');
  return { activity, beaten: cardsOf(true), touched: cardsOf(false) };
}
