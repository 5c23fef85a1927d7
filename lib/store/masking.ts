// Brings text that was stored under other masking rules up to today's.
import type Database from '#sqlite';
import { MASK, MASKING_RULES, redact } from '@/lib/util/redact';
import { readMark, saveMark } from './marks';
import type { Statements } from './statements';

const TITLED = ['runs', 'card_events', 'audit'];
/** A title that lost something to a mask or a cut, which only the board can give back. */
const IS_PARTIAL = `(instr(title, '${MASK}') OR title LIKE '%…')`;

/** Keys and links hold no space, and must stay as they are. */
const maskSentences = (json: unknown): string =>
  JSON.stringify(JSON.parse(String(json)), (name, value: unknown) =>
    typeof value === 'string' && (name === 'title' || (name !== 'key' && value.includes(' '))) ? redact(value) : value,
  );

/** Only inside an upgrade, which gives SQL its `redact`. */
export function maskAgain(db: Database.Database): void {
  db.function('mask_sentences', maskSentences);
  const columns = [
    ...TITLED.map((table) => [table, 'title']),
    ...['result', 'open_risk'].map((column) => ['runs', column]),
    ...['detail', 'prior_reason', 'prior_error'].map((column) => ['audit', column]),
  ];
  for (const [table, column] of columns)
    db.exec(`UPDATE ${table} SET ${column} = redact(${column}) WHERE ${column} <> redact(${column})`);
  db.exec(`
    UPDATE runs SET changed_files = (SELECT json_group_array(redact(value)) FROM json_each(changed_files))
      WHERE changed_files <> redact(changed_files) AND json_valid(changed_files);
    UPDATE alert_incidents SET incident = mask_sentences(incident) WHERE json_valid(incident);
    UPDATE alert_outbox SET message = mask_sentences(message) WHERE json_valid(message)`);
}

const markOf = (board: number): string => `titles_of_board_${board}`;

/** The cards whose titles should be read again, or null if that has been done under today's rules. */
export function cardsToRetitle(store: Statements, board: number): string[] | null {
  if (readMark(store, markOf(board)) === MASKING_RULES) return null;
  const selects = TITLED.map((table) => `SELECT card_id AS id FROM ${table} WHERE board_id = @board AND ${IS_PARTIAL}`);
  return store.all<{ id: string }>(selects.join(' UNION '), { board }).map(({ id }) => id);
}

/** Only inside a write. `titles` are by card id. */
export function retitle(store: Statements, board: number, titles: Record<string, string>): void {
  for (const table of TITLED) {
    store.run(
      `UPDATE ${table} SET title = (SELECT value FROM json_each(@titles) WHERE key = card_id)
       WHERE board_id = @board AND card_id IN (SELECT key FROM json_each(@titles)) AND ${IS_PARTIAL}`,
      { board, titles: JSON.stringify(titles) },
    );
  }
}

/** Only inside a write. */
export function markRetitled(store: Statements, board: number): void {
  saveMark(store, markOf(board), MASKING_RULES);
}
