// Each of these checks the card in the transaction that changes it, and returns null if it has moved.
import { readSteeredCard, type SteeredCard } from '@/lib/hermes/board/steered-card';
import type { CardRow } from '@/lib/hermes/facts';
import { CardWriter, writeBoard } from './card-writer';

export interface NewComment {
  author: string;
  body: string;
}

function ifStill<Result>(
  file: string,
  cardId: string,
  now: number,
  holds: (card: SteeredCard) => boolean,
  change: (writer: CardWriter) => Result,
): Result | null {
  return writeBoard(file, (board) => {
    const card = readSteeredCard(board, cardId);
    return card && holds(card) ? change(new CardWriter(board, cardId, now)) : null;
  });
}

/** With `runId`, only while that run is current. */
export function commentOn(
  file: string,
  cardId: string,
  now: number,
  { author, body }: NewComment,
  runId: number | null,
): true | null {
  return ifStill(
    file,
    cardId,
    now,
    (card) => runId === null || card.run?.id === runId,
    (writer) => {
      writer.comment(author, body);
      return true;
    },
  );
}

export const canParkIdle = ({ status, run, claimLock }: CardRow): boolean =>
  ['todo', 'ready', 'blocked'].includes(status) && run === null && claimLock === null;

/** Schedules a card that has no worker. Returns the event's id. */
export function parkIdle(file: string, cardId: string, now: number): number | null {
  return ifStill(file, cardId, now, canParkIdle, (writer) => writer.schedule());
}

/** Ends the hold that this event began. Returns the card's new status. */
export function endHold(
  file: string,
  cardId: string,
  now: number,
  eventId: number | null,
  comment: NewComment | null,
): string | null {
  const isSameHold = ({ status, scheduling }: SteeredCard): boolean =>
    status === 'scheduled' && (scheduling?.eventId ?? null) === eventId;
  return ifStill(file, cardId, now, isSameHold, (writer) => {
    if (comment) writer.comment(comment.author, comment.body);
    return writer.unblock('ready').status;
  });
}
