import type { StoredAcknowledgement } from '@/lib/rules/conditions';
import type { Ledger } from './ledger';

export function listAcknowledgements({ store, board }: Ledger, now: number): StoredAcknowledgement[] {
  const rows = store.all<Omit<StoredAcknowledgement, 'members'> & { members: string }>(
    'SELECT key, by, until, members FROM acknowledgements WHERE board_id = ? AND until > ?',
    board.id,
    now,
  );
  return rows.map((row) => ({ ...row, members: JSON.parse(row.members) as string[] }));
}

/** An acknowledgement that has already expired withdraws the one before it. */
export function saveAcknowledgement(
  ledger: Ledger,
  { key, by, until, members }: StoredAcknowledgement,
  now: number,
): void {
  ledger.write((board) => {
    ledger.store.run(
      'REPLACE INTO acknowledgements VALUES (?, ?, ?, ?, ?)',
      board,
      key,
      by,
      until,
      JSON.stringify(members),
    );
    ledger.store.run('DELETE FROM acknowledgements WHERE board_id = ? AND until <= ?', board, now);
  });
}
