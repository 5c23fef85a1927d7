import { keeperIn } from '@/lib/hermes/pure/keep-note';
import { integer, json, text, time, word, type Row } from '@/lib/hermes/cells';
import { Connection } from '@/lib/hermes/connection';
import type { CardRow, GatewayRun } from '@/lib/hermes/facts';
import { lastScheduling } from './card-details';
import { decodeCard, SELECT_CARDS } from './card-rows';
import { readGatewayRun } from './gateway-run';
import { runEvent } from './runs';

/** What an action needs to know of a card, read afresh. */
export interface SteeredCard extends CardRow {
  model: string | null;
  /** The board's newest. */
  lastEventId: number;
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
    lastEventId: integer(board.value('SELECT max(id) FROM {task_events}')) ?? 0,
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

/** The event with which this run was stopped and its card parked. */
export function schedulingOfRun(board: Connection, cardId: string, runId: number): number | null {
  const sql = `SELECT max(id) FROM {task_events} WHERE run_id = ? AND task_id = ? AND kind = 'scheduled'`;
  return integer(board.value(sql, runId, cardId));
}

/** Names an event that was about to be committed. If the write was rolled back, another may have taken its id. */
export interface Receipt {
  eventId: number;
  at?: number;
}

export function hasEvent(board: Connection, cardId: string, kind: string, { eventId, at }: Receipt): boolean {
  const event = board.get(
    'SELECT created_at FROM {task_events} WHERE id = ? AND task_id = ? AND kind = ?',
    eventId,
    cardId,
    kind,
  );
  return event !== undefined && (at === undefined || time(event.created_at) === at);
}

/** The profiles and models that the card has been given since an event or, failing that, since a time. */
export function assignmentsSince(
  board: Connection,
  cardId: string,
  eventId: number | null,
  at: number,
): { profile: string[]; model: string[] } {
  const events = board.all(
    `SELECT kind, payload FROM {task_events} WHERE task_id = @cardId AND kind IN ('assigned', 'model_override_set')
     AND coalesce(id > @eventId, created_at >= @at)`,
    { cardId, eventId, at },
  );
  const payloads = (kind: string): Row[] =>
    events.filter((event) => event.kind === kind).map(({ payload }) => json(payload));
  return {
    // With a source, it is the dispatcher filling in its default.
    profile: payloads('assigned').flatMap(({ assignee, source }) => (source ? [] : (word(assignee) ?? []))),
    model: payloads('model_override_set').map(({ model }) => word(model) ?? 'none'),
  };
}

export const wasReviewRun = (board: Connection, runId: number): boolean =>
  runEvent(board, runId, 'claimed')?.source_status === 'review';

export function wasKeptSince(board: Connection, runId: number, eventId: number | null, at: number): boolean {
  const sql = `SELECT payload FROM {task_events} WHERE run_id = @runId AND kind = 'heartbeat' AND payload IS NOT NULL
    AND coalesce(id > @eventId, created_at >= @at)`;
  return board.all(sql, { runId, eventId, at }).some(({ payload }) => keeperIn(word(json(payload).note)) !== null);
}
