import { text, time } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { MASK } from '@/lib/util/redact';
import { hasEvery, wordsOf } from '@/lib/util/search';
import { statusOf, titleColumn, titleOf } from './card-rows';

const PAGE_SIZE = 50;
const IS_NOT_ASCII = 'length(t.title) <> length(CAST(t.title AS BLOB))';

export interface CardFilter {
  q?: string;
  status?: string;
  profile?: string;
  tenant?: string;
  ids?: string[];
  cursor?: number;
}

export interface CardSummary {
  id: string;
  title: string;
  status: string;
  profile: string | null;
  tenant: string | null;
  createdAt: number | null;
}

const SUMMARY_COLUMNS = `t.id, ${titleColumn('t')} AS title, t.status, substr(t.assignee, 1, 100) AS assignee,
  substr(t.tenant, 1, 100) AS tenant, t.created_at`;

export function readCardSummaries(
  board: Connection,
  rest: string,
  ...values: unknown[]
): (CardSummary & { position: number })[] {
  return board.all(`SELECT t.rowid AS position, ${SUMMARY_COLUMNS} FROM {tasks} t ${rest}`, ...values).map((row) => ({
    position: Number(row.position),
    id: text(row.id) ?? '',
    title: titleOf(row.title),
    status: statusOf(row.status),
    profile: text(row.assignee),
    tenant: text(row.tenant),
    createdAt: time(row.created_at),
  }));
}

/** Newest first. Every word of `q` must appear in the id or in the title as it is shown. */
export function searchCards(
  board: Connection,
  filter: CardFilter,
): { cards: CardSummary[]; nextCursor: string | null } {
  const words = wordsOf(filter.q).slice(0, 8);
  // Matching the stored title alone would let a viewer spell out a masked key. It only spares most cards the masking.
  const isFound = (id: unknown, title: unknown): boolean =>
    hasEvery(words, `${text(id)} ${text(title)}`) &&
    hasEvery(words, `${text(id)} ${titleOf(title).replaceAll(MASK, ' ')}`);
  board.db.function('is_found', (id: unknown, title: unknown) => Number(isFound(id, title)));
  const tests: [sql: string, value: unknown][] = [
    ['t.rowid < ?', filter.cursor],
    ['t.status = ?', filter.status],
    ['t.assignee = ?', filter.profile?.toLowerCase()],
    ['t.tenant = ?', filter.tenant],
    ['t.id IN (SELECT value FROM json_each(?))', filter.ids && JSON.stringify(filter.ids)],
    // SQLite folds only ASCII, but that rules most cards out far more quickly.
    ...words.map((word): [string, string] => [`(instr(upper(t.id || ' ' || t.title), ?) OR ${IS_NOT_ASCII})`, word]),
    [`is_found(t.id, ${titleColumn('t')}) = ?`, words.length > 0 ? 1 : undefined],
  ];
  const used = tests.filter(([, value]) => value !== undefined);
  const rows = readCardSummaries(
    board,
    `WHERE ${['1', ...used.map(([sql]) => sql)].join(' AND ')} ORDER BY t.rowid DESC LIMIT ${PAGE_SIZE + 1}`,
    ...used.map(([, value]) => value),
  );
  const cards = rows.slice(0, PAGE_SIZE);
  return { cards, nextCursor: rows.length > PAGE_SIZE ? String(cards.at(-1)?.position) : null };
}

export function holdsStatus(board: Connection, status: string): boolean {
  return board.get('SELECT 1 FROM {tasks} WHERE status = ? LIMIT 1', status) !== undefined;
}

/** The titles of those cards that the board still has. */
export function readTitles(board: Connection, ids: string[]): Record<string, string> {
  const cards = readCardSummaries(board, 'WHERE t.id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  return Object.fromEntries(cards.map(({ id, title }) => [id, title]));
}

/** The values to offer in a filter, found by hopping along an index instead of reading every card. */
export function distinctValues(board: Connection, column: 'assignee' | 'tenant'): string[] {
  const rows = board.all(
    `WITH RECURSIVE hop(value) AS (
       SELECT min(${column}) FROM {tasks} WHERE ${column} > ''
       UNION ALL SELECT (SELECT min(${column}) FROM {tasks} WHERE ${column} > value) FROM hop WHERE value IS NOT NULL)
     SELECT substr(value, 1, 100) AS value FROM hop WHERE typeof(value) = 'text'`,
  );
  return rows.map((row) => String(row.value));
}

/** Whether the two cards are already joined: by a common child, or as parent and child. */
export function areJoined(board: Connection, first: string, second: string): boolean {
  const sql = `SELECT 1 FROM {task_links} a WHERE a.parent_id IN (@first, @second) AND (a.child_id IN (@first, @second)
    OR EXISTS (SELECT 1 FROM {task_links} b WHERE b.child_id = a.child_id AND b.parent_id IN (@first, @second)
      AND b.parent_id <> a.parent_id))`;
  return board.get(sql, { first, second }) !== undefined;
}
