import type { CardAction } from '@/lib/contract/actions';
import { ApiError } from '@/lib/contract/errors';
import type { ActionBody } from '@/lib/contract/inputs';
import { startTicksOf } from '@/lib/hermes/host/processes';
import type { Hands } from '@/lib/hermes/write/hands';
import type { NewComment } from '@/lib/hermes/write/steer';
import type { ProvenWorker } from '@/lib/hermes/write/worker';
import type { BoardControls, BoardHandle, Boards } from '@/lib/monitor/handle';
import type { Guardrail } from '@/lib/rules/runs/guardrails';
import { allowsBulk } from '@/lib/rules/stops/groups';
import { isPresent } from '@/lib/util/collections';
import { barsOn, type Inspection } from './bars';

/** All that an action means to do. It is saved first, so that the next start can finish what a crash interrupts. */
export interface Plan {
  action: CardAction;
  cardId: string;
  at: number;
  /** The run to stop or nudge. */
  runId: number | null;
  /** A worker that must be gone before the card may run again. */
  worker: ProvenWorker | null;
  /** For a release, the event that began the hold. */
  holdEventId: number | null;
  comment: NewComment | null;
  profile: string | null;
  model: string | null;
  /** For a stopped card that a reassignment also frees. */
  blockId: string | null;
  guardrail: Guardrail | null;
  /** The Lapsewatch that is carrying it out. */
  owner: { pid: number; fingerprint: string };
}

export interface Order extends ActionBody {
  actor: string;
  guardrail?: Guardrail;
}

export const LATE_CLICK = 'That run has already ended, so nothing was changed.';

function checkReassignment(monitor: Boards, board: BoardControls, { profile, model }: Order): void {
  const invalid = (message: string): ApiError => new ApiError(400, 'invalid_request', message);
  if (!profile && !model) throw invalid('Name a profile or a model.');
  // Hermes does not check, and a typo would strand the card.
  if (profile && !usableProfiles(monitor, board).includes(profile))
    throw invalid(`“${profile}” is not a Hermes profile.`);
  if (model && !board.state.context?.release.setsModel) {
    throw new ApiError(
      409,
      'unsupported',
      'This Hermes release cannot set a card’s model. Choose a profile that has it.',
    );
  }
}

export function usableProfiles({ config }: Boards, { state }: BoardHandle): string[] {
  const unusable = state.context?.release.needsProfileIdentity ? config.emptyProfiles : [];
  return (config.profiles ?? []).filter((profile) => !unusable.includes(profile));
}

/** Throws unless the order can be carried out on the card as it is now. */
export function planFor(
  monitor: Boards,
  board: BoardControls,
  inspection: Inspection,
  order: Order,
  hands: Hands,
): Plan {
  const { action } = order;
  const { card, leftover } = inspection;
  const currentRunId = card.status === 'running' ? (card.run?.id ?? null) : null;
  const runId = action === 'end_worker' ? (leftover?.runId ?? null) : currentRunId;
  if (isPresent(order.runId) && order.runId !== runId) throw new ApiError(409, 'stale_run', LATE_CLICK);
  const note = order.note?.trim().toWellFormed();
  if (action === 'nudge' && !note) throw new ApiError(400, 'invalid_request', 'A nudge needs a note.');
  if (action === 'reassign') checkReassignment(monitor, board, order);
  const bar = barsOn(board, inspection, hands)[action];
  if (bar) throw new ApiError(409, 'not_possible', [bar.reason, bar.command].filter(Boolean).join(' '));

  const { proof } = (action === 'end_worker' && leftover) || inspection;
  const worker = 'worker' in proof ? proof.worker : null;
  // Scheduling a card in Hermes leaves its worker running. A job that a finished worker left behind may be wanted.
  const isEnded = action === 'release' ? worker?.processes[0]?.command === null : action !== 'nudge' && runId !== null;
  const stop = board.state.assessment?.stopped.find(({ id }) => id === card.id);
  return {
    action,
    runId,
    cardId: card.id,
    at: monitor.now,
    worker: isEnded ? worker : null,
    holdEventId: card.scheduling?.eventId ?? null,
    // A worker skips comments that bear its own profile's name.
    comment: note ? { author: `${order.name?.toWellFormed() || order.actor} via Lapsewatch`, body: note } : null,
    profile: action === 'reassign' ? order.profile || null : null,
    model: action === 'reassign' ? order.model || null : null,
    blockId: stop?.status === 'blocked' && allowsBulk(stop.cause) ? stop.blockId : null,
    guardrail: order.guardrail ?? null,
    owner: { pid: process.pid, fingerprint: String(startTicksOf(process.pid) ?? '') },
  };
}
