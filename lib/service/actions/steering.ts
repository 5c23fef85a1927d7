import type { ActionAnswer, Controls, RunCommand } from '@/lib/contract/actions';
import type { AuditResult } from '@/lib/contract/audit';
import { ApiError, isApiError } from '@/lib/contract/errors';
import type { ActionBody } from '@/lib/contract/inputs';
import type { Viewer } from '@/lib/contract/session';
import type { SteeredCard } from '@/lib/hermes/board/steered-card';
import { isAlive } from '@/lib/hermes/host/processes';
import type { Hands } from '@/lib/hermes/write/hands';
import type { Proof } from '@/lib/hermes/write/worker';
import { log, logFailure } from '@/lib/log/log';
import type { ActionHost, BoardControls, BoardHandle } from '@/lib/monitor/handle';
import { requireBoard } from '@/lib/service/lookup';
import { requireOperator, requireWriter } from '@/lib/service/permission';
import { addAudit, resolveAudit } from '@/lib/store/audit';
import { unlessStoreFails } from '@/lib/store/faults';
import { cut, messageOf } from '@/lib/util/format';
import { setTimeout as sleep } from 'node:timers/promises';
import { barsOn, inspect } from './bars';
import { planFor, usableProfiles, type Order, type Plan } from './plan';
import { PlanRunner } from './plan-runner';

/** An action that takes longer than this is answered as pending, and goes on. */
const ANSWER_WITHIN_MS = 25_000;
const RECENT_ACTIONS = 5;

/** Takes actions on cards, one at a time for each, and audits every attempt. */
export class Steering {
  private readonly busy = new Set<string>();

  constructor(
    private readonly monitor: ActionHost,
    private readonly hands: Hands,
  ) {}

  async controls(slug: string, cardId: string, viewer: Viewer): Promise<Controls> {
    requireOperator(viewer);
    const board = requireBoard(this.monitor, slug);
    const inspection = await inspect(board, cardId, this.hands);
    const { card, proof, leftover } = inspection;
    const commandsIn = (own: Proof): RunCommand[] =>
      (('worker' in own && own.worker?.processes) || []).flatMap(({ pid, command }) =>
        command === null ? [] : { pid, command: this.monitor.policy.showsPreviews ? command : null },
      );
    return {
      status: card.status,
      runId: card.status === 'running' ? (card.run?.id ?? null) : null,
      profile: card.assignee,
      bars: barsOn(board, inspection, this.hands),
      commands: card.status === 'running' ? commandsIn(proof) : [],
      leftover: leftover && { runId: leftover.runId, commands: commandsIn(leftover.proof) },
      profiles: usableProfiles(this.monitor, board),
      canSetModel: board.state.context?.release.setsModel ?? false,
      recent: board.ledger.audit({ cardId, limit: RECENT_ACTIONS }),
    };
  }

  act(slug: string, cardId: string, body: ActionBody, viewer: Viewer): Promise<ActionAnswer> {
    return this.take(requireBoard(this.monitor, slug), cardId, { ...body, actor: viewer.actor }, () =>
      requireWriter(this.monitor, viewer),
    );
  }

  isBusy(board: BoardHandle, cardId: string): boolean {
    return this.busy.has(`${board.slug} ${cardId}`);
  }

  async take(
    board: BoardControls,
    cardId: string,
    order: Order,
    authorise: () => void = () => undefined,
  ): Promise<ActionAnswer> {
    const { action, actor } = order;
    const entry = {
      action,
      actor,
      cardId: cut(cardId, 200),
      at: this.monitor.now,
      name: order.name?.toWellFormed() || null,
      note: order.note?.trim().toWellFormed() || null,
    };
    let card: SteeredCard | undefined;
    let plan: Plan;
    try {
      authorise();
      const inspection = await inspect(board, cardId, this.hands, order.runId);
      card = inspection.card;
      if (this.isBusy(board, cardId))
        throw new ApiError(409, 'busy', 'Another action on this card is still under way.');
      plan = planFor(this.monitor, board, inspection, order, this.hands);
    } catch (error) {
      const refusal = { ...entry, title: card?.title ?? null, result: 'refused', detail: messageOf(error) } as const;
      if (isApiError(error))
        unlessStoreFails(() => board.record((store, boardId) => addAudit(store, boardId, refusal)), null);
      log.info({ action, board: board.slug, card: entry.cardId, actor, result: 'refused' }, 'An action was refused');
      throw error;
    }

    const record = {
      ...entry,
      title: card.title,
      result: 'pending',
      profile: plan.profile ?? card.assignee,
      priorRunId: plan.runId,
    } as const;
    const id = board.record((store, boardId) => addAudit(store, boardId, record, plan));
    const { begun, ended } = this.perform(board, id, plan, false);
    await begun;
    const detail = await Promise.race([ended, sleep(action === 'nudge' ? 0 : ANSWER_WITHIN_MS, null, { ref: false })]);
    return { ok: true, id, result: detail === null ? 'pending' : 'done', detail };
  }

  /** Finishes, or reports, what a Lapsewatch that has died left half done. */
  resume(): Promise<unknown> {
    const unfinished = this.monitor.boards.flatMap((board) =>
      unlessStoreFails(() => board.ledger.pendingPlans(), []).map(({ id, plan }) => ({
        board,
        id,
        plan: JSON.parse(plan) as Plan,
      })),
    );
    const orphaned = unfinished.filter(
      ({ plan: { owner } }) => !isAlive(owner.pid, owner) || owner.pid === process.pid,
    );
    return Promise.allSettled(orphaned.map(({ board, id, plan }) => this.perform(board, id, plan, true).ended));
  }

  private perform(
    board: BoardControls,
    id: number,
    plan: Plan,
    isResumed: boolean,
  ): { begun: Promise<void>; ended: Promise<string> } {
    const { action, cardId } = plan;
    const resolve = (result: AuditResult, detail: string | null, eventId: number | null = null): void => {
      unlessStoreFails(() => board.record((store) => resolveAudit(store, id, result, detail, eventId)), null);
      board.refresh();
      if (result !== 'pending')
        log.info({ action, board: board.slug, card: cardId, audit: id, result }, 'An action has ended');
    };
    const runner = new PlanRunner(board, plan, this.hands, (eventId) => resolve('pending', null, eventId), isResumed);
    const key = `${board.slug} ${cardId}`;
    // A nudge can wait long for its delivery, and must not keep anyone from stopping the run.
    if (action !== 'nudge') this.busy.add(key);

    const begin = async (): Promise<void> => {
      if (this.monitor.policy.isReadOnly)
        throw new ApiError(
          403,
          'read_only',
          'Lapsewatch stopped halfway through, and is now read-only. Check the card and its worker.',
        );
      if (action === 'nudge' && !isResumed) await runner.sendNudge();
    };
    const begun = begin();
    const ended = begun.then(() => runner.run()).finally(() => action !== 'nudge' && this.busy.delete(key));
    ended
      .then(
        (detail) => resolve('done', detail),
        (error: unknown) => {
          if (!isApiError(error)) logFailure(error, { action, board: board.slug });
          resolve(
            isApiError(error) && error.code === 'stale_run' ? 'refused' : 'failed',
            isApiError(error) ? error.message : 'Lapsewatch failed. Its log says why.',
          );
        },
      )
      .catch(logFailure);
    return { begun, ended };
  }
}
