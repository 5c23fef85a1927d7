import type { ActionAnswer } from '@/lib/contract/actions';
import { ApiError } from '@/lib/contract/errors';
import type { ActionBody } from '@/lib/contract/inputs';
import type { Viewer } from '@/lib/contract/session';
import { inspect } from '@/lib/control/bars';
import { recordOrder } from '@/lib/control/card-orders';
import type { Outcome, Reconciler } from '@/lib/control/reconciler';
import type { ActionHost } from '@/lib/monitor/handle';
import { requireBoard } from '@/lib/service/lookup';
import { askedBy, requireWriter } from '@/lib/service/permission';
import { setTimeout as sleep } from 'node:timers/promises';
import { refuse } from './refusals';

/** An action that takes longer than this is answered as pending, and goes on. */
const ANSWER_WITHIN_MS = 25_000;
const DELAYED_TRIES = 4;

/** A lock usually passes while the person waits. */
async function firstOutcome(reconciler: Reconciler, id: number): Promise<Outcome | null> {
  for (let tries = 1; ; tries += 1) {
    const outcome = await reconciler.drive(id);
    if (outcome?.state !== 'delayed' || tries === DELAYED_TRIES) return outcome;
  }
}

/** Waits for the first outcome of an intent. One that is not done stays open, whatever the answer. */
async function answerFor(reconciler: Reconciler, id: number): Promise<ActionAnswer> {
  const outcome = await Promise.race([firstOutcome(reconciler, id), sleep(ANSWER_WITHIN_MS, null, { ref: false })]);
  const { state, sentence = null, complaint } = outcome ?? {};
  if (state === 'overtaken') throw new ApiError(409, 'card_moved', sentence ?? '');
  if (state === 'failed')
    throw new ApiError(
      502,
      'action_failed',
      `${sentence} Lapsewatch keeps trying.${complaint ? ` Hermes said: ${complaint}` : ''}`,
    );
  return { ok: true, id, result: state === 'done' ? 'done' : 'pending', detail: sentence };
}

export async function act(
  monitor: ActionHost,
  reconciler: Reconciler,
  slug: string,
  cardId: string,
  body: ActionBody,
  viewer: Viewer,
): Promise<ActionAnswer> {
  const board = requireBoard(monitor, slug);
  const by = askedBy(viewer, body);
  let title: string | null = null;
  let id: number;
  try {
    requireWriter(monitor, viewer);
    const inspection = await inspect(board, cardId, reconciler.hands, body.runId);
    title = inspection.card.title;
    id = recordOrder(monitor, reconciler, board, inspection, { ...body, ...by });
  } catch (error) {
    refuse(board, [{ ...by, action: body.action, at: monitor.now, cardId, title }], error);
  }
  return answerFor(reconciler, id);
}
