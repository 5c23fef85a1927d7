import type { Connection, Layout } from '@/lib/hermes/connection';
import { ReadError } from '@/lib/hermes/read-error';

const names = (list: string): string[] => list.split(/\s+/);

/** What every supported release has. */
const BASE_LAYOUT = {
  tasks:
    names(`id title body assignee status priority created_at started_at completed_at tenant claim_lock claim_expires
    worker_pid last_heartbeat_at max_runtime_seconds current_run_id consecutive_failures last_failure_error max_retries`),
  task_runs: names(`id task_id profile claim_lock worker_pid last_heartbeat_at started_at ended_at outcome summary
    metadata error`),
  task_events: names('id task_id run_id kind payload created_at'),
  task_comments: names('id task_id author body created_at'),
  task_links: names('parent_id child_id'),
};

export const BOARD_LAYOUT: Layout = {
  ...BASE_LAYOUT,
  tasks: [
    ...BASE_LAYOUT.tasks,
    'block_kind',
    'block_recurrences',
    'worker_started_at',
    'model_override',
    'created_by',
    'result',
    'session_id',
  ],
  kanban_notify_subs: [],
};

const FEATURES_BY_TABLE: Record<string, string> = {
  tasks: 'forecasts and causes',
  task_runs: 'attempts, reclaim counts and spend',
  task_events: 'heartbeat strips, endings and block reasons',
  task_comments: 'comments and the pull-request guard',
  task_links: 'parents and children',
};

export function assertIsBoard(board: Connection): void {
  if (!['id', 'title', 'status'].every((column) => board.has('tasks', column))) {
    throw new ReadError('not_a_board', 'is not a Hermes board: it has no table of cards');
  }
}

export interface SchemaGap {
  table: string;
  columns: string[];
  affects: string;
}

export function schemaGaps(board: Connection): SchemaGap[] {
  return Object.entries(BASE_LAYOUT)
    .map(([table, columns]) => ({
      table,
      columns: columns.filter((column) => !board.has(table, column)),
      affects: FEATURES_BY_TABLE[table] ?? table,
    }))
    .filter((gap) => gap.columns.length > 0);
}
