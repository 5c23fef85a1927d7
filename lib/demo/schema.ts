// Tables with the columns and indexes of Hermes's own, for simulated homes.

/** Each release that added a column which Lapsewatch goes by. Oldest first. */
const ADDED_COLUMNS = {
  '0.13': [],
  '0.15': ['branch_name TEXT', 'model_override TEXT', 'session_id TEXT'],
  '0.16': ['goal_mode INTEGER NOT NULL DEFAULT 0'],
  '0.18': ['block_kind TEXT', 'block_recurrences INTEGER NOT NULL DEFAULT 0'],
  '0.20': ['provider_override TEXT'],
  '0.21': ['completion_contract TEXT'],
  '0.23': ['worker_started_at INTEGER'],
};

export type SimRelease = keyof typeof ADDED_COLUMNS;
export const SIM_RELEASES = Object.keys(ADDED_COLUMNS) as SimRelease[];

const SERIAL = 'id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT NOT NULL';
const CLAIM = `claim_lock TEXT, claim_expires INTEGER, worker_pid INTEGER, last_heartbeat_at INTEGER,
  max_runtime_seconds INTEGER`;

export function boardSchema(release: SimRelease): string {
  const added = SIM_RELEASES.slice(0, SIM_RELEASES.indexOf(release) + 1).flatMap((known) => ADDED_COLUMNS[known]);
  return `
    CREATE TABLE tasks (id TEXT PRIMARY KEY, title TEXT NOT NULL, body TEXT, assignee TEXT, status TEXT NOT NULL,
      priority INTEGER DEFAULT 0, created_by TEXT, created_at INTEGER NOT NULL, started_at INTEGER,
      completed_at INTEGER, result TEXT, tenant TEXT, workspace_kind TEXT NOT NULL DEFAULT 'scratch', ${CLAIM},
      workspace_path TEXT, current_run_id INTEGER, consecutive_failures INTEGER NOT NULL DEFAULT 0, last_failure_error TEXT,
      ${['max_retries INTEGER', ...added].join(', ')});
    CREATE TABLE task_runs (${SERIAL}, profile TEXT, status TEXT NOT NULL, ${CLAIM}, started_at INTEGER NOT NULL,
      ended_at INTEGER, outcome TEXT, summary TEXT, metadata TEXT, error TEXT);
    CREATE TABLE task_events (${SERIAL}, run_id INTEGER, kind TEXT NOT NULL, payload TEXT, created_at INTEGER NOT NULL);
    CREATE TABLE task_comments (${SERIAL}, author TEXT NOT NULL, body TEXT NOT NULL, created_at INTEGER NOT NULL);
    CREATE TABLE task_links (parent_id TEXT NOT NULL, child_id TEXT NOT NULL, PRIMARY KEY (parent_id, child_id));
    CREATE TABLE kanban_notify_subs (task_id TEXT NOT NULL${added.includes('provider_override TEXT') ? ', delivery_mode TEXT' : ''});
    CREATE INDEX idx_tasks_status ON tasks (status);
    CREATE INDEX idx_tasks_assignee_status ON tasks (assignee, status);
    CREATE INDEX idx_tasks_tenant ON tasks (tenant);
    CREATE INDEX idx_events_task ON task_events (task_id, created_at);
    CREATE INDEX idx_events_run ON task_events (run_id, id);
    CREATE INDEX idx_runs_task ON task_runs (task_id, started_at);
    CREATE INDEX idx_runs_status ON task_runs (status);
    CREATE INDEX idx_links_child ON task_links (child_id);
    CREATE INDEX idx_links_parent ON task_links (parent_id);
    CREATE INDEX idx_comments_task ON task_comments (task_id, created_at);`;
}

const COUNTERS = ['api_call_count', 'input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens']
  .map((name) => `${name} INTEGER DEFAULT 0`)
  .join(', ');
const USAGE = `model TEXT, billing_mode TEXT, ${COUNTERS}, reasoning_tokens INTEGER DEFAULT 0,
  estimated_cost_usd REAL, actual_cost_usd REAL, cost_status TEXT`;

export const STATE_SCHEMA = `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT NOT NULL, model_config TEXT, system_prompt TEXT,
    parent_session_id TEXT, started_at REAL NOT NULL, ended_at REAL, end_reason TEXT, tool_call_count INTEGER DEFAULT 0, ${USAGE},
    cwd TEXT, title TEXT, created_source TEXT);
  CREATE TABLE session_model_usage (session_id TEXT NOT NULL, task TEXT NOT NULL DEFAULT '', ${USAGE});
  CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, role TEXT NOT NULL,
    content TEXT, tool_call_id TEXT, tool_calls TEXT, timestamp REAL NOT NULL, active INTEGER NOT NULL DEFAULT 1,
    display_kind TEXT);
  CREATE INDEX idx_messages_session_active ON messages (session_id, active, timestamp);
  CREATE TABLE session_admissions (target_session_id TEXT, request_id TEXT, status TEXT, outcome TEXT);
  CREATE INDEX idx_sessions_source ON sessions (source);
  CREATE INDEX idx_sessions_parent ON sessions (parent_session_id);
  CREATE INDEX idx_sessions_started ON sessions (started_at DESC);
  CREATE INDEX idx_messages_session ON messages (session_id, timestamp);
  CREATE INDEX idx_usage_session ON session_model_usage (session_id);`;
