import { reconcileCommand } from '@/lib/hermes/pure/commands';

export interface FileChange {
  cardId: string;
  title: string;
  profile: string | null;
  startedAt: number;
  endedAt: number;
  files: string[];
}

export interface Overlap {
  board: string;
  cards: { id: string; title: string; profile: string | null }[];
  files: string[];
  /** How many more files they share. */
  moreFiles: number;
  /** Null when the home has no third profile to give the card to. */
  command: string | null;
}

export const LISTED_OVERLAPS = 8;
const FILES_SHOWN = 10;

/** Pairs of finished cards that changed the same files at the same time, with nothing downstream to merge them. */
export function* findOverlaps(
  board: string,
  changes: FileChange[],
  known: { profiles: string[]; isSettled: (first: string, second: string) => boolean },
): Generator<Overlap> {
  const newestFirst = changes.toSorted((a, b) => b.endedAt - a.endedAt);
  for (const [index, later] of newestFirst.entries()) {
    const laterFiles = new Set(later.files);
    for (let next = index + 1; next < newestFirst.length; next += 1) {
      const earlier = newestFirst[next];
      if (!earlier || earlier.endedAt <= later.startedAt) break;
      const shared = earlier.files.filter((file) => laterFiles.has(file));
      const files = shared.slice(0, FILES_SHOWN);
      if (files.length === 0 || earlier.cardId === later.cardId || known.isSettled(earlier.cardId, later.cardId))
        continue;
      const others = known.profiles.filter((profile) => profile !== earlier.profile && profile !== later.profile);
      const third = others.find((profile) => /review|integrat|merge/.test(profile)) ?? others[0];
      yield {
        board,
        cards: [earlier, later].map(({ cardId, title, profile }) => ({ id: cardId, title, profile })),
        files,
        moreFiles: shared.length - files.length,
        command: third ? reconcileCommand(board, [earlier.cardId, later.cardId], third, files) : null,
      };
    }
  }
}
