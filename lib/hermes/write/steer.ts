// Each of these checks the card in the transaction that changes it, and returns false if it has moved.
import { readSteeredCard, wasReviewRun, type Receipt, type SteeredCard } from '@/lib/hermes/board/steered-card';
import type { Connection } from '@/lib/hermes/connection';
import type { CardRow } from '@/lib/hermes/facts';
import { CardWriter, writeBoard } from './card-writer';

export interface NewComment {
  author: string;
  body: string;
}

export interface CardWrite {
  file: string;
  cardId: string;
  now: number;
  /** Gets the write's last event while it can still be undone. If it throws, the board is untouched. */
  beforeCommit: (receipt: Receipt) => void;
}

function ifStill(
  { file, cardId, now, beforeCommit }: CardWrite,
  holds: (card: SteeredCard) => boolean,
  change: (writer: CardWriter, card: SteeredCard, board: Connection) => number,
): boolean {
  return writeBoard(file, (board) => {
    const card = readSteeredCard(board, cardId);
    if (!card || !holds(card)) return false;
    beforeCommit({ eventId: change(new CardWriter(board, cardId, now), card, board), at: now });
    return true;
  });
}

/** With `runId`, only while that run is current. */
export function commentOn(write: CardWrite, { author, body }: NewComment, runId: number | null): boolean {
  return ifStill(
    write,
    (card) => runId === null || card.run?.id === runId,
    (writer) => writer.comment(author, body),
  );
}

export const canParkIdle = ({ status, run, claimLock }: CardRow): boolean =>
  ['todo', 'ready', 'blocked'].includes(status) && run === null && claimLock === null;

/** Schedules a card that has no worker. */
export const parkIdle = (write: CardWrite): boolean => ifStill(write, canParkIdle, (writer) => writer.schedule());

export const isInHold = ({ status, scheduling }: SteeredCard, eventId: number | null): boolean =>
  status === 'scheduled' && (scheduling?.eventId ?? null) === eventId;

/** A review that the hold stopped goes back to being one. Returns the event's id. */
export const freeHeld = (writer: CardWriter, { scheduling }: SteeredCard, board: Connection): number =>
  writer.unblock(scheduling?.runId && wasReviewRun(board, scheduling.runId) ? 'review' : 'ready').eventId;

/** Ends the hold that this event began. */
export function endHold(write: CardWrite, eventId: number | null, comment: NewComment | null): boolean {
  return ifStill(
    write,
    (card) => isInHold(card, eventId),
    (writer, card, board) => {
      if (comment) writer.comment(comment.author, comment.body);
      return freeHeld(writer, card, board);
    },
  );
}
