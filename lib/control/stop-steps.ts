// Stops one run: parks its card through `hermes`, and ends its processes.
import { readSteeredCard, readWorkerClaim, schedulingOfRun } from '@/lib/hermes/board/steered-card';
import type { Proof, ProvenWorker } from '@/lib/hermes/write/worker';
import { saveParked } from '@/lib/store/pauses';
import { cardOf, LATE_CLICK, type CardPass } from './card-pass';
import { Overtaken, Setback } from './pass';

/** A `hermes` that we gave up on may do its work for this long afterwards. */
const LATE_HERMES_SECONDS = 600;

export async function prove({ board, hands, intent }: CardPass, runId: number): Promise<Proof> {
  const claim = await board.read((file) => {
    const open = readSteeredCard(file, intent.target)?.worker;
    return open?.runId === runId ? open : readWorkerClaim(file, intent.target, runId);
  });
  return claim ? hands.prove(board, claim) : { refusal: 'The board does not name its worker.' };
}

export const workerIn = (proof: Proof): ProvenWorker | null => ('worker' in proof ? proof.worker : null);

export async function end(pass: CardPass, ...workers: (ProvenWorker | null | undefined)[]): Promise<void> {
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
export async function stopRun(pass: CardPass, runId: number): Promise<number | null> {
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
