// The only code that writes to a board. It writes what Hermes's own comment, schedule and unblock would, and no more.
import Database from '#sqlite';
import { readCardDetails } from '@/lib/hermes/board/card-details';
import { decodeCard, SELECT_CARDS } from '@/lib/hermes/board/card-rows';
import { BOARD_LAYOUT } from '@/lib/hermes/board/schema';
import { json } from '@/lib/hermes/cells';
import { Connection } from '@/lib/hermes/connection';
import type { CardDetails, CardRow } from '@/lib/hermes/facts';
import { guardOn } from '@/lib/hermes/pure/guards';
import { releaseOf } from '@/lib/hermes/releases';

export interface UnblockRequest {
  cards: { id: string; blockId?: string }[];
  note: string | null;
  author: string;
  now: number;
  cooldownSeconds: number;
}

export type Refusal = 'not_found' | 'not_blocked' | 'stale_block';

export type UnblockOutcome =
  | { id: string; ok: true; status: string; eventId: number; before: CardRow; details: CardDetails }
  | { id: string; ok: false; refusal: Refusal; status?: string };

const PHASE_EVENTS = `('blocked', 'block_loop_detected', 'dependency_wait', 'gave_up', 'unblocked', 'changes_requested',
  'review_reopened', 'status', 'reclaimed', 'stale', 'timed_out', 'crashed', 'spawn_failed', 'rate_limited')`;

type Payload = Record<string, string | number | null>;

/** Spaced as Python's `json.dumps` spaces it, so that the cell is the same to the byte. */
function pythonJson(payload: Payload): string {
  const pairs = Object.entries(payload).map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  return `{${pairs.join(', ')}}`;
}

class CardWriter {
  constructor(
    private readonly board: Connection,
    private readonly cardId: string,
    private readonly now: number,
  ) {}

  comment(author: string, body: string): void {
    this.run('INSERT INTO task_comments (task_id, author, body, created_at) VALUES (@id, @author, @body, @now)', {
      author,
      body,
    });
    this.event('commented', { author, len: [...body].length });
  }

  schedule(): void {
    this.run(
      `UPDATE tasks SET status = 'scheduled', claim_lock = NULL, claim_expires = NULL, worker_pid = NULL WHERE id = @id`,
    );
    this.event('scheduled', { reason: null });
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
    return Number(this.board.db.prepare(sql).run({ id: this.cardId, now: this.now, ...values }).lastInsertRowid);
  }
}

function resumePhase(board: Connection, cardId: string): 'ready' | 'review' {
  const sql = `SELECT payload FROM {task_events} WHERE task_id = ? AND kind IN ${PHASE_EVENTS} ORDER BY id DESC LIMIT 1`;
  const payload = json(board.value(sql, cardId));
  return [payload.resume_status, payload.retry_status, payload.source_status].includes('review') ? 'review' : 'ready';
}

function unblockOne(
  board: Connection,
  { id, blockId }: UnblockRequest['cards'][number],
  request: UnblockRequest,
): UnblockOutcome {
  const { now, note, cooldownSeconds } = request;
  const row = board.get(`${SELECT_CARDS} WHERE t.id = ?`, id);
  if (!row) return { id, ok: false, refusal: 'not_found' };

  const release = releaseOf(board);
  const before = decodeCard(row);
  const details = readCardDetails(board, release, before, now);
  const isUnclaimed = before.claimLock === null && before.run === null && before.workerPid === null;
  const isHeld =
    before.status === 'ready' &&
    isUnclaimed &&
    guardOn(before, details, { release, cooldownSeconds, now })?.name === 'blocker_auth';
  if (before.status !== 'blocked' && !isHeld) return { id, ok: false, refusal: 'not_blocked', status: before.status };
  if (blockId !== undefined && blockId !== details.stopMark) {
    return { id, ok: false, refusal: 'stale_block', status: before.status };
  }

  const writer = new CardWriter(board, id, now);
  if (note) writer.comment(request.author, `UNBLOCK: ${note}`);
  if (isHeld) writer.schedule();
  return { id, ok: true, before, details, ...writer.unblock(isHeld ? 'ready' : resumePhase(board, id)) };
}

/**
 * Checks and frees the cards in one transaction. `beforeCommit` sees the outcomes while they can still be undone: if it
 * throws, the board is untouched. A lock is not waited for; the caller retries.
 */
export function unblockCards(
  file: string,
  request: UnblockRequest,
  beforeCommit: (outcomes: UnblockOutcome[]) => void,
): UnblockOutcome[] {
  const board = new Connection(new Database(file, { fileMustExist: true, timeout: 0 }), BOARD_LAYOUT);
  try {
    board.db.pragma('wal_autocheckpoint = 0');
    board.db.pragma('synchronous = FULL');
    board.db.pragma('secure_delete = ON');
    const write = board.db.transaction(() => {
      const outcomes = request.cards.map((card) => unblockOne(board, card, request));
      beforeCommit(outcomes);
      return outcomes;
    });
    // The same as IMMEDIATE in WAL mode. In DELETE mode it takes every lock first, so the commit cannot be refused.
    return write.exclusive();
  } finally {
    board.close();
  }
}
