// The only code that writes to a board's file. It writes what Hermes's own comment, schedule and unblock would, and no more.
import Database from '#sqlite';
import { BOARD_LAYOUT } from '@/lib/hermes/board/schema';
import { Connection } from '@/lib/hermes/connection';

type Payload = Record<string, string | number | null>;

/** Spaced as Python's `json.dumps` spaces it, so that the cell is the same to the byte. */
function pythonJson(payload: Payload): string {
  const pairs = Object.entries(payload).map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  return `{${pairs.join(', ')}}`;
}

export class CardWriter {
  constructor(
    private readonly board: Connection,
    private readonly cardId: string,
    private readonly now: number,
  ) {}

  /** Returns the event's id. */
  comment(author: string, body: string): number {
    this.run('INSERT INTO task_comments (task_id, author, body, created_at) VALUES (@id, @author, @body, @now)', {
      author,
      body,
    });
    return this.event('commented', { author, len: [...body].length });
  }

  /** Only for a card with no open run. Returns the event's id. */
  schedule(): number {
    this.run(
      `UPDATE tasks SET status = 'scheduled', claim_lock = NULL, claim_expires = NULL, worker_pid = NULL WHERE id = @id`,
    );
    return this.event('scheduled', { reason: null });
  }

  unblock(phase: 'ready' | 'review'): { status: string; eventId: number } {
    this.run(
      `UPDATE task_runs SET status = 'reclaimed', outcome = 'reclaimed', ended_at = @now, claim_lock = NULL,
         claim_expires = NULL, worker_pid = NULL, summary = coalesce(summary, 'invariant recovery on unblock')
       WHERE ended_at IS NULL AND id = (SELECT current_run_id FROM tasks WHERE id = @id)`,
    );
    const openParent = this.board.get(
      `SELECT 1 FROM {task_links} l JOIN {tasks} p ON p.id = l.parent_id
       WHERE l.child_id = ? AND p.status NOT IN ('done', 'archived')`,
      this.cardId,
    );
    const status = openParent ? 'todo' : phase;
    this.run(
      `UPDATE tasks SET status = @status, current_run_id = NULL, consecutive_failures = 0, last_failure_error = NULL
       WHERE id = @id`,
      { status },
    );
    return { status, eventId: this.event('unblocked', status === 'ready' ? null : { status, resume_status: phase }) };
  }

  private event(kind: string, payload: Payload | null): number {
    return this.run(
      'INSERT INTO task_events (task_id, kind, payload, created_at) VALUES (@id, @kind, @payload, @now)',
      {
        kind,
        payload: payload && pythonJson(payload),
      },
    );
  }

  private run(sql: string, values: Payload = {}): number {
    return Number(this.board.prepare(sql).run({ id: this.cardId, now: this.now, ...values }).lastInsertRowid);
  }
}

/** One transaction, in which the change must also check the card. A lock is not waited for; the caller retries. */
export function writeBoard<Result>(file: string, change: (board: Connection) => Result): Result {
  const board = new Connection(new Database(file, { fileMustExist: true, timeout: 0 }), BOARD_LAYOUT);
  try {
    board.db.pragma('wal_autocheckpoint = 0');
    board.db.pragma('synchronous = FULL');
    board.db.pragma('secure_delete = ON');
    // The same as IMMEDIATE in WAL mode. In DELETE mode it takes every lock first, so the commit cannot be refused.
    return board.db.transaction(change).exclusive(board);
  } finally {
    board.close();
  }
}
