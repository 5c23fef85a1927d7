// Multi-agent jobs, as Hermes leaves them on a board.
import { SimBoard } from './sim-board';

export interface SimSwarm {
  root: string;
  workers: string[];
  verifier: string;
  synthesizer: string;
}

export function swarm(
  board: SimBoard,
  goal: string,
  at: number,
  titles: string[],
  assignee: string = 'coder',
): SimSwarm {
  const root = board.card(`Swarm: ${goal}`, at, { assignee, status: 'done', completed_at: at });
  const metadata = JSON.stringify({ kind: 'kanban_swarm_v1', goal, worker_count: titles.length });
  board.insert('task_runs', {
    task_id: root,
    profile: assignee,
    status: 'done',
    outcome: 'completed',
    started_at: at,
    ended_at: at,
    metadata,
  });
  const workers = titles.map((title) => board.card(title, at, { assignee, status: 'ready', parents: [root] }));
  const verifier = board.card('Verify the findings', at, { assignee, parents: workers });
  const synthesizer = board.card('Write the recommendation', at, { assignee, parents: [verifier] });
  const value = { root_id: root, worker_ids: workers, verifier_id: verifier, synthesizer_id: synthesizer, goal };
  board.comment(root, at, 'swarm-orchestrator', `[swarm:blackboard] ${JSON.stringify({ key: 'topology', value })}`);
  return { root, workers, verifier, synthesizer };
}

/** Splits a card into subtasks, which it then waits for. Returns their ids. */
export function decompose(board: SimBoard, root: string, at: number, titles: string[]): string[] {
  const { assignee } = board.row(root);
  const parts = titles.map((title) => board.card(title, at, { assignee }));
  for (const part of parts) {
    board.run(
      `UPDATE task_events SET payload = json_object('from_decompose_of', ?) WHERE task_id = ? AND kind = 'created'`,
      root,
      part,
    );
    board.insert('task_links', { parent_id: part, child_id: root });
  }
  board.set(root, { status: 'todo' });
  board.comment(root, at, 'auto-decomposer', `Decomposed into ${parts.join(', ')}.`);
  board.event(root, 'decomposed', at, { child_ids: parts });
  return parts;
}
