import type { Store } from './store';

/** Where a board lies now. For a file that is none of a home's boards, such as a backup, `home` is the file itself. */
export interface BoardRef {
  file: string;
  slug: string;
  home: string;
}

export interface StoredBoard {
  id: number;
  slug: string;
  file: string;
}

/** Matches no row: stands for a board that could not be saved yet. */
const UNSAVED = -1;

export function boardId(store: Store, board: BoardRef): number {
  return store.recall<{ id: number }>('SELECT id FROM boards WHERE file = ?', board.file)[0]?.id ?? UNSAVED;
}

/** Only inside a write. */
export function saveBoard(store: Store, board: BoardRef): number {
  store.run(
    `INSERT INTO boards (file, home, slug) VALUES (@file, @home, @slug)
     ON CONFLICT (file) DO UPDATE SET home = @home, slug = @slug WHERE home <> @home OR slug <> @slug`,
    board,
  );
  const id = boardId(store, board);
  store.noteWriteTo(id);
  return id;
}

/** Archived and deleted boards too: what they spent was still spent. */
export function boardsOfHome(store: Store, home: string): (StoredBoard & BoardRef)[] {
  return store.all('SELECT id, file, slug, home FROM boards WHERE home = ?', home);
}
