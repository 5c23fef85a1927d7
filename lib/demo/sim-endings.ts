import type { Cells } from './sim-file';

/** What one way of ending a run leaves on the board. */
export interface SimEnding {
  outcome: string;
  event: string;
  /** Where the card goes; ready unless given. */
  status?: string;
  error?: string;
  summary?: string;
  payload?: Cells;
  /** The payload, unless given. */
  metadata?: Cells;
  isFailure?: boolean;
  card?: Cells;
}

const PID = 4242;
const GOAL_TURNS_SPENT = 'Goal-mode worker exhausted its turn budget (5/5).';

function exit(code: number): SimEnding {
  const payload = { pid: PID, exit_code: code };
  const crash = { outcome: 'crashed', event: 'crashed', isFailure: true };
  if (code === 0) {
    const error = 'worker exited cleanly (rc=0) with no result: protocol violation';
    return { ...crash, event: 'protocol_violation', error, payload: { ...payload, protocol_violation: true } };
  }
  if (code === 75) {
    const error = `pid ${PID} exited rate-limited (quota wall)`;
    return { outcome: 'rate_limited', event: 'rate_limited', error, payload, card: { last_failure_error: error } };
  }
  if (code === 78) {
    const error = `pid ${PID} exited on a terminal provider error (exit 78)`;
    return { ...crash, error, payload: { ...payload, exit_kind: 'terminal_provider', terminal_provider: true } };
  }
  return { ...crash, error: `pid ${PID} exited with code ${code}`, payload: { ...payload, exit_kind: 'nonzero_exit' } };
}

const expiry = (isWedged: boolean): SimEnding => ({
  outcome: 'reclaimed',
  event: 'reclaimed',
  error: 'stale_lock=board-host:1',
  payload: { stale_lock: 'board-host:1', heartbeat_stale: isWedged },
});

export const ending = {
  exit,
  wedged: expiry(true),
  claimExpired: expiry(false),
  completed: (metadata: Cells = {}, summary: string = 'Done.'): SimEnding => ({
    outcome: 'completed',
    event: 'completed',
    status: 'done',
    summary,
    metadata,
    payload: { summary },
    card: { consecutive_failures: 0, last_failure_error: null },
  }),
  question: (reason: string, kind: string = 'needs_input'): SimEnding => ({
    outcome: 'blocked',
    event: 'blocked',
    status: 'blocked',
    summary: reason,
    payload: { reason, kind },
  }),
  /** From 0.21.4, a wait for a dependency with no open parent becomes a question. */
  waitWithNoParent: (reason: string): SimEnding => ({
    outcome: 'blocked',
    event: 'blocked',
    status: 'blocked',
    summary: reason,
    payload: { reason, kind: 'needs_input', requested_kind: 'dependency' },
  }),
  goalTurnsSpent: {
    outcome: 'blocked',
    event: 'blocked',
    status: 'blocked',
    summary: GOAL_TURNS_SPENT,
    payload: { reason: GOAL_TURNS_SPENT, kind: null },
  },
  /** With no open parent, the next tick promotes the card again. */
  dependency: (reason: string): SimEnding => ({
    outcome: 'blocked',
    event: 'dependency_wait',
    summary: reason,
    payload: { reason, kind: 'dependency' },
  }),
  scheduled: { outcome: 'scheduled', event: 'scheduled', status: 'scheduled', payload: { reason: null } },
  review: { outcome: 'review_requested', event: 'review_requested', status: 'review', summary: 'Ready for review.' },
  stale: {
    outcome: 'stale',
    event: 'stale',
    error: 'no heartbeat ever after 14400s running',
    card: { last_heartbeat_at: null },
  },
  timedOut: {
    outcome: 'timed_out',
    event: 'timed_out',
    error: 'elapsed 3600s > limit 3600s',
    isFailure: true,
    card: { last_heartbeat_at: null },
  },
  spawnFailed: (error: string): SimEnding => ({
    outcome: 'spawn_failed',
    event: 'spawn_failed',
    error,
    isFailure: true,
  }),
} satisfies Record<string, SimEnding | ((...given: never[]) => SimEnding)>;
