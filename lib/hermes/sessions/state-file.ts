import { openReadOnly, type Connection, type Layout } from '@/lib/hermes/connection';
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
    'end_reason',
    'tool_call_count',
    'cwd',
    'title',
    ...COUNTERS,
  ],
  session_model_usage: ['session_id', 'task', ...COUNTERS],
  messages: ['id', 'session_id', 'role', 'content', 'timestamp'],
  session_admissions: ['target_session_id', 'request_id', 'status', 'outcome'],
};

/**
 * Opens, reads and closes a profile's `state.db`. No handle is kept, since Hermes refuses to vacuum or repair a file
 * that another process holds.
 */
export function withStateFile<Result>(file: string, read: (state: Connection) => Result): Result | ReadError {
  let state: Connection | undefined;
  try {
    state = openReadOnly(file, STATE_LAYOUT);
    return read(state);
  } catch (error) {
    return toReadError(error);
  } finally {
    state?.close();
  }
}

export function assertHasSessions(state: Connection): void {
  if (!state.has('sessions', 'input_tokens')) throw new ReadError('unreadable', 'is empty or holds no sessions');
}
