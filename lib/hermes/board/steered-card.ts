import { integer, text, word } from '@/lib/hermes/cells';
import { Connection } from '@/lib/hermes/connection';
import type { CardRow } from '@/lib/hermes/facts';
import { lastScheduling } from './card-details';
import { decodeCard, SELECT_CARDS } from './card-rows';
import { readGatewayRun, type GatewayRun } from './gateway-run';
import { runEvent } from './runs';

/** What an action needs to know of a card, read afresh. */
export interface SteeredCard extends CardRow {
  model: string | null;
  /** Its newest `scheduled` event. */
  scheduling: { eventId: number; runId: number | null } | null;
  /** The worker of its open run, or else of its last. */
  worker: WorkerClaim | null;
}

export interface WorkerClaim extends Pick<CardRow, 'claimLock' | 'workerPid' | 'workerFingerprint'> {
  cardId: string;
  runId: number;
  gateway: GatewayRun | null;
}

/** Closing a run erases its claim, but not its events. */
export function readWorkerClaim(board: Connection, cardId: string, runId: number | null): WorkerClaim | null {
  const spawned = runId === null ? null : runEvent(board, runId, 'spawned');
  if (runId === null || !spawned) return null;
  return {
    cardId,
    runId,
    claimLock: word(runEvent(board, runId, 'claimed')?.lock),
    workerPid: integer(spawned.pid),
    workerFingerprint: text(spawned.started_at),
    gateway: readGatewayRun(board, runId),
  };
}

export function readSteeredCard(board: Connection, cardId: string): SteeredCard | null {
  const row = board.get(`${SELECT_CARDS} WHERE t.id = ?`, cardId);
  if (!row) return null;
  const card = decodeCard(row);
  const { claimLock, workerPid, workerFingerprint, run } = card;
  return {
    ...card,
    model: text(board.value('SELECT model_override FROM {tasks} WHERE id = ?', cardId)),
    scheduling: lastScheduling(board, cardId),
    worker:
      card.status === 'running'
        ? run && {
            cardId,
            runId: run.id,
            claimLock,
            workerPid,
            workerFingerprint,
            gateway: readGatewayRun(board, run.id),
          }
        : readWorkerClaim(
            board,
            cardId,
            integer(board.value('SELECT max(id) FROM {task_runs} WHERE task_id = ?', cardId)),
          ),
  };
}

export function wasRunScheduled(board: Connection, runId: number): boolean {
  return runEvent(board, runId, 'scheduled') !== null;
}
