import type { AuditEntry, AuditRecord, AuditResult } from '@/lib/contract/audit';
import type { Hold } from '@/lib/rules/dispatch/waiting-cards';
import { redact } from '@/lib/util/redact';
import type { StoredBoard } from './boards';
import type { Store } from './store';

const COLUMNS = `id, action, card_id AS cardId, title, at, actor, name, note, result, detail, event_id AS eventId, cause, fault, profile,
  prior_reason AS priorReason, prior_error AS priorError, prior_run_id AS priorRunId`;

const NOTHING_MORE = {
  title: null,
  name: null,
  note: null,
  detail: null,
  eventId: null,
  cause: null,
  fault: null,
  profile: null,
  priorReason: null,
  priorError: null,
  priorRunId: null,
};

export type NewAuditRecord = Pick<AuditRecord, 'action' | 'cardId' | 'at' | 'actor' | 'result'> & Partial<AuditRecord>;

/** Only inside a write. `plan` is what is needed to finish the action after a crash. */
export function addAudit(store: Store, board: number, record: NewAuditRecord, plan: object | null = null): number {
  const { lastInsertRowid } = store.run(
    `INSERT INTO audit (board_id, action, card_id, title, at, actor, name, note, result, detail, event_id, cause, fault, profile,
       prior_reason, prior_error, prior_run_id, plan)
     VALUES (@board, @action, @cardId, @title, @at, @actor, @name, @note, @result, @detail, @eventId, @cause, @fault, @profile,
       @priorReason, @priorError, @priorRunId, @plan)`,
    { board, ...NOTHING_MORE, ...record, plan: plan && JSON.stringify(plan) },
  );
  return Number(lastInsertRowid);
}

/** Only inside a write. */
export function resolveAudit(
  store: Store,
  id: number,
  result: AuditResult,
  detail: string | null = null,
  eventId: number | null = null,
): void {
  store.run(
    `UPDATE audit SET result = ?, detail = coalesce(?, detail), event_id = coalesce(?, event_id) WHERE id = ? AND result = 'pending'`,
    result,
    detail,
    eventId,
    id,
  );
}

/** The plans of actions that have not ended, other than unblocks. */
export function pendingPlans(store: Store, board: number): { id: number; plan: string }[] {
  return store.all(`SELECT id, plan FROM audit WHERE board_id = ? AND result = 'pending' AND plan IS NOT NULL`, board);
}

/** A card's holds that took effect, newest first. */
export function holdsOf(store: Store, board: number, cardId: string): (Hold & { eventId: number })[] {
  return store.all(
    `SELECT coalesce(name, actor) AS by, at, plan ->> 'guardrail' AS guardrail, event_id AS eventId FROM audit
     WHERE board_id = ? AND card_id = ? AND action NOT IN ('unblock', 'release') AND event_id IS NOT NULL ORDER BY id DESC LIMIT 20`,
    board,
    cardId,
  );
}

export function pendingUnblocks(
  store: Store,
  board: number,
): { id: number; cardId: string; at: number; eventId: number }[] {
  return store.all(
    `SELECT ${COLUMNS} FROM audit WHERE board_id = ? AND result = 'pending' AND action = 'unblock'`,
    board,
  );
}

/** Newest first, with the unblocks that Lapsewatch did not make. */
export function listAudit(
  store: Store,
  board: StoredBoard,
  { cardId = null, since = 0, q = '', limit }: { cardId?: string | null; q?: string; since?: number; limit: number },
): AuditEntry[] {
  const rows = store.all<Omit<AuditEntry, 'board'>>(
    // Notes are searched as they are shown, or a search could spell out a masked key.
    `SELECT * FROM (SELECT ${COLUMNS} FROM audit WHERE board_id = @board AND at >= @since AND (@cardId IS NULL OR card_id = @cardId)
     UNION ALL
     SELECT NULL, 'unblock', card_id, title, at, NULL, NULL, NULL, 'elsewhere', NULL, event_id, NULL, NULL, NULL, NULL, NULL, NULL
     FROM card_events e WHERE board_id = @board AND kind = 'unblock' AND at >= @since
       AND (@cardId IS NULL OR card_id = @cardId)
       AND NOT EXISTS (SELECT 1 FROM audit a WHERE a.board_id = @board AND a.card_id = e.card_id AND ((a.at = e.at AND a.event_id = e.event_id AND a.result <> 'not_applied')
           OR (a.action IN ('retry', 'release', 'reassign') AND a.result = 'done' AND e.at BETWEEN a.at AND a.at + 300))))
     WHERE NOT EXISTS (SELECT 1 FROM json_each(@words) WHERE NOT instr(
       searchable(concat_ws(' ', cardId, title, actor, name, action, result, note)), value))
     ORDER BY at DESC, id DESC LIMIT @limit`,
    { board: board.id, cardId, since, limit, words: JSON.stringify(q.toLowerCase().split(/\s+/).filter(Boolean)) },
  );
  return rows.map((row) => ({
    ...row,
    board: board.slug,
    note: row.note && redact(row.note),
    name: row.name && redact(row.name),
  }));
}
