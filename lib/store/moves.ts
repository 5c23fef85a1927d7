// Makes history follow a board that has been renamed, or a home that has moved.
import type { RunKey } from '@/lib/hermes/board/history';
import { groupBy } from '@/lib/util/collections';
import type { BoardRef, StoredBoard } from './boards';
import { Store } from './store';

const TABLES = [
  'runs',
  'card_events',
  'wave_cards',
  'lineage',
  'audit',
  'intents',
  'parked_cards',
  'acknowledgements',
  'session_counts',
  'counters',
  'self_checks',
];

export type Holder = StoredBoard & BoardRef & { runs: RunKey[] };

/** The stored boards that hold any of these runs, each with the ones that it holds. */
export function holdersOf(store: Store, runs: RunKey[]): Holder[] {
  const rows = store.all<StoredBoard & BoardRef & { index: number }>(
    `SELECT b.id, b.file, b.slug, b.home, k.key AS "index" FROM json_each(?) k
     CROSS JOIN runs r ON r.card_id = k.value ->> 'cardId' AND r.run_id = k.value ->> 'id' AND r.started_at = k.value ->> 'startedAt'
     CROSS JOIN boards b ON b.id = r.board_id`,
    JSON.stringify(runs),
  );
  return [...groupBy(rows, ({ id }) => id).values()].map((own) => ({
    ...own[0],
    runs: own.flatMap(({ index }) => runs[index] ?? []),
  }));
}

/** Only inside a write. Another board has taken this one's place; its history stays in the home's totals. */
export function displaceBoard(store: Store, file: string): void {
  store.run(
    `UPDATE boards SET file = file || '#' || id WHERE file = ? AND EXISTS (SELECT 1 FROM runs WHERE board_id = boards.id)`,
    file,
  );
}

/** Only inside a write. Where both hold a run, the one that measured more is kept. */
export function mergeBoards(store: Store, from: number, into: number): void {
  store.run(
    `DELETE FROM runs AS r WHERE board_id = @into AND EXISTS (SELECT 1 FROM runs o WHERE o.board_id = @from
       AND o.card_id = r.card_id AND o.run_id = r.run_id AND o.started_at = r.started_at
       AND coalesce(o.tokens, -1) >= coalesce(r.tokens, -1))`,
    { from, into },
  );
  for (const table of TABLES) {
    store.run(`UPDATE OR IGNORE ${table} SET board_id = ? WHERE board_id = ?`, into, from);
    store.run(`DELETE FROM ${table} WHERE board_id = ?`, from);
  }
  for (const table of ['day_sums', 'block_sums', 'day_cuts'])
    store.run(`DELETE FROM ${table} WHERE board_id IN (?, ?)`, from, into);
  store.run('DELETE FROM boards WHERE id = ?', from);
  store.run(`UPDATE boards SET run_cursor = 0, run_mark = '', event_cursor = 0, event_mark = '' WHERE id = ?`, into);
}

/** Only inside a write. Archived boards and alerts move too, though no file of theirs is there to be recognised. */
export function moveHome(store: Store, from: string, to: string): void {
  const moved = (column: string): string => `${column} = @to || substr(${column}, length(@from) + 1)`;
  store.run(
    `UPDATE runs SET ${moved('state_file')} WHERE instr(state_file, @from) = 1
     AND board_id IN (SELECT id FROM boards WHERE home = @from)`,
    { from, to },
  );
  store.run(`UPDATE boards SET home = @to, file = file || '#' || id WHERE home = @from`, { from, to });
  for (const table of ['alert_incidents', 'alert_marks', 'alert_outbox', 'allowances']) {
    store.run(`UPDATE OR IGNORE ${table} SET home = @to WHERE home = @from`, { from, to });
  }
}
