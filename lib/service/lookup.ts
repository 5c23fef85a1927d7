import { ApiError, invalid, noSuchCard } from '@/lib/contract/errors';
import type { WindowQuery } from '@/lib/contract/inputs';
import { readSteeredCard, type SteeredCard } from '@/lib/hermes/board/steered-card';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerView } from '@/lib/store/ledger-view';

export function requireBoard<Handle extends BoardHandle>(monitor: Boards<Handle>, slug: string): Handle {
  const board = monitor.board(slug.toLowerCase());
  if (!board) throw new ApiError(404, 'board_not_found', `There is no board named “${slug.slice(0, 64)}”.`);
  return board;
}

/** One board, or all of them. */
export function boardsFor(monitor: Boards, slug: string | undefined): BoardHandle[] {
  return slug ? [requireBoard(monitor, slug)] : monitor.currentBoards();
}

/** One board's ledger, or those of all that the home has ever had. */
export const ledgersFor = (monitor: Boards, slug: string | undefined): LedgerView[] =>
  slug ? [requireBoard(monitor, slug).ledger] : monitor.ledgers;

export function windowOf(query: WindowQuery, now: number, usualSeconds: number): Window {
  const until = query.until ?? Math.max(now + 1, query.since ?? 0);
  const since = query.since ?? Math.max(0, Math.min(until, now) - usualSeconds);
  if (since > until) throw invalid('since: must not be later than until');
  return { since, until };
}

export async function requireCard(board: BoardHandle, cardId: string): Promise<SteeredCard> {
  const card = await board.read((file) => readSteeredCard(file, cardId));
  if (!card) throw noSuchCard(cardId);
  return card;
}
