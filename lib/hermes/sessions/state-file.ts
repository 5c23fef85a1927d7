import { withReadOnly, type Connection, type Layout } from '@/lib/hermes/connection';
import { ReadError, toReadError } from '@/lib/hermes/read-error';

const COUNTERS = [
  'model',
  'billing_mode',
  'api_call_count',
  'input_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'reasoning_tokens',
  'estimated_cost_usd',
  'actual_cost_usd',
  'cost_status',
];

export const COUNTER_COLUMNS = COUNTERS.join(', ');

const STATE_LAYOUT: Layout = {
  sessions: [
    'id',
    'source',
    'created_source',
    'parent_session_id',
    'model_config',
    'started_at',
    'ended_at',
    'end_reason',
    'tool_call_count',
    'cwd',
    'title',
    ...COUNTERS,
  ],
  session_model_usage: ['session_id', 'task', ...COUNTERS],
  messages: [
    'id',
    'session_id',
    'role',
    'content',
    'timestamp',
    'active',
    'tool_call_id',
    'tool_calls',
    'display_kind',
  ],
  session_admissions: ['target_session_id', 'request_id', 'status', 'outcome'],
};

/** Reads a profile's `state.db`. A fault in the file is returned, since it costs only that profile's figures. */
export function withStateFile<Result>(file: string, read: (state: Connection) => Result): Result | ReadError {
  try {
    return withReadOnly(file, STATE_LAYOUT, read);
  } catch (error) {
    return toReadError(error);
  }
}

export function sessionsBefore(state: Connection, at: number): number {
  return Number(state.value('SELECT count(*) FROM {sessions} WHERE started_at < ?', at));
}

export function assertHasSessions(state: Connection): void {
  if (!state.has('sessions', 'input_tokens')) throw new ReadError('unreadable', 'is empty or holds no sessions');
}
