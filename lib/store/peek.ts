import Database from '#sqlite';
import { statSync } from 'node:fs';
import { storeFile, type Store } from './store';

export type Readable = Pick<Store, 'all'>;

/** Reads what a server has recorded, without making or upgrading its store. Null if that has no such table. */
export function peek<Result>(dataDir: string, table: string, read: (store: Readable) => Result): Result | null {
  const file = storeFile(dataDir);
  if (!statSync(file, { throwIfNoEntry: false })) return null;
  const db = new Database(file, { readonly: true });
  const all = <Row>(sql: string, ...values: unknown[]): Row[] => db.prepare(sql).all(...values) as Row[];
  try {
    return all('SELECT 1 FROM sqlite_master WHERE name = ?', table).length === 0 ? null : read({ all });
  } finally {
    db.close();
  }
}
