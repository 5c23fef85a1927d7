import type { StoredAcknowledgement } from '@/lib/rules/verdict/conditions';
import type { Ledger } from './ledger';
import { Store } from './store';

export function listAcknowledgements({ store, board }: Ledger, now: number): StoredAcknowledgement[] {
  const rows = store.all<Omit<StoredAcknowledgement, 'members'> & { members: string }>(
    'SELECT key, by, until, members FROM acknowledgements WHERE board_id = ? AND until > ?',
    board.id,
    now,
  );
  return rows.map((row) => ({ ...row, members: JSON.parse(row.members) as string[] }));
}

/** Only inside a write. An acknowledgement that has already expired withdraws the one before it. */
export function saveAcknowledgement(
  store: Store,
  board: number,
  { key, by, until, members }: StoredAcknowledgement,
  now: number,
): void {
  store.run('REPLACE INTO acknowledgements VALUES (?, ?, ?, ?, ?)', board, key, by, until, JSON.stringify(members));
  store.run('DELETE FROM acknowledgements WHERE board_id = ? AND until <= ?', board, now);
}
