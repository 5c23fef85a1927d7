import type { AuditEntry, AuditRecord } from '@/lib/contract/audit';
import { redact } from '@/lib/util/redact';
import type { StoredBoard } from './boards';
import type { Store } from './store';

const COLUMNS = `id, action, card_id AS cardId, title, at, actor, name, note, result, detail, event_id AS eventId, cause, fault, profile,
  prior_reason AS priorReason, prior_error AS priorError, prior_run_id AS priorRunId`;

/** Only inside a write. */
export function addAudit(store: Store, board: number, record: AuditRecord): number {
  const { lastInsertRowid } = store.run(
    `INSERT INTO audit (board_id, action, card_id, title, at, actor, name, note, result, detail, event_id, cause, fault, profile,
       prior_reason, prior_error, prior_run_id)
     VALUES (@board, @action, @cardId, @title, @at, @actor, @name, @note, @result, @detail, @eventId, @cause, @fault, @profile,
       @priorReason, @priorError, @priorRunId)`,
    { board, ...record },
  );
  return Number(lastInsertRowid);
}

/** Only inside a write. */
export function resolveAudit(store: Store, id: number, result: 'unblocked' | 'not_applied'): void {
  store.run(`UPDATE audit SET result = ? WHERE id = ? AND result = 'pending'`, result, id);
}

export function pendingAudits(
  store: Store,
  board: number,
): { id: number; cardId: string; at: number; eventId: number }[] {
  return store.all(`SELECT ${COLUMNS} FROM audit WHERE board_id = ? AND result = 'pending'`, board);
}

/** Newest first, with the unblocks that Lapsewatch did not make. */
export function listAudit(
  store: Store,
  board: StoredBoard,
  { cardId = null, since = 0, limit }: { cardId?: string | null; since?: number; limit: number },
): AuditEntry[] {
  const rows = store.all<Omit<AuditEntry, 'board'>>(
    `SELECT ${COLUMNS} FROM audit WHERE board_id = @board AND at >= @since AND (@cardId IS NULL OR card_id = @cardId)
     UNION ALL
     SELECT NULL, 'unblock', card_id, title, at, NULL, NULL, NULL, 'elsewhere', NULL, event_id, NULL, NULL, NULL, NULL, NULL, NULL
     FROM card_events e WHERE board_id = @board AND kind = 'unblock' AND at >= @since
       AND (@cardId IS NULL OR card_id = @cardId)
       AND NOT EXISTS (SELECT 1 FROM audit a WHERE a.board_id = @board AND a.card_id = e.card_id AND a.at = e.at
         AND a.event_id = e.event_id AND a.result <> 'not_applied')
     ORDER BY at DESC, id DESC LIMIT @limit`,
    { board: board.id, cardId, since, limit },
  );
  return rows.map((row) => ({
    ...row,
    board: board.slug,
    note: row.note && redact(row.note),
    name: row.name && redact(row.name),
  }));
}
