import { keepNote } from '@/lib/hermes/pure/keep-note';
import type { BoardTarget, Hands } from '@/lib/hermes/write/hands';
import { SimBoard } from './sim-board';
import { ending } from './sim-endings';

/** Does to simulated boards what the `hermes` command would. It signals nothing: the workers have this process's pid. */
export function simulatedHands(boards: SimBoard[], now: () => number): Hands {
  const change = async ({ file }: BoardTarget, step: (board: SimBoard) => void): Promise<string> => {
    const board = boards.find((known) => known.file === file);
    if (board) board.db.transaction(step)(board);
    return '';
  };
  return {
    hasHermes: () => true,
    prove: () => ({ worker: null }),
    end: async () => true,
    scheduleRun: (target, id, runId) =>
      change(target, (board) => board.row(id).current_run_id === runId && board.end(id, now(), ending.scheduled)),
    keepRun: (target, id, runId, by) =>
      change(target, (board) => {
        if (board.row(id).current_run_id !== runId) return;
        board.set(id, { last_heartbeat_at: now() });
        board.update('task_runs', runId, { last_heartbeat_at: now() });
        board.event(id, 'heartbeat', now(), { note: keepNote(by) }, runId);
      }),
    assign: (target, id, profile) =>
      change(target, (board) => {
        const assignee = profile === 'none' ? null : profile;
        if (board.row(id).status === 'running' || board.row(id).assignee === assignee) return;
        board.set(id, { assignee, consecutive_failures: 0, last_failure_error: null });
        board.event(id, 'assigned', now(), { assignee });
      }),
    setModel: (target, id, model) =>
      change(target, (board) => {
        board.set(id, { model_override: model === 'none' ? null : model });
        board.event(id, 'model_override_set', now(), { model: board.row(id).model_override });
      }),
  };
}
