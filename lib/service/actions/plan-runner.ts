import { ApiError, isApiError } from '@/lib/contract/errors';
import { wasRunScheduled, type SteeredCard } from '@/lib/hermes/board/steered-card';
import { HERMES_TIMEOUT_MS } from '@/lib/hermes/host/program';
import type { Hands } from '@/lib/hermes/write/hands';
import { commentOn, endHold, parkIdle } from '@/lib/hermes/write/steer';
import { unblockCards } from '@/lib/hermes/write/unblock';
import type { BoardControls } from '@/lib/monitor/handle';
import { requireCard } from '@/lib/service/lookup';
import { setTimeout as sleep } from 'node:timers/promises';
import { LATE_CLICK, type Plan } from './plan';

const FOLLOW_MS = 500;

const failure = (message: string): ApiError => new ApiError(502, 'action_failed', message);
const moved = (): ApiError => new ApiError(409, 'card_moved', 'The card has moved meanwhile, so it was left as it is.');
const because = (complaint: string): string => (complaint ? ` Hermes said: ${complaint}` : '');

/** Carries out one plan, confirming each step on the board. Every step may be repeated, which is how a plan is resumed. */
export class PlanRunner {
  constructor(
    private readonly board: BoardControls,
    private readonly plan: Plan,
    private readonly hands: Hands,
    /** Called once the card is parked, with the event that parked it. */
    private readonly onHeld: (eventId: number | null) => void,
    private readonly isResumed: boolean,
  ) {}

  /** Resolves to a sentence on how it ended. */
  async run(): Promise<string> {
    const { action, runId, comment } = this.plan;
    if (action === 'nudge') return this.awaitDelivery();
    if (action === 'end_worker') return this.endWorker().then(() => 'The worker that had outlived its run has ended.');
    if (action === 'release') {
      await this.endWorker();
      return this.release(this.plan.holdEventId);
    }
    if (runId === null && action === 'reassign') return this.reassignIdle();

    const eventId = runId === null ? await this.parkIdle() : await this.stop(runId);
    if (action !== 'hold') {
      await this.reassign();
      return this.release(eventId);
    }
    if (comment) await this.board.write((file, { now }) => commentOn(file, this.plan.cardId, now, comment, null));
    return runId === null ? 'The card is held.' : 'Its worker has ended, and the card is held.';
  }

  async sendNudge(): Promise<void> {
    const { cardId, comment, runId } = this.plan;
    const isSent = comment && (await this.board.write((file, { now }) => commentOn(file, cardId, now, comment, runId)));
    if (!isSent) throw new ApiError(409, 'stale_run', LATE_CLICK);
  }

  /** The model gets a comment with its next request, so only after its current call. */
  private async awaitDelivery(): Promise<string> {
    const { cardId, runId, at } = this.plan;
    for (;;) {
      if ((this.board.sessionOf(cardId)?.tail.steeredAt ?? -1) >= at) return 'It was delivered.';
      const { assessment } = this.board.state;
      if (assessment && !assessment.running.some((card) => card.runId === runId)) {
        throw failure('The run ended with no sign that it was delivered. It stays as a comment.');
      }
      await sleep(FOLLOW_MS, undefined, { ref: false });
    }
  }

  private async stop(runId: number): Promise<number | null> {
    const { board, plan } = this;
    const complaint = this.isResumed
      ? await this.awaitOrphanedCommand(runId)
      : await this.hands.scheduleRun(board, plan.cardId, runId);
    // Without that event, the run may be over and the pid another's: nothing is signalled.
    if (!(await this.isScheduled(runId))) {
      if ((await this.card()).run?.id !== runId) throw new ApiError(409, 'stale_run', LATE_CLICK);
      throw failure(`The run was not stopped, and goes on.${because(complaint)}`);
    }
    // The worker comes first: nothing that can fail may stand between the event and the signal.
    await this.endWorker();
    const { scheduling } = await this.card();
    if (scheduling?.runId !== runId) throw moved();
    this.onHeld(scheduling.eventId);
    return scheduling.eventId;
  }

  /** The `hermes` that a dead Lapsewatch started may yet do its work. */
  private async awaitOrphanedCommand(runId: number): Promise<string> {
    const deadline = performance.now() + HERMES_TIMEOUT_MS - Math.max(0, Date.now() - this.plan.at * 1000);
    while (!(await this.isScheduled(runId)) && performance.now() < deadline)
      await sleep(FOLLOW_MS, undefined, { ref: false });
    return '';
  }

  /** Giving up at a lock could leave a parked card's worker running, so this waits one out. */
  private async isScheduled(runId: number): Promise<boolean> {
    const deadline = performance.now() + HERMES_TIMEOUT_MS;
    for (;;) {
      try {
        return await this.board.read((file) => wasRunScheduled(file, runId));
      } catch (error) {
        if (!isApiError(error) || performance.now() >= deadline) throw error;
        await sleep(FOLLOW_MS);
      }
    }
  }

  private async endWorker(): Promise<void> {
    const { worker } = this.plan;
    if (worker && !(await this.hands.end(worker)))
      throw failure('Its worker, or a command of it, would not end, so nothing more was done.');
  }

  private async parkIdle(): Promise<number> {
    const eventId = await this.board.write((file, { now }) => parkIdle(file, this.plan.cardId, now));
    if (eventId === null) throw moved();
    this.onHeld(eventId);
    return eventId;
  }

  private async release(eventId: number | null): Promise<string> {
    const { cardId, comment } = this.plan;
    const status = await this.board.write((file, { now }) => endHold(file, cardId, now, eventId, comment));
    if (status === null) throw moved();
    return `The card is ${status === 'ready' ? 'ready, and starts at Hermes’s next tick' : 'waiting for its parents'}.`;
  }

  private async reassign(): Promise<void> {
    const { board, hands } = this;
    const { cardId, profile, model, runId } = this.plan;
    const after = runId === null ? '' : ' The card stays held.';
    if (profile) {
      // Only a change of assignee clears the error that a guard holds it on.
      const { assignee, lastError } = await this.card();
      if (assignee === profile && lastError !== null && runId === null) await hands.assign(board, cardId, 'none');
      const complaint = await hands.assign(board, cardId, profile);
      if ((await this.card()).assignee !== profile)
        throw failure(`It was not assigned to ${profile}.${after}${because(complaint)}`);
    }
    if (model) {
      const complaint = await hands.setModel(board, cardId, model);
      if (((await this.card()).model ?? 'none') !== model)
        throw failure(`Its model was not changed.${after}${because(complaint)}`);
    }
  }

  private async reassignIdle(): Promise<string> {
    const { cardId, comment, blockId } = this.plan;
    await this.reassign();
    if (comment) await this.board.write((file, { now }) => commentOn(file, cardId, now, comment, null));
    if (blockId === null) return 'It is reassigned.';

    this.board.refresh();
    const stop = this.board.state.assessment?.stopped.find(({ id }) => id === cardId);
    const cards = stop && stop.cause !== 'question' ? [{ id: cardId, blockId: stop.blockId }] : [];
    const [outcome] = await this.board.write((file, { now, settings }) =>
      unblockCards(
        file,
        { cards, note: null, author: '', now, cooldownSeconds: settings.cooldownSeconds },
        () => undefined,
      ),
    );
    return outcome?.ok ? 'It is reassigned and unblocked.' : 'It is reassigned.';
  }

  private card(): Promise<SteeredCard> {
    return requireCard(this.board, this.plan.cardId);
  }
}
