import { ApiError, invalid } from '@/lib/contract/errors';
import type { PauseBody, ResumeBody } from '@/lib/contract/inputs';
import type { Pause, ResumeAnswer } from '@/lib/contract/pauses';
import type { Viewer } from '@/lib/contract/session';
import { actingLimitsOn, sharedLimits } from '@/lib/control/limits';
import { filingBoard, recordPause, recordResume, type Asker, type PauseOrder } from '@/lib/control/pause-orders';
import type { Reconciler } from '@/lib/control/reconciler';
import type { ActionHost } from '@/lib/monitor/handle';
import { pausesOf } from '@/lib/rules/pauses/pause';
import { effectText, scopeText } from '@/lib/rules/pauses/wording';
import { requireBoard, requireCard } from '@/lib/service/lookup';
import { askedBy, requireWriter } from '@/lib/service/permission';
import { redact } from '@/lib/util/redact';
import { ownTurn } from '@/lib/util/turns';
import { setTimeout as sleep } from 'node:timers/promises';
import { refuse } from './refusals';

/** Thousands of cards take longer to park than a person should wait. The gate is shut before this begins. */
const ANSWER_WITHIN_MS = 5000;
const LONGEST_SECONDS = 366 * 86400;

export function listPauses(monitor: ActionHost): Pause[] {
  const shown = pausesOf(monitor.currentBoards().map(({ state }) => state.snapshot));
  return monitor.pauses().map((own) => shown.find(({ id }) => id === own.id) ?? own);
}

/** A card's board may be left out where only one has that card. */
async function boardWith(monitor: ActionHost, cardId: string): Promise<string> {
  const found = await Promise.allSettled(
    monitor.boards.map(async (board) => (await requireCard(board, cardId), board.slug)),
  );
  const [slug, ...others] = found.flatMap((own) => (own.status === 'fulfilled' ? own.value : []));
  if (!slug) throw new ApiError(404, 'card_not_found', `No board has a card “${cardId.slice(0, 64)}”.`);
  if (others.length > 0) throw invalid('board: is needed, since several boards have that card');
  return slug;
}

async function orderFor(monitor: ActionHost, body: PauseBody, note: string | null): Promise<PauseOrder> {
  const { scope, profile, cardId } = body;
  const until = body.until ?? null;
  if (until !== null && (until <= monitor.now || until > monitor.now + LONGEST_SECONDS))
    throw invalid('until: must be in the future, and within a year');
  const board = scope !== 'home' && body.board ? requireBoard(monitor, body.board).slug : null;
  const wish = {
    board,
    until,
    reason: note && redact(note),
    limit: null,
    runId: null,
    stopsUngated: body.stopsUngated ?? false,
  };
  if (scope === 'board' && !board) throw invalid('board: is needed to pause a board');
  if (scope === 'home' || scope === 'board') return { scope, target: '', title: null, wish };
  if (scope === 'profile') {
    if (!profile) throw invalid('profile: is needed to pause a profile');
    // A typo would look like a pause, and stop nothing.
    if (monitor.config.profiles?.includes(profile) === false) throw invalid(`“${profile}” is not a Hermes profile.`);
    return { scope, target: profile, title: null, wish };
  }
  if (!cardId) throw invalid(`cardId: is needed to pause a ${scope}`);
  const own = requireBoard(monitor, board ?? (await boardWith(monitor, cardId)));
  if (scope === 'wave') {
    const wave = own.waves.nameOf(cardId);
    if (!wave) throw new ApiError(404, 'wave_not_found', 'That card is in no wave.');
    return { scope, target: wave.root, title: wave.title, wish: { ...wish, board: own.slug } };
  }
  const { title, status } = await requireCard(own, cardId);
  if (status === 'done' || status === 'archived') throw new ApiError(409, 'not_possible', `The card is ${status}.`);
  return { scope, target: cardId, title, wish: { ...wish, board: own.slug } };
}

/** With no reconciler, another process is carrying out this home's intents. */
async function carryOut(monitor: ActionHost, reconciler: Reconciler | null): Promise<void> {
  reconciler?.pauses.writeGate();
  await ownTurn();
  monitor.refreshPauses();
  if (reconciler) await Promise.race([reconciler.pauses.settle(), sleep(ANSWER_WITHIN_MS, null, { ref: false })]);
}

export async function pause(
  monitor: ActionHost,
  reconciler: Reconciler | null,
  body: PauseBody,
  viewer: Viewer,
): Promise<{ id: number; detail: string }> {
  const by = askedBy(viewer, body);
  let id: number;
  try {
    requireWriter(monitor, viewer);
    const order = await orderFor(monitor, body, by.note);
    // A second click asks for nothing new.
    const asked = ({ actor, name }: Asker, { scope, target, wish }: PauseOrder): string =>
      JSON.stringify([actor, name, scope, target, wish]);
    const same = monitor
      .pauseIntents()
      .find((own) => own.action === 'pause' && !own.guardrail && asked(own, own) === asked(by, order));
    id = same?.id ?? recordPause(monitor, order, by);
  } catch (error) {
    refuse(
      filingBoard(monitor, body.board ?? null),
      [{ ...by, action: 'pause', at: monitor.now, cardId: body.cardId ?? '' }],
      error,
    );
  }
  await carryOut(monitor, reconciler);
  const made = listPauses(monitor).find((own) => own.id === id);
  return {
    id,
    detail: made ? `${scopeText(made)} is paused. ${made.trouble ?? effectText(made)}` : 'It has already been resumed.',
  };
}

/** The calls that were in flight have been counted since the pause began. */
function withPresentSpend(monitor: ActionHost, paused: Pause): Pause {
  const limits = [
    ...sharedLimits(monitor).map(({ limit }) => limit),
    ...monitor.boards.flatMap(
      (board) => board.state.assessment?.running.flatMap((run) => actingLimitsOn(board, run)) ?? [],
    ),
  ];
  const { limit } = paused;
  const spent = limits.find(({ key }) => key === limit?.key)?.spent ?? 0;
  return { ...paused, limit: limit && { ...limit, spent: Math.max(limit.spent, spent) } };
}

export async function resume(
  monitor: ActionHost,
  reconciler: Reconciler | null,
  pauseId: number,
  body: ResumeBody,
  viewer: Viewer,
): Promise<ResumeAnswer> {
  const by = askedBy(viewer, body);
  const paused = monitor.pauses().find(({ id }) => id === pauseId);
  const board = filingBoard(monitor, paused?.board ?? null);
  let id: number;
  try {
    requireWriter(monitor, viewer);
    if (!paused) throw new ApiError(404, 'pause_not_found', 'That pause has already ended, so nothing was changed.');
    id = recordResume(monitor, withPresentSpend(monitor, paused), by, body.more ?? paused.limit?.step ?? null);
  } catch (error) {
    refuse(
      board,
      [{ ...by, action: 'resume', at: monitor.now, cardId: paused?.cardId ?? '', title: paused?.title ?? null }],
      error,
    );
  }
  await carryOut(monitor, reconciler);
  const entry = board.ledger.audit({ since: monitor.now - 60 }).find((own) => own.id === id);
  return { ok: true, result: entry?.result === 'done' ? 'done' : 'pending', detail: entry?.detail ?? null };
}
