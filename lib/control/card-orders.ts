// Checks an order against the card as it is, and records it as an intent.
import type { Seen } from '@/lib/contract/actions';
import { VERBS, whoIs } from '@/lib/contract/audit-words';
import { ApiError, invalid } from '@/lib/contract/errors';
import type { ActionBody } from '@/lib/contract/inputs';
import type { Intent } from '@/lib/contract/intents';
import type { SteeredCard } from '@/lib/hermes/board/steered-card';
import type { BoardControls, BoardHandle, Boards } from '@/lib/monitor/handle';
import { usdText } from '@/lib/rules/spend/wording';
import { allowsBulk } from '@/lib/rules/stops/groups';
import type { NewAuditRecord } from '@/lib/store/audit';
import { addIntent, saveIntent } from '@/lib/store/intents';
import { isPresent } from '@/lib/util/collections';
import { duration } from '@/lib/util/format';
import { barsOn, type Inspection } from './bars';
import { LATE_CLICK, type CardWish } from './card-pass';
import type { Reconciler } from './reconciler';

export type Order = Omit<ActionBody, 'name' | 'note'> & Pick<NewAuditRecord, 'actor' | 'name' | 'note'>;

const RECENT_SECONDS = 3600;
export const seenOf = ({ status, assignee, model, scheduling }: SteeredCard): Seen => ({
  status,
  model,
  profile: assignee,
  holdId: status === 'scheduled' ? (scheduling?.eventId ?? null) : null,
});

export const isGuarded = ({ state }: BoardHandle, cardId: string): boolean =>
  state.assessment?.waiting.some(({ id, reason }) => id === cardId && reason === 'blocker_auth') ?? false;

export function usableProfiles({ config }: Boards, { state }: BoardHandle): string[] {
  const unusable = state.context?.release.needsProfileIdentity ? config.emptyProfiles : [];
  return (config.profiles ?? []).filter((profile) => !unusable.includes(profile));
}

/** Who last moved the card, and where it is now. */
export function whoDidWhat({ ledger }: BoardHandle, { id, status, assignee }: SteeredCard, now: number): string {
  const last = ledger
    .audit({ cardId: id, since: now - RECENT_SECONDS, limit: 20 })
    .find(
      ({ action, result }) =>
        ['done', 'unblocked', 'elsewhere'].includes(result) && !['nudge', 'acknowledge'].includes(action),
    );
  const where = `It is now ${status}${assignee ? `, with ${assignee}` : ''}.`;
  return last ? `${whoIs(last)} ${VERBS[last.action][1]} ${duration(now - last.at)} ago. ${where}` : where;
}

function checkReassignment(monitor: Boards, board: BoardControls, card: SteeredCard, { profile, model }: Order): void {
  if (!profile && !model) throw invalid('Name a profile or a model.');
  // Hermes does not check, and a typo would strand the card.
  if (profile && !usableProfiles(monitor, board).includes(profile))
    throw invalid(`“${profile}” is not a Hermes profile.`);
  if (model && !board.state.context?.release.setsModel)
    throw new ApiError(
      409,
      'unsupported',
      'This Hermes release cannot set a card’s model. Choose a profile that has it.',
    );
  const differs = (profile && profile !== card.assignee) || (model && model !== (card.model ?? 'none'));
  if (!differs && !isGuarded(board, card.id))
    throw new ApiError(409, 'no_change', 'It already has that profile and model, so nothing was changed.');
}

/** What the audit keeps of the card as it was. */
function stateBefore(board: BoardControls, card: SteeredCard, { action, profile, model }: Order): string | null {
  const run = board.state.assessment?.running.find(({ id }) => id === card.id);
  const named = (own: string | null): string => (own && own !== 'none' ? `the model ${own}` : 'its own model');
  const sentences = [
    action === 'reassign' &&
      `From ${card.assignee ?? 'nobody'} on ${named(card.model)} to ${profile || card.assignee || 'nobody'} on ${named(model || card.model)}.`,
    run?.concern && `The card ${run.concern.predicate}.`,
    run?.spend?.usd ? `This run had cost ${usdText(run.spend)}.` : null,
  ];
  return (action !== 'end_worker' && sentences.filter(Boolean).join(' ')) || null;
}

/** Throws unless the order fits the card as it is now. Nothing is awaited, so of two orders at once the second sees the first. */
export function recordOrder(
  monitor: Boards,
  reconciler: Reconciler,
  board: BoardControls,
  inspection: Inspection,
  order: Order,
): number {
  const { card, leftover } = inspection;
  const { action, actor, name, note } = order;
  const { now } = monitor;
  const stops = (own: string): boolean => !['nudge', 'keep', 'end_worker'].includes(own);
  const rivals = board.ledger
    .intents()
    .filter(
      (open) =>
        open.scope === 'card' &&
        open.target === card.id &&
        (stops(open.action) ? action !== 'end_worker' : open.action === action && action !== 'nudge'),
    );
  const busy = rivals.find(({ id, trouble }) => trouble === null || reconciler.isDriving(id) || !stops(action));
  if (busy)
    throw new ApiError(
      409,
      'busy',
      `${whoIs(busy)} has asked to ${VERBS[busy.action][0]}, and that is still under way.`,
    );

  const currentRunId = card.status === 'running' ? (card.run?.id ?? null) : null;
  const runId = action === 'end_worker' ? (leftover?.runId ?? null) : currentRunId;
  const seen = seenOf(card);
  if (isPresent(order.runId) && order.runId !== runId)
    throw new ApiError(409, 'stale_run', `${LATE_CLICK} ${whoDidWhat(board, card, now)}`);
  if (Object.entries(order.seen ?? {}).some(([key, value]) => value !== seen[key as keyof Seen]))
    throw new ApiError(
      409,
      'card_moved',
      `The card has changed since you looked, so nothing was done. ${whoDidWhat(board, card, now)}`,
    );
  if (action === 'nudge' && !note) throw invalid('A nudge needs a note.');
  if (action === 'reassign') checkReassignment(monitor, board, card, order);
  const bar = barsOn(board, inspection, reconciler.hands)[action];
  if (bar) throw new ApiError(409, 'not_possible', [bar.reason, bar.command].filter(Boolean).join(' '));

  const stop = board.state.assessment?.stopped.find(({ id }) => id === card.id);
  const [replaced] = rivals.filter(
    (rival) => rival.action === 'retry' || rival.action === 'reassign',
  ) as Intent<CardWish>[];
  const wish: CardWish = {
    releases:
      action === 'reassign' &&
      card.status === 'scheduled' &&
      (replaced?.wish.releases || (isPresent(replaced?.wish.runId) && replaced.wish.runId === card.scheduling?.runId)),
    runId,
    afterEventId: card.lastEventId,
    holdEventId: seen.holdId,
    // A worker skips comments that bear its own profile's name.
    comment: note ? { author: `${name || actor} via Lapsewatch`, body: note } : (replaced?.wish.comment ?? null),
    profile: (action === 'reassign' && order.profile) || null,
    model: (action === 'reassign' && order.model) || null,
    unblocks: stop?.status === 'blocked' && allowsBulk(stop.cause),
  };
  const entry = {
    ...{ action, actor, name, note, at: now, cardId: card.id, title: card.title },
    ...{ profile: wish.profile ?? card.assignee, priorRunId: runId, priorReason: stateBefore(board, card, order) },
  };
  return board.record((store, boardId) => {
    // An action that is stuck gives way to a person's next one.
    for (const rival of rivals)
      saveIntent(store, rival, {
        result: 'overtaken',
        detail: `${rival.trouble} Then ${name || actor} asked to ${VERBS[action][0]} instead.`,
      });
    return addIntent(store, boardId, entry, { scope: 'card', target: card.id, wish });
  });
}
