import type { Connection, Layout } from './connection';
import type { Era } from './facts';
import { ReadError } from './read-error';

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
  tasks: [...BASE_LAYOUT.tasks, 'block_kind', 'block_recurrences', 'worker_started_at'],
};

const FEATURES_BY_TABLE: Record<string, string> = {
  tasks: 'forecasts and causes',
  task_runs: 'attempts, reclaim counts and spend',
  task_events: 'heartbeat strips, endings and block reasons',
  task_comments: 'comments and the pull-request guard',
  task_links: 'parents and children',
};

/** The board stores no version, so the newest `tasks` column dates it. Oldest first. */
const ERAS = [
  { column: 'id', label: '0.14 or older' },
  { column: 'branch_name', label: '0.15' },
  { column: 'goal_mode', label: '0.16 to 0.19' },
  { column: 'block_kind', label: '0.16 to 0.19' },
  { column: 'provider_override', label: '0.20' },
  { column: 'worker_started_at', label: '0.21 or newer' },
] as const;

export function eraOf(board: Connection): Era {
  const newest = ERAS.findLastIndex(({ column }) => board.has('tasks', column));
  const since = (column: (typeof ERAS)[number]['column']): boolean =>
    newest >= ERAS.findIndex((era) => era.column === column);
  return {
    label: ERAS[newest]?.label ?? 'unknown',
    hasStaleSweep: since('branch_name'),
    hasGuards: since('branch_name'),
    hasWedgedRule: since('goal_mode'),
    hasOrphanRule: since('provider_override'),
    isLate: since('worker_started_at'),
  };
}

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
