import { integer, json, text, time, word, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Ending, Run } from '@/lib/hermes/facts';
import { HEARTBEAT_LIMIT_SECONDS } from '@/lib/hermes/pure/constants';
import type { Release } from '@/lib/hermes/releases';

export const RUN_COLUMNS = `r.id, substr(r.task_id, 1, 200) AS task_id, substr(r.profile, 1, 100) AS profile, r.claim_lock,
  r.last_heartbeat_at, r.started_at, r.ended_at,
  r.outcome, substr(r.summary, 1, 4000) AS summary, substr(r.error, 1, 2000) AS error,
  substr(r.metadata, 1, 100000) AS metadata`;

const PLAIN_ENDINGS = new Map<string, Ending>([
  ['completed', 'completed'],
  ['review_requested', 'review'],
  ['changes_requested', 'review'],
  ['blocked', 'blocked'],
  ['scheduled', 'scheduled'],
  ['stale', 'stale'],
  ['rate_limited', 'rate_limited'],
  ['spawn_failed', 'spawn_failed'],
  ['owner_unavailable', 'gateway_fault'],
  ['owner_refused', 'gateway_fault'],
  ['owner_restarted', 'gateway_fault'],
]);
const COUNTED_OUTCOMES = new Set(['crashed', 'timed_out', 'spawn_failed', 'gave_up']);
const IMPLIED_EXIT_CODES: Partial<Record<Ending, number>> = {
  protocol_violation: 0,
  rate_limited: 75,
  credentials: 78,
};

/** The payload of the run's newest event of this kind, or null if it has none. */
export function runEvent(board: Connection, runId: number, kind: string): Row | null {
  const sql = 'SELECT payload FROM {task_events} WHERE run_id = ? AND kind = ? ORDER BY id DESC LIMIT 1';
  const event = board.get(sql, runId, kind);
  return event ? json(event.payload) : null;
}

function crashEnding(error: string, metadata: Row): Ending {
  if (metadata.terminal_provider === true || metadata.exit_code === 78) return 'credentials';
  if (error.includes('Kanban owner refused:')) return 'gateway_fault';
  // The worker's own words follow, and may mention anything.
  const [booked = ''] = error.split(" Worker's last output:");
  if (metadata.protocol_violation === true || booked.includes('protocol violation')) return 'protocol_violation';
  if (metadata.exit_kind === 'signaled' || booked.includes('killed by signal')) return 'killed';
  return booked.includes('not alive') ? 'vanished' : 'crashed';
}

function reclaimEnding(board: Connection, run: Pick<Run, 'id' | 'heartbeatAt' | 'endedAt'>, error: string): Ending {
  if (error.startsWith('orphaned')) return 'orphaned';
  if (!error.startsWith('stale_lock=')) return 'operator';
  const event = runEvent(board, run.id, 'reclaimed');
  if (event) return event.heartbeat_stale === true ? 'wedged' : 'claim_expired';
  // Hermes's gc removes events and keeps runs.
  const silence = run.heartbeatAt !== null && run.endedAt !== null ? run.endedAt - run.heartbeatAt : 0;
  return silence > HEARTBEAT_LIMIT_SECONDS ? 'wedged' : 'claim_expired';
}

function endingOf(board: Connection, run: Omit<Run, 'ending' | 'exitCode' | 'counted' | 'hadWorker'>): Ending {
  const error = run.error ?? '';
  const outcome = run.outcome === 'gave_up' ? (word(run.metadata.trigger_outcome) ?? 'crashed') : run.outcome;
  if (error.startsWith('Iteration budget exhausted')) return 'iteration_budget';
  if (outcome === 'timed_out') return 'max_runtime';
  if (outcome === 'crashed') return crashEnding(error, run.metadata);
  if (outcome === 'reclaimed') return reclaimEnding(board, run, error);
  return PLAIN_ENDINGS.get(outcome ?? '') ?? 'other';
}

/** An upgraded board still holds older runs: those lost their lock on closing, and were spawned with no fingerprint. */
function wasExpiryCounted(board: Connection, release: Release, row: Row, runId: number): boolean {
  if (!release.countsExpiry) return false;
  const spawned = row.claim_lock === null ? runEvent(board, runId, 'spawned') : null;
  return spawned === null || 'started_at' in spawned;
}

export function decodeRun(board: Connection, release: Release, row: Row): Run {
  const outcome = text(row.outcome);
  const metadata = json(row.metadata);
  const startedAt = time(row.started_at) ?? time(row.ended_at) ?? 0;
  const run = {
    id: integer(row.id) ?? 0,
    cardId: text(row.task_id) ?? '',
    profile: text(row.profile)?.trim().toLowerCase() || null,
    startedAt,
    endedAt: time(row.ended_at) ?? (outcome === null && row.ended_at === null ? null : startedAt),
    heartbeatAt: time(row.last_heartbeat_at),
    outcome,
    hostRefusedLaunch: outcome === 'spawn_failed' && metadata.infrastructure === true,
    summary: text(row.summary),
    error: text(row.error),
    metadata,
  };
  if (run.endedAt === null) return { ...run, ending: null, exitCode: null, counted: null, hadWorker: true };

  const ending = endingOf(board, run);
  const isExpiry = ending === 'wedged' || ending === 'claim_expired';
  const isPlaceholder = run.startedAt === run.endedAt && runEvent(board, run.id, 'claimed') === null;
  const facts = { ...run, ending, hadWorker: ending !== 'spawn_failed' && !isPlaceholder };
  if (isExpiry) {
    // An expiry that beats the dead-pid check hides the exit code, but a gateway records it separately.
    const exitCode = release.countsExpiry ? integer(runEvent(board, run.id, 'worker_result')?.exit_code) : null;
    return { ...facts, exitCode, counted: wasExpiryCounted(board, release, row, run.id) };
  }
  return {
    ...facts,
    exitCode: IMPLIED_EXIT_CODES[ending] ?? (ending === 'crashed' ? integer(metadata.exit_code) : null),
    // Violations have a budget of their own, and the run does not show whether this one used it up.
    counted: ending === 'protocol_violation' ? null : COUNTED_OUTCOMES.has(outcome ?? '') && !run.hostRefusedLaunch,
  };
}

/** A card's runs, newest first. */
export function readRuns(board: Connection, release: Release, cardId: string, limit: number): Run[] {
  const sql = `SELECT ${RUN_COLUMNS} FROM {task_runs} r WHERE r.task_id = ? ORDER BY r.id DESC LIMIT ?`;
  return board.all(sql, cardId, limit).map((row) => decodeRun(board, release, row));
}
