import { withBoard } from '@/lib/hermes/board/file';
import { findRuns, type RunKey } from '@/lib/hermes/board/history';
import { looksLikeHome } from '@/lib/hermes/host/home';
import { toReadError } from '@/lib/hermes/read-error';
import { log } from '@/lib/log/log';
import { saveBoard, type BoardRef } from '@/lib/store/boards';
import { Ledger } from '@/lib/store/ledger';
import { displaceBoard, holdersOf, mergeBoards, moveHome, type Holder } from '@/lib/store/moves';
import { existsSync } from 'node:fs';

/** A copy leaves the runs where they were, and a move does not. */
function hasLostItsRuns({ file, home, runs }: Holder, ref: BoardRef): boolean {
  if (home !== ref.home)
    return ref.home === ref.file ? home === file && !existsSync(file) : !looksLikeHome(home) && !existsSync(file);
  try {
    return withBoard(file, (board) => findRuns(board, runs).size === 0);
  } catch (error) {
    return toReadError(error).code === 'missing';
  }
}

/** Gives a board the history that was stored while it lay somewhere else. Returns whether there was any. */
export function followMoves(ledger: Ledger, runs: RunKey[]): boolean {
  const { store, ref } = ledger;
  const holders = holdersOf(store, runs);
  const earlier = holders.filter((holder) => holder.file !== ref.file && hasLostItsRuns(holder, ref));
  if (earlier.length === 0) return false;

  ledger.write(() => {
    if (!holders.some(({ file }) => file === ref.file)) displaceBoard(store, ref.file);
    for (const { id, home } of earlier) {
      if (home !== ref.home) moveHome(store, home, ref.home);
      mergeBoards(store, id, saveBoard(store, ref));
    }
  });
  log.info({ board: ref.slug, from: earlier.map(({ file }) => file) }, 'History followed a board that has moved');
  return true;
}
