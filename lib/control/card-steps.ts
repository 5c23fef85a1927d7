// The steps of an action on one card. What has been done is read from the board, never remembered.
import { assignmentsSince, schedulingOfRun, type SteeredCard } from '@/lib/hermes/board/steered-card';
import { commentOn, endHold, parkIdle } from '@/lib/hermes/write/steer';
import { unblockCards } from '@/lib/hermes/write/unblock';
import { allowsBulk } from '@/lib/rules/stops/groups';
import { closeParked } from '@/lib/store/pauses';
import { cardOf, hasWritten, LATE_CLICK, MOVED, writeOnce, type CardPass } from './card-pass';
import { Overtaken, Setback } from './pass';
import { end, prove, stopRun, workerIn } from './stop-steps';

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

/** A person's hold of a card with no run. If it was delayed and the card has started since, it waits for that run to end. */
async function holdIdle(pass: CardPass): Promise<void> {
  pass.left = 'The card has not been parked.';
  const isLate = pass.intent.trouble !== null && !(await hasWritten(pass, 'scheduled'));
  if (isLate && (await cardOf(pass)).status === 'running')
    throw new Setback('It has started a new run, which is left alone. Hold it again to stop that run.');
  await writeOnce(pass, 'scheduled', parkIdle);
}

/** The person was told that we keep trying, and the run then ended by itself. They still want the card held. */
async function hasMissedItsRun(pass: CardPass): Promise<boolean> {
  const { action, guardrail, wish, trouble, target } = pass.intent;
  const { runId } = wish;
  if (action !== 'hold' || guardrail || wish.isForPause || trouble === null || runId === null) return false;
  const { run, status } = await cardOf(pass);
  return (
    run?.id !== runId &&
    status !== 'done' &&
    (await pass.board.read((file) => schedulingOfRun(file, target, runId))) === null
  );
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
  } else if (await hasMissedItsRun(pass)) {
    await end(pass, pass.intent.steps.worker);
    await holdIdle(pass);
    await comment(pass);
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
    if (!parked) await holdIdle(pass);
    else {
      pass.note({}, { eventId: parked.eventId });
      pass.board.record((store, boardId) => closeParked(store, boardId, parked));
    }
    await comment(pass);
  } else {
    await assign(pass, 'profile', null);
    await assign(pass, 'model', null);
    await (wish.releases ? release(pass, wish.holdEventId) : comment(pass));
    if (wish.unblocks) await unblock(pass);
  }
  pass.left = 'The outcome has not been read back.';
  return [...pass.made.filter((sentence) => !sentence.includes('parked')), await readBack(pass)].join(' ');
}
