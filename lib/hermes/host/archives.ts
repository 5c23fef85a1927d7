import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder, listBoards, type Home } from './home';

export interface Archive {
  slug: string;
  file: string;
  /** When the board was last written to. */
  changedAt: number;
}

function boardsIn(folder: string, slugOf: (name: string) => string | undefined): Archive[] {
  return (isFolder(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const [slug, file] = [slugOf(name.toLowerCase()), join(folder, name, 'kanban.db')];
    const stats = slug && isFolder(join(folder, name)) && statSync(file, { throwIfNoEntry: false });
    return stats ? [{ slug, file, changedAt: Math.floor(stats.mtimeMs / 1000) }] : [];
  });
}

/** Boards that Hermes has moved aside, under their slug and the time, and those that are only marked as archived. */
export function listArchives(home: Home): Archive[] {
  if (home.pinnedFile) return [];
  const folder = join(home.kanbanRoot, 'kanban', 'boards');
  const live = new Set(listBoards(home).map(({ slug }) => slug));
  return [
    ...boardsIn(join(folder, '_archived'), (name) => /^([\w-]+)-\d{9,}(-\d{1,3})?$/.exec(name)?.[1]),
    ...boardsIn(folder, (name) => (live.has(name) ? undefined : /^[a-z0-9][\w-]*$/.exec(name)?.[0])),
  ];
}
