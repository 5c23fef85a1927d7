import { isApiError } from '@/lib/contract/errors';
import { areJoined } from '@/lib/hermes/board/card-search';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import type { Window } from '@/lib/rules/spend/calendar';
import { findOverlaps, LISTED_OVERLAPS, type Overlap } from '@/lib/rules/waves/overlaps';

export { LISTED_OVERLAPS };

/** With `cardId`, only that card's. A board that cannot be read has none to show. */
export async function overlapsIn(
  monitor: Boards,
  board: BoardHandle,
  window: Window,
  cardId?: string,
): Promise<Overlap[]> {
  const changes = board.ledger.fileChangesIn(window);
  // Only a pair that shares a file is worth opening the board for.
  const [pair] = findOverlaps(board.slug, changes, { profiles: [], isSettled: () => false });
  if (!pair || !board.freshness.canSync) return [];
  return board
    .read((connection) => {
      const isSettled = (first: string, second: string): boolean =>
        (cardId !== undefined && first !== cardId && second !== cardId) || areJoined(connection, first, second);
      const found: Overlap[] = [];
      for (const overlap of findOverlaps(board.slug, changes, { profiles: monitor.config.profiles ?? [], isSettled })) {
        if (found.push(overlap) === LISTED_OVERLAPS) break;
      }
      return found;
    })
    .catch((error: unknown) => {
      if (isApiError(error)) return [];
      throw error;
    });
}
