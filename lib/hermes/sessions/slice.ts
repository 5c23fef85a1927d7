import { integer, text, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { groupBy } from '@/lib/util/collections';

/** Up to this many new rows in the whole file are listed once for all its sessions. */
const SHARED_ROWS = 5000;
/** Each of these takes about as long as reading one small row. */
const AS_ONE_ROW = { characters: 3000, ids: 50 };
/** Far more than a model can write in one reply. A cell that is cut no longer parses, and counts as having no calls. */
export const CALLS_CELL = 'substr(tool_calls, 1, 16000000)';
export const RESULT_CELL = 'substr(content, 1, 1000000)';

const SELECT_MESSAGE = `SELECT id, role, timestamp, tool_call_id, display_kind, ${CALLS_CELL} AS calls,
  CASE role WHEN 'tool' THEN ${RESULT_CELL} ELSE substr(content, 1, 40) END AS content FROM {messages} WHERE id = ?`;

/** One short visit to a `state.db`, shared by all the readers of its sessions. `left` is how many rows they may still read. */
export class Slice {
  readonly newestId: number;
  private readonly listed = new Map<number, Map<unknown, Row[]>>();

  constructor(
    readonly state: Connection,
    public left: number,
  ) {
    this.newestId = integer(state.value('SELECT max(id) FROM {messages}')) ?? 0;
  }

  /** The ids of a session's newest rows, from after `afterId` up to `newestId`, newest first. */
  idsOf(sessionId: string, afterId: number, limit: number): number[] {
    const { state, newestId } = this;
    // Hermes 0.19 has no index on a session's ids, so asking for one session's walks all that it has.
    if (afterId > 0 && newestId - afterId <= SHARED_ROWS) {
      const sql = 'SELECT id, session_id FROM {messages} WHERE id > ? AND id <= ? ORDER BY id DESC';
      const rows =
        this.listed.get(afterId) ?? groupBy(this.charged(state.all(sql, afterId, newestId)), (row) => row.session_id);
      this.listed.set(afterId, rows);
      return (rows.get(sessionId) ?? []).slice(0, limit).map(({ id }) => Number(id));
    }
    const sql = 'SELECT id FROM {messages} WHERE session_id = ? AND +id > ? AND +id <= ? ORDER BY +id DESC LIMIT ?';
    const rows = state.all(sql, sessionId, afterId, newestId, Number.isFinite(limit) ? limit : -1);
    return this.charged(rows).map(({ id }) => Number(id));
  }

  message(id: number): Row | undefined {
    const row = this.state.get(SELECT_MESSAGE, id);
    this.left -= 1 + ((text(row?.calls)?.length ?? 0) + (text(row?.content)?.length ?? 0)) / AS_ONE_ROW.characters;
    return row;
  }

  private charged(rows: Row[]): Row[] {
    this.left -= rows.length / AS_ONE_ROW.ids;
    return rows;
  }
}
