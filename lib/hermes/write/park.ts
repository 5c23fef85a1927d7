// Parks and frees many cards at once, as Hermes's own schedule and unblock would each.
import { readSteeredCard } from '@/lib/hermes/board/steered-card';
import { CardWriter, writeBoard } from './card-writer';
import { canParkIdle, freeHeld, isInHold } from './steer';

export interface Parking {
  cardId: string;
  /** The `scheduled` event, or for a card that was freed the `unblocked` one. */
  eventId: number;
}

/** Only those that are still `ready` and unclaimed. If `beforeCommit` throws, the board is untouched. */
export function parkCards(
  file: string,
  cardIds: string[],
  now: number,
  beforeCommit: (parked: Parking[]) => void,
): void {
  writeBoard(file, (board) =>
    beforeCommit(
      cardIds.flatMap((cardId) => {
        const card = readSteeredCard(board, cardId);
        return card?.status === 'ready' && canParkIdle(card)
          ? { cardId, eventId: new CardWriter(board, cardId, now).schedule() }
          : [];
      }),
    ),
  );
}

/** Only those that are still in the very hold that we made. */
export function freeParked(
  file: string,
  parked: Parking[],
  now: number,
  beforeCommit: (freed: Parking[]) => void,
): void {
  writeBoard(file, (board) =>
    beforeCommit(
      parked.flatMap(({ cardId, eventId }) => {
        const card = readSteeredCard(board, cardId);
        return card && isInHold(card, eventId)
          ? { cardId, eventId: freeHeld(new CardWriter(board, cardId, now), card, board) }
          : [];
      }),
    ),
  );
}
