// What an action on one card asks for, and the means that all its steps share.
import { hasEvent, readSteeredCard, type Receipt, type SteeredCard } from '@/lib/hermes/board/steered-card';
import type { CardWrite, NewComment } from '@/lib/hermes/write/steer';
import type { ProvenWorker } from '@/lib/hermes/write/worker';
import type { BoardControls } from '@/lib/monitor/handle';
import type { RuleContext } from '@/lib/rules/context';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { NewAuditRecord } from '@/lib/store/audit';
import { addIntent } from '@/lib/store/intents';
import { Overtaken, type Pass } from './pass';

export interface CardWish {
  /** The run to stop, nudge or keep; or the closed one whose worker goes on. */
  runId: number | null;
  /** The board's newest event when the person acted. */
  afterEventId: number | null;
  /** For a release, the event that began the hold. */
  holdEventId: number | null;
  comment: NewComment | null;
  profile: string | null;
  model: string | null;
  /** A reassignment also frees the card from the stop that it was in. */
  unblocks: boolean;
  /** The hold stands in for a pause, and ends with it. */
  isForPause?: true;
  /** It replaces a stuck action that had parked the card only on its way. */
  releases?: boolean;
}

const NO_WISH = { afterEventId: null, holdEventId: null, comment: null, profile: null, model: null, unblocks: false };

/** Records an intent that nobody clicked for, such as a guardrail's. */
export function recordOnRun(
  board: BoardControls,
  { id: cardId, title, profile, runId }: RunningCard,
  entry: Pick<NewAuditRecord, 'action' | 'actor' | 'name' | 'at' | 'note' | 'guardrail'>,
  more: Partial<CardWish> = {},
): void {
  const audited = { ...entry, cardId, title, profile, priorRunId: runId };
  const wish: CardWish = { ...NO_WISH, runId, ...more };
  board.record((store, boardId) => addIntent(store, boardId, audited, { scope: 'card', target: cardId, wish }));
}

/** Each of our own writes is known by the kind of event that it ends on. */
type Written = 'commented' | 'scheduled' | 'unblocked';

export type CardSteps = Partial<Record<Written, Receipt>> & {
  /** The run's processes, as they were before any was signalled, and when `hermes` was last asked to stop it. */
  worker?: ProvenWorker | null;
  askedAt?: number;
};

export type CardPass = Pass<CardWish, CardSteps>;

export const LATE_CLICK = 'That run has already ended, so nothing was changed.';
export const MOVED = 'The card has moved on, so it was left as it is.';

export async function cardOf({ board, intent }: CardPass): Promise<SteeredCard> {
  const card = await board.read((file) => readSteeredCard(file, intent.target));
  if (!card) throw new Overtaken('The card is no longer on the board.');
  return card;
}

export async function hasWritten({ board, intent: { target, steps } }: CardPass, kind: Written): Promise<boolean> {
  const receipt = steps[kind];
  return receipt !== undefined && board.read((file) => hasEvent(file, target, kind, receipt));
}

/** The receipt is saved before the board commits, so a write is made exactly once, whatever is cut short. */
export async function writeOnce(
  pass: CardPass,
  kind: Written,
  write: (target: CardWrite, context: RuleContext) => boolean,
  ifMoved: string = MOVED,
): Promise<void> {
  if (await hasWritten(pass, kind)) return;
  const beforeCommit = (receipt: Receipt): void =>
    pass.note(
      { [kind]: receipt },
      { commented: {}, scheduled: { eventId: receipt.eventId }, unblocked: { freedEventId: receipt.eventId } }[kind],
    );
  const cardId = pass.intent.target;
  const isWritten = await pass.board.write((file, context) =>
    write({ file, cardId, now: context.now, beforeCommit }, context),
  );
  if (!isWritten) throw new Overtaken(ifMoved);
}
