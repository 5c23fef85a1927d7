import type { Store } from './store';

/** No period, run or wave that a limit names lasts this long. */
const ALLOWANCE_SECONDS = 90 * 86400;

export interface ParkedCard {
  cardId: string;
  eventId: number;
  runId: number | null;
}

export function parkedCards(store: Store, board: number): ParkedCard[] {
  const sql = `SELECT card_id AS cardId, event_id AS eventId, run_id AS runId FROM parked_cards INDEXED BY parked_now
    WHERE board_id = ? AND NOT is_over`;
  return store.all(sql, board);
}

/** Only inside a write. */
export function saveParked(store: Store, board: number, card: ParkedCard): void {
  store.run('REPLACE INTO parked_cards VALUES (@board, @cardId, @eventId, @runId, NULL, 0)', { board, ...card });
}

/** Only inside a write. It keeps our unblock out of the audit's list of those made elsewhere. */
export function saveFreeing(store: Store, board: number, cardId: string, eventId: number): void {
  store.run(
    'UPDATE parked_cards SET freed_event_id = ? WHERE board_id = ? AND card_id = ? AND NOT is_over',
    eventId,
    board,
    cardId,
  );
}

/** Only inside a write. */
export function closeParked(store: Store, board: number, { cardId, eventId }: Omit<ParkedCard, 'runId'>): void {
  store.run(
    'UPDATE parked_cards SET is_over = 1 WHERE board_id = ? AND card_id = ? AND event_id = ?',
    board,
    cardId,
    eventId,
  );
}

export function allowancesOf(store: Store, home: string): Map<string, number> {
  const rows = store.recall<{ key: string; value: number }>('SELECT key, value FROM allowances WHERE home = ?', home);
  return new Map(rows.map(({ key, value }) => [key, value]));
}

/** Only inside a write. */
export function saveAllowance(store: Store, board: number, key: string, value: number, at: number): void {
  store.run('DELETE FROM allowances WHERE at < ?', at - ALLOWANCE_SECONDS);
  store.run('REPLACE INTO allowances SELECT home, ?, ?, ? FROM boards WHERE id = ?', key, value, at, board);
}
