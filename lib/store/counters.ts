import type { Store } from './store';

export function readCounters(store: Store, board: number): { name: string; value: number }[] {
  return store.all('SELECT name, value FROM counters WHERE board_id = ?', board);
}

export function saveCounters(store: Store, board: number, values: ReadonlyMap<string, number>): void {
  store.write(() =>
    values.forEach((value, name) => store.run('REPLACE INTO counters VALUES (?, ?, ?)', board, name, value)),
  );
}
