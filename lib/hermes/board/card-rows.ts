import { integer, text, time, type Row } from '@/lib/hermes/cells';
import type { CardRow } from '@/lib/hermes/facts';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

const TITLE_LENGTH = 160;

/** Longer than is shown, so that a key near the cut is still whole enough to be recognised. */
export const titleColumn = (table: string): string => `substr(${table}.title, 1, ${2 * TITLE_LENGTH})`;
export const titleOf = (cell: unknown): string => cut(redact(text(cell) ?? ''), TITLE_LENGTH).trim() || '(untitled)';

export const statusOf = (cell: unknown): string => cut(text(cell) ?? '', 64);

export const SELECT_CARDS = `SELECT t.id, ${titleColumn('t')} AS title, t.status, substr(t.assignee, 1, 100) AS assignee,
  t.priority, t.created_at, t.started_at, t.claim_lock, t.claim_expires, t.worker_pid, t.worker_started_at,
  t.last_heartbeat_at, t.max_runtime_seconds, t.consecutive_failures, t.max_retries,
  substr(t.last_failure_error, 1, 2000) AS last_error, t.block_recurrences,
  r.id AS run_id, substr(r.profile, 1, 100) AS run_profile, r.started_at AS run_started_at, r.last_heartbeat_at AS run_heartbeat_at
  FROM {tasks} t LEFT JOIN {task_runs} r ON r.id = t.current_run_id`;

const isUnreadableToHermes = (cell: unknown): boolean => cell !== null && typeof cell !== 'number';
const profileOf = (cell: unknown): string | null => text(cell)?.trim().toLowerCase() || null;

export function decodeCard(row: Row): CardRow {
  const runId = integer(row.run_id);
  return {
    id: text(row.id) ?? '',
    title: titleOf(row.title),
    status: statusOf(row.status),
    assignee: profileOf(row.assignee),
    priority: integer(row.priority) ?? 0,
    createdAt: time(row.created_at),
    firstStartedAt: time(row.started_at),
    claimLock: text(row.claim_lock),
    claimExpires: time(row.claim_expires),
    workerPid: integer(row.worker_pid),
    workerFingerprint: text(row.worker_started_at),
    heartbeatAt: time(row.last_heartbeat_at),
    maxRuntime: integer(row.max_runtime_seconds),
    failures: integer(row.consecutive_failures) ?? 0,
    maxRetries: integer(row.max_retries),
    lastError: text(row.last_error),
    blockRecurrences: integer(row.block_recurrences) ?? 0,
    breaksSweep:
      row.status === 'running' &&
      [row.last_heartbeat_at, row.run_started_at, row.started_at].some(isUnreadableToHermes),
    run:
      runId === null
        ? null
        : {
            id: runId,
            profile: profileOf(row.run_profile),
            startedAt: time(row.run_started_at),
            heartbeatAt: time(row.run_heartbeat_at),
          },
  };
}
