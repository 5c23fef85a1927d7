import { duration } from '@/lib/util/format';
import type { Bar, Controls } from '@/lib/contract/actions';
import { noSuchCard } from '@/lib/contract/errors';
import { readSteeredCard, readWorkerClaim, type SteeredCard, type WorkerClaim } from '@/lib/hermes/board/steered-card';
import { assignCommand, holdCommand, keepCommand, reclaimCommand } from '@/lib/hermes/pure/commands';
import type { Hands } from '@/lib/hermes/write/hands';
import { canParkIdle } from '@/lib/hermes/write/steer';
import type { Proof } from '@/lib/hermes/write/worker';
import type { BoardControls } from '@/lib/monitor/handle';
import { LEFTOVER_QUIET_SECONDS } from '@/lib/rules/runs/leftovers';

/** A card as an action finds it, with what can be proved of its workers. */
export interface Inspection {
  card: SteeredCard;
  /** Of the open run's worker, or else the last run's. */
  proof: Proof;
  leftover: { runId: number; claim: WorkerClaim | null; proof: Proof } | null;
}

/** `leftoverRunId` chooses among several workers that have outlived their runs. */
export async function inspect(
  board: BoardControls,
  cardId: string,
  hands: Hands,
  leftoverRunId?: number | null,
): Promise<Inspection> {
  const strays = board.state.conditions.filter(({ kind, card }) => kind === 'leftover_worker' && card?.id === cardId);
  const { runId = null } = strays.find((stray) => stray.runId === leftoverRunId) ?? strays[0] ?? {};
  const [card, claim] = await board.read(
    (file) => [readSteeredCard(file, cardId), readWorkerClaim(file, cardId, runId)] as const,
  );
  if (!card) throw noSuchCard(cardId);
  const prove = (own: WorkerClaim | null): Proof =>
    own ? hands.prove(board, own) : { refusal: 'The board does not name its worker.' };
  return { card, proof: prove(card.worker), leftover: runId === null ? null : { runId, claim, proof: prove(claim) } };
}

const bar = (reason: string, command: string | null = null): Bar => ({ reason, command });

/** A worker that lives on soon shows it. */
const NEXT_CALL_SECONDS = 60;
const NO_HERMES =
  'No hermes command that works was found. Name it with the hermes_command setting, or run this on the host.';

/** On 0.23 the claim's process is only a client, and a frozen agent outlasts it. */
const pidsOf = ({ workerPid, gateway }: WorkerClaim): number[] =>
  [workerPid, gateway?.agentPid].flatMap((pid) => (pid && pid > 1 && pid !== gateway?.pid ? pid : []));

function stopBar(board: BoardControls, { card: { id, worker }, proof }: Inspection, hands: Hands): Bar | null {
  const command = worker?.workerPid
    ? [holdCommand(board.slug, id, worker.runId, worker.workerPid), ...pidsOf(worker).slice(1)].join(' ')
    : reclaimCommand(board.slug, id);
  if ('refusal' in proof)
    return bar(`It cannot be stopped from here. ${proof.refusal} Run this where Hermes runs.`, command);
  return hands.hasHermes() ? null : bar(NO_HERMES, command);
}

function nudgeBar(board: BoardControls, { id, run, worker }: SteeredCard): Bar | null {
  if (!board.state.context?.release.passesCommentsOn)
    return bar('This Hermes release does not pass a comment on to a running worker. Retry with a note instead.');
  if (!worker?.gateway) return null;
  if (worker.gateway.exitCode !== null) return bar('Its agent has finished, so a nudge would never reach it.');
  const hasBegun =
    board.state.assessment?.running.find(({ runId }) => runId === run?.id)?.lastHeartbeatAt ||
    board.sessionOf(id)?.tail.hasReplied;
  return hasBegun ? null : bar('Its agent has not begun to work, and Hermes drops a nudge that is sent before then.');
}

function keepBar({ state, slug }: BoardControls, { id, run }: SteeredCard, hands: Hands): Bar | null {
  const seen = state.assessment?.running.find(({ runId }) => runId === run?.id);
  if (!seen || seen.keepBar) return bar(seen?.keepBar ?? 'Its run has not been read yet.');
  return hands.hasHermes() ? null : bar(NO_HERMES, keepCommand(slug, id));
}

function leftoverBar({ leftover }: Inspection): Bar | null {
  if (!leftover) return bar('No worker of this card has outlived its run.');
  if (!('refusal' in leftover.proof)) return null;
  const pids = leftover.claim ? pidsOf(leftover.claim) : [];
  const advice = pids.length > 0 ? ' Where Hermes runs, check that this is still its process, and end it.' : '';
  return bar(
    `It cannot be ended from here. ${leftover.proof.refusal}${advice}`,
    advice ? `kill ${pids.join(' ')}` : null,
  );
}

/** A second worker must not start beside one that cannot be ended from here and that seems to go on. */
function releaseBar(board: BoardControls, { card: { id, worker, scheduling }, proof }: Inspection): Bar | null {
  const session = 'refusal' in proof && worker ? board.lastSessionOf(id) : null;
  const wasEndedHere = board.ledger
    .audit({ cardId: id, limit: 20 })
    .some(({ eventId, priorRunId }) => eventId === scheduling?.eventId && priorRunId === worker?.runId);
  if (!session || !worker || session.tail.hasFinished || wasEndedHere) return null;
  const lastAt = session.tail.newestAt ?? 0;
  const clearsAt = lastAt > session.endedAt ? lastAt + LEFTOVER_QUIET_SECONDS : session.endedAt + NEXT_CALL_SECONDS;
  const left = clearsAt - board.state.snapshot.now;
  if (left <= 0) return null;
  return bar(
    `Its last worker may still be going, and cannot be reached from here. End it where Hermes runs; the card can be released once its session has stayed quiet for another ${duration(left)}.`,
    `kill ${pidsOf(worker).join(' ')}`,
  );
}

/** For each action, why this card cannot take it now. */
export function barsOn(board: BoardControls, inspection: Inspection, hands: Hands): Controls['bars'] {
  const { card } = inspection;
  const { status } = card;
  const inapplicable = bar(`The card is ${status}.`);
  const end_worker = leftoverBar(inspection);
  if (status === 'running') {
    const stop = stopBar(board, inspection, hands);
    return {
      nudge: nudgeBar(board, card),
      retry: stop,
      hold: stop,
      reassign: stop,
      release: inapplicable,
      end_worker,
      keep: keepBar(board, card, hands),
    };
  }
  const waiting = board.state.assessment?.waiting.find(({ id }) => id === card.id);
  const reassign = hands.hasHermes() ? null : bar(NO_HERMES, assignCommand(board.slug, card.id, 'PROFILE'));
  return {
    keep: inapplicable,
    nudge: inapplicable,
    retry: inapplicable,
    hold: canParkIdle(card) || waiting?.isParked ? null : inapplicable,
    release: waiting?.isParked
      ? bar('A pause has parked it. Resume that, and it goes back to ready.')
      : status === 'scheduled'
        ? releaseBar(board, inspection)
        : inapplicable,
    reassign: status === 'done' || status === 'archived' ? inapplicable : reassign,
    end_worker,
  };
}
