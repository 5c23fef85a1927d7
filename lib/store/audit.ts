import { GUARDRAIL_ACTOR, type AuditEntry, type AuditRecord } from '@/lib/contract/audit';
import type { Hold } from '@/lib/rules/dispatch/waiting-cards';
import type { Window } from '@/lib/rules/spend/calendar';
import { redact } from '@/lib/util/redact';
import type { StoredBoard } from './boards';
import { saveMark } from './marks';
import type { Store } from './store';

const COLUMNS = `id, action, card_id AS cardId, title, at, actor, name, note, result, detail, event_id AS eventId, cause, fault, profile,
  prior_reason AS priorReason, prior_error AS priorError, prior_run_id AS priorRunId, guardrail`;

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
  guardrail: null,
};

export type NewAuditRecord = Pick<AuditRecord, 'action' | 'cardId' | 'at' | 'actor' | 'result'> & Partial<AuditRecord>;

/** Only inside a write. */
export function addAudit(store: Store, board: number, record: NewAuditRecord): number {
  const { lastInsertRowid } = store.run(
    `INSERT INTO audit (board_id, action, card_id, title, at, actor, name, note, result, detail, event_id, cause, fault, profile,
       prior_reason, prior_error, prior_run_id, guardrail)
     VALUES (@board, @action, @cardId, @title, @at, @actor, @name, @note, @result, @detail, @eventId, @cause, @fault, @profile,
       @priorReason, @priorError, @priorRunId, @guardrail)`,
    { board, ...NOTHING_MORE, ...record },
  );
  return Number(lastInsertRowid);
}

export type AuditChange = Partial<Pick<AuditRecord, 'result' | 'detail' | 'eventId' | 'priorError'>> & {
  freedEventId?: number;
};

/** Only inside a write. An entry that has ended is never changed. */
export function amendAudit(store: Store, id: number, change: AuditChange): void {
  store.run(
    `UPDATE audit SET result = coalesce(@result, result), detail = coalesce(@detail, detail), event_id = coalesce(@eventId, event_id),
       prior_error = nullif(coalesce(@priorError, prior_error), ''), freed_event_id = coalesce(@freedEventId, freed_event_id)
     WHERE id = @id AND result = 'pending'`,
    { id, result: null, detail: null, eventId: null, priorError: null, freedEventId: null, ...change },
  );
}

/** A card's holds that took effect, newest first. */
export function holdsOf(store: Store, board: number, cardId: string): (Hold & { eventId: number })[] {
  return store.all(
    `SELECT coalesce(name, actor) AS by, at, guardrail, event_id AS eventId FROM audit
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
  { cardId = null, since = 0, limit = -1 }: { cardId?: string | null; since?: number; limit?: number },
): AuditEntry[] {
  const rows = store.all<Omit<AuditEntry, 'board'>>(
    `SELECT ${COLUMNS} FROM audit WHERE board_id = @board AND at >= @since AND (@cardId IS NULL OR card_id = @cardId)
     UNION ALL
     SELECT NULL, 'unblock', card_id, title, at, NULL, NULL, NULL, 'elsewhere', NULL, event_id, NULL, NULL, NULL, NULL, NULL, NULL, NULL
     FROM card_events e WHERE board_id = @board AND kind = 'unblock' AND at >= @since
       AND (@cardId IS NULL OR card_id = @cardId)
       AND NOT EXISTS (SELECT 1 FROM audit a WHERE a.board_id = @board AND a.card_id = e.card_id AND (a.freed_event_id = e.event_id
         OR (a.action = 'unblock' AND a.at = e.at AND a.event_id = e.event_id AND a.result <> 'not_applied')))
       AND NOT EXISTS (SELECT 1 FROM parked_cards p WHERE p.board_id = @board AND p.card_id = e.card_id AND p.freed_event_id = e.event_id)
     ORDER BY at DESC, id DESC LIMIT @limit`,
    { board: board.id, cardId, since, limit },
  );
  return rows.map((row) => toEntry(board, row));
}

function toEntry(board: StoredBoard, row: Omit<AuditEntry, 'board'>): AuditEntry {
  return { ...row, board: board.slug, note: row.note && redact(row.note), name: row.name && redact(row.name) };
}

const SHARED_MARK = 'on_every_board ';

/** Only inside a write. An entry is filed under one board, even if it is about them all. */
export const markShared = (store: Store, id: number): void => saveMark(store, `${SHARED_MARK}${id}`, 1);

/** What guardrails did, and every pause and resume, newest first. `onlyShared` leaves those that reach every board. */
export function listInterventions(
  store: Store,
  board: StoredBoard,
  { since, until }: Window,
  { limit, onlyShared }: { limit: number; onlyShared: boolean },
): { entries: AuditEntry[]; total: number } {
  const from = `FROM audit WHERE board_id = @board AND at >= @since AND at < @until AND result <> 'refused'
    AND (actor = @actor OR action IN ('pause', 'resume'))
    ${onlyShared ? `AND EXISTS (SELECT 1 FROM marks WHERE marks.name = '${SHARED_MARK}' || audit.id)` : ''}`;
  const values = { board: board.id, since, until, actor: GUARDRAIL_ACTOR };
  const newest = `SELECT ${COLUMNS} ${from} ORDER BY at DESC, id DESC LIMIT @limit`;
  return {
    entries: store.all<Omit<AuditEntry, 'board'>>(newest, { ...values, limit }).map((row) => toEntry(board, row)),
    total: store.get<{ total: number }>(`SELECT count(*) AS total ${from}`, values)?.total ?? 0,
  };
}
