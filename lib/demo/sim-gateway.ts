// What a 0.23 gateway adds to a run. The claim's own process is then only a client.
import type { SimBoard } from './sim-board';
import type { Cells } from './sim-file';
import type { SimState } from './sim-state';

export interface Admission {
  /** `birth` is seconds since boot, or a Unix time. */
  gateway: { pid: number; birth?: number };
  /** Left out until the agent has started. */
  agent?: { pid: number; fingerprint?: string };
  /** The row in `session_admissions`; null for none. */
  record?: Cells | null;
}

/** The gateway takes the card's open run. Returns the new session's id. */
export function admit(board: SimBoard, state: SimState, id: string, at: number, admission: Admission): string {
  const { gateway, agent, record = { status: 'started' } } = admission;
  const { current_run_id: runId, claim_lock } = board.row(id);
  const session_id = state.worker(id, at, { source: 'local', created_source: 'kanban' });
  const request_id = `kanban-${runId}`;
  if (record) state.insert('session_admissions', { target_session_id: session_id, request_id, ...record });
  board.event(id, 'owner_admitted', at, { db: state.file, session_id, request_id, ...gateway }, runId);
  if (agent) board.event(id, 'worker_bound', at, { pid: agent.pid, claim_lock, started_at: agent.fingerprint }, runId);
  return session_id;
}
