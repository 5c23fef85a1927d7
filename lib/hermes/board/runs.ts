import { integer, json, text, time, word, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Run, RunRecord, EndingEvidence } from '@/lib/hermes/facts';
import { HEARTBEAT_LIMIT_SECONDS } from '@/lib/hermes/pure/constants';
import { classifyEnding, type Classification } from '@/lib/hermes/pure/endings';
import { bookedError, ownOutputIn } from '@/lib/hermes/pure/error-text';
import type { Release } from '@/lib/hermes/releases';

export const RUN_COLUMNS = `r.id, substr(r.task_id, 1, 200) AS task_id, substr(r.profile, 1, 100) AS profile,
  r.last_heartbeat_at, r.started_at, r.ended_at,
  r.outcome, substr(r.summary, 1, 4000) AS summary, substr(r.error, 1, 2000) AS error,
  substr(r.metadata, 1, 100000) AS metadata`;

/** The payload of the run's newest event of this kind, or null if it has none. */
export function runEvent(board: Connection, runId: number, kind: string): Row | null {
  const sql = 'SELECT payload FROM {task_events} WHERE run_id = ? AND kind = ? ORDER BY id DESC LIMIT 1';
  const event = board.get(sql, runId, kind);
  return event ? json(event.payload) : null;
}

/**
 * Whether 0.21.4 or later ran it. An upgraded board still holds older runs: those lost their lock on closing, and were
 * spawned with no fingerprint.
 */
function ranOnLateRelease(board: Connection, runId: number): boolean {
  if (board.value('SELECT claim_lock IS NOT NULL FROM {task_runs} WHERE id = ?', runId)) return true;
  const spawned = runEvent(board, runId, 'spawned');
  return spawned === null || 'started_at' in spawned || runEvent(board, runId, 'owner_admitted') !== null;
}

/** The agent could not be built, or threw. Its client then blames a gateway that is well. */
const hasAgentThrown = (board: Connection, runId: number): boolean =>
  runEvent(board, runId, 'worker_lost')?.reason === 'managed_worker_failed';

export function readRunRecord(
  board: Connection,
  release: Release,
  runId: number,
): Pick<RunRecord, 'hasTrueExitCode' | 'agent'> {
  const [bound, result] = [runEvent(board, runId, 'worker_bound'), runEvent(board, runId, 'worker_result')];
  return {
    hasTrueExitCode: release.hasTrueExitCodes && ranOnLateRelease(board, runId),
    agent: (bound ?? result) && {
      pid: integer((bound ?? result)?.pid),
      exitCode: integer(result?.exit_code),
      lastOutput: word(result?.last_output)?.slice(0, 2000) ?? '',
      hasThrown: hasAgentThrown(board, runId),
    },
  };
}

type BareRun = Omit<Run, keyof Classification | 'evidence'>;

function wasRefusedByGateway(board: Connection, { id, error, metadata }: BareRun): boolean {
  // After exit 0 the quote is the model's speech, and after a signal it can be an earlier run's.
  if (metadata.exit_code === 0 || metadata.exit_kind === 'signaled') return false;
  return ownOutputIn(error ?? '').includes('Kanban owner refused:') && !hasAgentThrown(board, id);
}

function expiryEvidence(board: Connection, release: Release, run: BareRun): Partial<EndingEvidence> {
  const event = runEvent(board, run.id, 'reclaimed');
  // Hermes's gc removes events and keeps runs.
  const silence = run.heartbeatAt !== null && run.endedAt !== null ? run.endedAt - run.heartbeatAt : 0;
  return {
    wasSilent: (event ? event.heartbeat_stale === true : silence > HEARTBEAT_LIMIT_SECONDS) || undefined,
    lateExitCode: integer(runEvent(board, run.id, 'worker_result')?.exit_code) ?? undefined,
    isExpiryCounted: (release.countsExpiry && ranOnLateRelease(board, run.id)) || undefined,
  };
}

function readEvidence(board: Connection, release: Release, run: BareRun): EndingEvidence {
  const { outcome, error } = run;
  // A finished run's metadata is the worker's own, and says nothing of how it ended.
  const metadata =
    error === null && outcome !== 'crashed' && outcome !== 'gave_up' && outcome !== 'spawn_failed' ? {} : run.metadata;
  const isPlaceholder = run.startedAt === run.endedAt && runEvent(board, run.id, 'claimed') === null;
  const deferral = outcome === 'crashed' ? runEvent(board, run.id, 'reclaim_deferred') : null;
  const brief = (value: unknown): string | undefined => word(value)?.slice(0, 40);
  return {
    outcome,
    error: error === null ? undefined : bookedError(error).replace(/\d+/g, '#'),
    trigger_outcome: brief(metadata.trigger_outcome),
    exit_code: integer(metadata.exit_code) ?? undefined,
    exit_kind: brief(metadata.exit_kind),
    terminal_provider: metadata.terminal_provider === true || undefined,
    protocol_violation: metadata.protocol_violation === true || undefined,
    infrastructure: run.hostRefusedLaunch || undefined,
    kind: isPlaceholder ? brief(run.metadata.kind) : undefined,
    isPlaceholder: isPlaceholder || undefined,
    isGatewayRefusal: wasRefusedByGateway(board, run) || undefined,
    killedFor: deferral?.sigkill === true ? (brief(deferral.reason) ?? 'silence') : undefined,
    ...(error?.startsWith('stale_lock=') && expiryEvidence(board, release, run)),
  };
}

/** A run with an outcome has ended, whatever its time cells hold. */
export function runTimes(row: Row): Pick<Run, 'startedAt' | 'endedAt'> {
  const startedAt = time(row.started_at) ?? time(row.ended_at) ?? 0;
  return {
    startedAt,
    endedAt: time(row.ended_at) ?? (row.outcome === null && row.ended_at === null ? null : startedAt),
  };
}

export function decodeRun(board: Connection, release: Release, row: Row): Run {
  const outcome = text(row.outcome);
  const metadata = json(row.metadata);
  const run = {
    id: integer(row.id) ?? 0,
    cardId: text(row.task_id) ?? '',
    profile: text(row.profile)?.trim().toLowerCase() || null,
    ...runTimes(row),
    heartbeatAt: time(row.last_heartbeat_at),
    outcome,
    hostRefusedLaunch: outcome === 'spawn_failed' && metadata.infrastructure === true,
    summary: text(row.summary),
    error: text(row.error),
    metadata,
  };
  if (run.endedAt === null)
    return { ...run, evidence: null, ending: null, exitCode: null, counted: null, hadWorker: true };
  const evidence = readEvidence(board, release, run);
  return { ...run, evidence, ...classifyEnding(evidence) };
}

/** A card's runs, newest first. */
export function readRuns(board: Connection, release: Release, cardId: string, limit: number): Run[] {
  const sql = `SELECT ${RUN_COLUMNS} FROM {task_runs} r WHERE r.task_id = ? ORDER BY r.id DESC LIMIT ?`;
  return board.all(sql, cardId, limit).map((row) => decodeRun(board, release, row));
}
