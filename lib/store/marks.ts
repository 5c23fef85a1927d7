// Small facts that belong to no table, each a number under a name.
import type { Statements } from './statements';

export function readMark(store: Statements, name: string): number | undefined {
  return store.get<{ value: number }>('SELECT value FROM marks WHERE name = ?', name)?.value;
}

/** Only inside a write. */
export function saveMark(store: Statements, name: string, value: number): void {
  store.run('REPLACE INTO marks VALUES (?, ?)', name, value);
}
