import type { Lineage } from '@/lib/hermes/board/lineage';
import type { WaveKind } from '@/lib/rules/waves/membership';
import { Store } from './store';

export interface WaveRow {
  cardId: string;
  /** Null for a card that is in no wave any more. */
  root: string | null;
  kind: WaveKind;
  /** On a root's row, how many other cards its wave has. */
  cards: number;
}

export function storedLineage(store: Store, board: number): Lineage[] {
  return store.all('SELECT card_id AS cardId, owner_id AS ownerId, evidence FROM lineage WHERE board_id = ?', board);
}

/** Cards that were made in the session of one of this board's runs. */
export function lineageBySession(store: Store, board: number, made: [cardId: string, sessionId: string][]): Lineage[] {
  const sql = `SELECT k.value ->> 0 AS cardId, r.card_id AS ownerId, 'session' AS evidence
    FROM json_each(?) k CROSS JOIN runs r INDEXED BY runs_by_session ON r.session_id = k.value ->> 1 WHERE r.board_id = ?`;
  return store.all(sql, JSON.stringify(made), board);
}

export function storedWaveRows(store: Store, board: number): WaveRow[] {
  return store.all('SELECT card_id AS cardId, wave_id AS root, kind, cards FROM wave_cards WHERE board_id = ?', board);
}

/** Only inside a write. */
export function saveWaveRow(store: Store, board: number, row: WaveRow): void {
  const values = { board, ...row };
  store.run(
    row.root === null
      ? 'DELETE FROM wave_cards WHERE board_id = @board AND card_id = @cardId'
      : 'REPLACE INTO wave_cards VALUES (@board, @cardId, @root, @kind, @cards)',
    values,
  );
  store.run(
    'UPDATE runs SET wave_id = @root WHERE board_id = @board AND card_id = @cardId AND wave_id IS NOT @root',
    values,
  );
  // Unmeasured runs share their wave's estimate, so a wave that grows changes the days that they ended on.
  if (row.cardId === row.root)
    store.run(
      `DELETE FROM day_sums WHERE board_id = @board AND day IN (
      SELECT ended_at / 86400 FROM runs WHERE board_id = @board AND wave_id = @root AND parts IS NULL)`,
      values,
    );
}
