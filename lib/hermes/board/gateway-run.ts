import { integer, json, real, text, time, word } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { runEvent } from './runs';

/** What a 0.23 gateway recorded about a run. The claim's own pid is only a client that waits for the agent. */
export interface GatewayRun {
  stateFile: string | null;
  sessionId: string | null;
  requestId: string | null;
  /** The gateway's. It is never signalled. */
  pid: number | null;
  /** When the gateway started: a Unix time or, from later builds on Linux, seconds since boot. */
  birth: number | null;
  agentPid: number | null;
  agentFingerprint: string | null;
  /** When the agent reported itself. */
  boundAt: number | null;
  exitCode: number | null;
  /** When the dispatcher last renewed its lease since its admission, which it never does for a reserved run. */
  renewedAt: number | null;
}

export function readGatewayRun(board: Connection, runId: number): GatewayRun | null {
  const admitted = runEvent(board, runId, 'owner_admitted');
  if (!admitted) return null;
  const binding = board.get(
    `SELECT payload, created_at FROM {task_events} WHERE run_id = ? AND kind = 'worker_bound' ORDER BY id DESC LIMIT 1`,
    runId,
  );
  const bound = json(binding?.payload);
  return {
    stateFile: word(admitted.db),
    sessionId: word(admitted.session_id),
    requestId: word(admitted.request_id),
    pid: integer(admitted.pid),
    birth: real(admitted.birth),
    agentPid: integer(bound.pid),
    agentFingerprint: text(bound.started_at),
    boundAt: time(binding?.created_at),
    exitCode: integer(runEvent(board, runId, 'worker_result')?.exit_code),
    renewedAt: time(
      board.value(
        `SELECT max(created_at) FROM {task_events} WHERE run_id = ? AND kind = 'claim_extended'
         AND id > (SELECT max(id) FROM {task_events} WHERE run_id = ? AND kind = 'owner_admitted')`,
        runId,
        runId,
      ),
    ),
  };
}
