// The steps of an action on one card. What has been done is read from the board, never remembered.
import { closeParked, saveParked } from '@/lib/store/pauses';
import {
  assignmentsSince,
  hasEvent,
  readSteeredCard,
  readWorkerClaim,
  schedulingOfRun,
  type Receipt,
  type SteeredCard,
} from '@/lib/hermes/board/steered-card';
import { commentOn, endHold, parkIdle, type CardWrite, type NewComment } from '@/lib/hermes/write/steer';
import { unblockCards } from '@/lib/hermes/write/unblock';
import type { Proof, ProvenWorker } from '@/lib/hermes/write/worker';
import type { RuleContext } from '@/lib/rules/context';
import { allowsBulk } from '@/lib/rules/stops/groups';
import { Overtaken, Setback, type Pass } from './pass';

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
const MOVED = 'The card has moved on, so it was left as it is.';
/** A `hermes` that we gave up on may do its work for this long afterwards. */
const LATE_HERMES_SECONDS = 600;

async function cardOf({ board, intent }: CardPass): Promise<SteeredCard> {
  const card = await board.read((file) => readSteeredCard(file, intent.target));
  if (!card) throw new Overtaken('The card is no longer on the board.');
  return card;
}

async function hasWritten({ board, intent: { target, steps } }: CardPass, kind: Written): Promise<boolean> {
  const receipt = steps[kind];
  return receipt !== undefined && board.read((file) => hasEvent(file, target, kind, receipt));
}

/** The receipt is saved before the board commits, so a write is made exactly once, whatever is cut short. */
async function writeOnce(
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

async function prove({ board, hands, intent }: CardPass, runId: number): Promise<Proof> {
  const claim = await board.read((file) => {
    const open = readSteeredCard(file, intent.target)?.worker;
    return open?.runId === runId ? open : readWorkerClaim(file, intent.target, runId);
  });
  return claim ? hands.prove(board, claim) : { refusal: 'The board does not name its worker.' };
}

const workerIn = (proof: Proof): ProvenWorker | null => ('worker' in proof ? proof.worker : null);

async function end(pass: CardPass, ...workers: (ProvenWorker | null | undefined)[]): Promise<void> {
  pass.left = 'Its worker, or a command of it, has not ended.';
  for (const worker of workers) if (worker && !(await pass.hands.end(worker))) throw new Setback();
}

/** A guardrail's reason can pass while its hold is delayed. Doubt does not count. */
function isExcused({ board, intent: { guardrail, target, wish } }: CardPass): boolean {
  const run = board.state.assessment?.running.find(({ id }) => id === target);
  if (wish.isForPause) return run?.pauseIds.length === 0;
  return (
    guardrail !== null &&
    run !== undefined &&
    run.progress.state !== 'unknown' &&
    !run.breaches.some(({ holds }) => holds)
  );
}

/** Parks the card and ends the run's processes. Resolves to the event that parked it, or to null while that must wait. */
async function stopRun(pass: CardPass, runId: number): Promise<number | null> {
  const { board, hands, intent } = pass;
  const parking = (): Promise<number | null> => board.read((file) => schedulingOfRun(file, intent.target, runId));
  const requireRun = async (): Promise<void> => {
    if ((await cardOf(pass)).run?.id !== runId && (await parking()) === null) throw new Overtaken(LATE_CLICK);
  };
  pass.left = 'Its run has not been stopped, and goes on.';
  await requireRun();
  let eventId = await parking();
  if (eventId === null) {
    const { now } = board.state.snapshot;
    if (isExcused(pass)) {
      if (now - (intent.steps.askedAt ?? -Infinity) < LATE_HERMES_SECONDS) return null;
      throw new Overtaken('Its reason has passed, so the run was left to go on.');
    }
    const proof = await prove(pass, runId);
    if ('refusal' in proof) throw new Setback(proof.refusal);
    pass.note({ worker: proof.worker, askedAt: now });
    const complaint = await hands.scheduleRun(board, intent.target, runId);
    pass.left = 'Whether its run was stopped has not been confirmed.';
    await requireRun();
    // Without that event, the run may be over and the pid another's: nothing is signalled.
    eventId = await parking();
    pass.left = 'Its run has not been stopped, and goes on.';
    if (eventId === null) throw new Setback('', complaint);
  }
  pass.made.push('Its run was closed and the card parked.');
  // The worker comes first: nothing that can fail stands between the event and the signal.
  await end(pass, intent.steps.worker);
  await end(pass, workerIn(await prove(pass, runId)));
  pass.made.push('Its worker has ended.');
  pass.left = 'The rest has not been done.';
  pass.note({}, { eventId });
  const parked = { cardId: intent.target, eventId, runId };
  if (intent.wish.isForPause) board.record((store, boardId) => saveParked(store, boardId, parked));
  return eventId;
}

/** Never over a change that someone has made since. */
async function assign(pass: CardPass, what: 'profile' | 'model', holdEventId: number | null): Promise<void> {
  const { board, hands, intent } = pass;
  const { target, wish, at } = intent;
  const wanted = wish[what];
  if (!wanted) return;
  pass.left = `It has not been given the ${what} ${wanted}.`;
  const given = async (): Promise<string[]> =>
    (await board.read((file) => assignmentsSince(file, target, wish.afterEventId, at)))[what];
  const valueOn = ({ assignee, model }: SteeredCard): string => (what === 'profile' ? assignee : model) ?? 'none';
  const [card, since] = [await cardOf(pass), await given()];
  // Only a change of assignee clears the error that a guard holds a card on.
  const needsClearing = what === 'profile' && holdEventId === null && card.lastError !== null && !wish.model;
  if (!since.includes(wanted) && (valueOn(card) !== wanted || needsClearing)) {
    const isInPlace =
      holdEventId === null
        ? !['running', 'done', 'archived'].includes(card.status)
        : card.status === 'scheduled' && card.scheduling?.eventId === holdEventId;
    if (since.length > 0 || !isInPlace) throw new Overtaken(MOVED);
    if (valueOn(card) === wanted) await hands.assign(board, target, 'none');
    const complaint = await hands[what === 'profile' ? 'assign' : 'setModel'](board, target, wanted);
    const after = await cardOf(pass);
    if (!(await given()).includes(wanted) && (valueOn(after) !== wanted || (needsClearing && after.lastError !== null)))
      throw new Setback('', complaint);
  }
  pass.made.push(`Its ${what} is now ${wanted === 'none' ? 'its profile’s own' : wanted}.`);
}

async function comment(pass: CardPass, runId: number | null = null): Promise<void> {
  const note = pass.intent.wish.comment;
  pass.left = 'The note has not been written.';
  if (note)
    await writeOnce(pass, 'commented', (write) => commentOn(write, note, runId), runId === null ? MOVED : LATE_CLICK);
}

function release(pass: CardPass, holdEventId: number | null): Promise<void> {
  pass.left = 'The card has not been released.';
  return writeOnce(pass, 'unblocked', (write) => endHold(write, holdEventId, pass.intent.wish.comment));
}

/** A card that has been stopped anew, or that asks a question, stays stopped. */
async function unblock(pass: CardPass): Promise<void> {
  const { board, intent } = pass;
  pass.left = 'The card has not been unblocked.';
  board.refresh();
  const stop = board.state.assessment?.stopped.find(({ id }) => id === intent.target);
  if (!stop || !allowsBulk(stop.cause) || (stop.since ?? 0) > intent.at) return;
  await writeOnce(pass, 'unblocked', ({ file, now, beforeCommit }, { settings: { cooldownSeconds } }) => {
    const request = { cards: [{ id: stop.id, blockId: stop.blockId }], note: null, author: '', now, cooldownSeconds };
    return unblockCards(file, request, ([own]) => own?.ok && beforeCommit({ eventId: own.eventId, at: now })).some(
      ({ ok }) => ok,
    );
  });
}

/** The model gets a comment with its next request, so only after its current call. */
async function nudge(pass: CardPass): Promise<string | null> {
  const { board, intent } = pass;
  await comment(pass, intent.wish.runId);
  const isOver = (await cardOf(pass)).run?.id !== intent.wish.runId;
  const session = isOver ? board.lastSessionOf(intent.target) : board.sessionOf(intent.target);
  if ((session?.tail.steeredAt ?? -1) >= intent.at) return 'It was delivered.';
  if (isOver) throw new Overtaken('The run ended with no sign that it was delivered. It stays as a comment.');
  return null;
}

/** The card's own sentence on where it stands. */
async function readBack(pass: CardPass): Promise<string> {
  const { board, intent } = pass;
  const { status } = await cardOf(pass);
  board.refresh();
  const { stopped = [], waiting = [] } = board.state.assessment ?? {};
  const isOwn = ({ id }: { id: string }): boolean => id === intent.target;
  const [stop, wait] = [stopped.find(isOwn), waiting.find(isOwn)];
  const where = `The card is ${status === 'review' || status === 'triage' ? 'in ' : ''}${status}.`;
  return wait?.hold ? wait.sentence : [where, stop?.reason ?? wait?.sentence].filter(Boolean).join(' ');
}

/** Resolves to a sentence on how it ended, or to null while it waits for something that is no fault. */
export async function driveCard(pass: CardPass): Promise<string | null> {
  const { action, wish } = pass.intent;
  const { runId } = wish;
  if (action === 'nudge') return nudge(pass);
  if (action === 'end_worker') {
    const proof = pass.intent.steps.worker === undefined && runId !== null ? await prove(pass, runId) : null;
    if (proof) pass.note({ worker: workerIn(proof) });
    await end(pass, pass.intent.steps.worker);
    return 'The worker that had outlived its run has ended.';
  }

  if (action === 'release') {
    const { worker, status } = await cardOf(pass);
    const last = worker && status === 'scheduled' ? workerIn(pass.hands.prove(pass.board, worker)) : null;
    // Scheduling a card in Hermes leaves its worker running. A job that a finished worker left behind may be wanted.
    await end(pass, last?.processes[0]?.command === null ? last : null);
    await release(pass, wish.holdEventId);
  } else if (runId !== null) {
    const holdEventId = await stopRun(pass, runId);
    if (holdEventId === null) return null;
    await assign(pass, 'profile', holdEventId);
    await assign(pass, 'model', holdEventId);
    await (action === 'hold' ? comment(pass) : release(pass, holdEventId));
  } else if (action === 'hold') {
    pass.left = 'The card has not been parked.';
    // A person's hold takes a card over from the pause that parked it.
    const parked = wish.holdEventId === null ? null : { cardId: pass.intent.target, eventId: wish.holdEventId };
    if (!parked) await writeOnce(pass, 'scheduled', parkIdle);
    else {
      pass.note({}, { eventId: parked.eventId });
      pass.board.record((store, boardId) => closeParked(store, boardId, parked));
    }
    await comment(pass);
  } else {
    await assign(pass, 'profile', null);
    await assign(pass, 'model', null);
    await comment(pass);
    if (wish.unblocks) await unblock(pass);
  }
  pass.left = 'The outcome has not been read back.';
  return [...pass.made.filter((sentence) => !sentence.includes('parked')), await readBack(pass)].join(' ');
}
