import { integer, json, real, text, time, word } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { runEvent } from './runs';
import type { GatewayRun } from '@/lib/hermes/facts';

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
