import { HEARTBEAT_LIMIT_SECONDS, HERMES_DEFAULTS } from '@/lib/hermes/pure/constants';
import { MODELS, type Cast } from './cast';
import type { SimBoard } from './sim-board';
import { ending } from './sim-endings';
import { comeToGate } from './sim-gate';

export interface Worker {
  board: SimBoard;
  id: string;
  session: string;
  lastBeatAt: number;
  silentFrom: number;
  finishAt: number;
  /** It never finishes its card, and is started again. */
  isRerun?: boolean;
  /** It beats, and gets nothing done. */
  habit?: 'loops' | 'hangs';
  lastCallAt?: number;
  /** When it was last found waiting at the gate. */
  waitedAt?: number;
}

const PROFILES = JSON.stringify(Object.keys(MODELS));
const OPEN_PARENT = `SELECT 1 FROM task_links l JOIN tasks p ON p.id = l.parent_id
  WHERE l.child_id = t.id AND p.status <> 'done'`;
const STARTABLE = `SELECT id FROM tasks t WHERE status = 'ready' AND assignee IN (SELECT value FROM json_each('${PROFILES}'))
  AND coalesce(last_failure_error, '') NOT LIKE '%403%'
  AND NOT EXISTS (SELECT 1 FROM task_comments WHERE task_id = t.id AND body LIKE '%/pull/%' AND created_at > @now - 86400)
  AND NOT EXISTS (SELECT 1 FROM task_runs WHERE task_id = t.id AND outcome = 'rate_limited'
    AND ended_at > @now - ${HERMES_DEFAULTS.cooldownSeconds})`;

/** The demo's workers and dispatcher. */
export class Workers {
  /** Cards whose worker hangs on every attempt, so that the demo always has a run to watch. */
  private readonly hanging: Set<string>;
  /** Each of these is followed by a new card when it finishes. */
  private readonly routine: Set<string>;
  private readonly rerun: Set<string>;

  constructor(
    private readonly cast: Cast,
    private workers: Worker[],
    now: number,
  ) {
    this.hanging = new Set(workers.filter(({ silentFrom }) => silentFrom < Infinity).map(({ id }) => id));
    this.rerun = new Set(workers.filter(({ isRerun }) => isRerun).map(({ id }) => id));
    this.routine = new Set(workers.filter(({ finishAt }) => finishAt < Infinity).map(({ id }) => id));
    for (const worker of workers) this.waits(worker, now);
  }

  /** Comes to the gate. The time that it waits there is added to its work. */
  private waits(worker: Worker, now: number): boolean {
    const { board, id, waitedAt = now } = worker;
    const mustWait = comeToGate(this.cast.home.root, board.slug, board, id, now);
    worker.finishAt += now - waitedAt;
    worker.silentFrom += now - waitedAt;
    worker.waitedAt = mustWait ? now : undefined;
    return mustWait;
  }

  work(now: number): void {
    this.workers = this.workers.filter((worker) => {
      const { board, id, session } = worker;
      if (board.row(id).status !== 'running') return false;
      const profile = String(board.row(id).assignee);
      if (now < worker.silentFrom && now - worker.lastBeatAt >= 60) {
        worker.lastBeatAt = now;
        board.beat(id, now);
      }
      // A silent or hung worker never reaches its next call.
      const isWorking = now < worker.silentFrom && worker.habit !== 'hangs';
      if (isWorking && this.waits(worker, now)) return true;
      if (isWorking && now - (worker.lastCallAt ?? 0) >= 20) {
        const state = this.cast.home.state(profile);
        const since = worker.lastCallAt ?? now - 20;
        if (board.all('SELECT 1 FROM task_comments WHERE task_id = ? AND created_at >= ?', id, since).length > 0) {
          state.steer(session, now);
          worker.habit = undefined;
        }
        worker.lastCallAt = now;
        this.cast.step(board, id, session, now, worker.habit === 'loops');
        state.spend(session, this.cast.around(worker.habit ? 30_000 : 2000), MODELS[profile]);
      }
      if (now < worker.finishAt) return true;
      if (this.rerun.has(id)) {
        board.end(id, now, ending.dependency('The export has not arrived.'));
        return false;
      }
      board.end(id, now, ending.completed({ ...this.cast.handoff(id), worker_session_id: session }));
      if (this.routine.delete(id)) this.routine.add(this.cast.card(board, profile, now));
      return false;
    });
  }

  dispatch(boards: SimBoard[], now: number): void {
    this.workers = this.workers.filter((worker) => this.survives(worker, now));
    for (const board of boards) {
      for (const { id } of board.all(`SELECT id FROM tasks t WHERE status = 'todo' AND NOT EXISTS (${OPEN_PARENT})`)) {
        board.set(String(id), { status: 'ready' });
        board.event(String(id), 'promoted', now);
      }
      for (const id of board.all(STARTABLE, { now }).map((row) => String(row.id))) {
        const session = this.cast.start(board, id, now, 0);
        board.log(id, 'Initializing agent...');
        const fate = this.hanging.has(id)
          ? { silentFrom: now + 600, finishAt: Infinity }
          : { silentFrom: Infinity, finishAt: now + this.cast.around(600) };
        // The first heartbeat and model call come a few seconds after the launch.
        this.workers.push({ board, id, session, lastBeatAt: now - 56, ...fate });
      }
    }
  }

  private survives({ board, id }: Worker, now: number): boolean {
    if (board.row(id).status !== 'running') return false;
    const { claim_expires: expires, last_heartbeat_at: beatAt, started_at: startedAt } = board.row(id);
    const isWedged = Number(expires) < now && beatAt !== null && now - Number(beatAt) > HEARTBEAT_LIMIT_SECONDS;
    const isStale = beatAt === null && now - Number(startedAt) >= HERMES_DEFAULTS.staleTimeoutSeconds;
    if (isWedged || isStale) board.end(id, now, isWedged ? ending.wedged : ending.stale);
    else board.renewLease(id, now);
    return !isWedged && !isStale;
  }
}
