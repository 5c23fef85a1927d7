// What a finishing run said, and what its card went through on the way. Hermes's gc erases the latter.
import { json, text, time, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Run } from '@/lib/hermes/facts';
import { bookedError } from '@/lib/hermes/pure/error-text';
import { firstLineOf, readRisk } from './handoff';
import { runTimes } from './runs';

export type CardState = 'queued' | 'running' | 'rateLimited' | 'waitingForPerson';

/** The card was in this state from `at` until the next step. */
export interface Step {
  at: number;
  state: CardState;
}

export interface Finish {
  /** First lines, redacted. */
  result: string | null;
  risk: string | null;
  /** One of them repeats the error of an earlier run. */
  quotesError: boolean;
  /** From the card's creation, or its reopening, to the finishing run. Empty where the board no longer shows them. */
  steps: Step[];
}

const PERSONS_STATUSES: unknown[] = ['blocked', 'triage', 'scheduled'];
const STOPPING_EVENTS = ['blocked', 'gave_up', 'block_loop_detected', 'scheduled'];
const FREEING_EVENTS = ['unblocked', 'promoted', 'promoted_manual', 'specified', 'decomposed', 'dependency_wait'];
const MOVES = [...STOPPING_EVENTS, ...FREEING_EVENTS, 'created', 'status', 'review_reopened'];
/** An error is recognised by its start. */
const QUOTED_LENGTH = 40;

function stateAfterEvent({ kind, payload }: Row): CardState {
  const hasStatus = kind === 'created' || kind === 'status';
  const isStopped = hasStatus ? PERSONS_STATUSES.includes(json(payload).status) : STOPPING_EVENTS.includes(`${kind}`);
  return isStopped || kind === 'respawn_guarded' ? 'waitingForPerson' : 'queued';
}

function stateAfterRun({ outcome }: Row): CardState {
  if (outcome === 'rate_limited') return 'rateLimited';
  return STOPPING_EVENTS.includes(`${outcome}`) ? 'waitingForPerson' : 'queued';
}

/** Only the gaps between runs are read, which spares a long run's heartbeats. */
function movesBetween(board: Connection, cardId: string, from: number, to: number): Step[] {
  const rows = board.all(
    `SELECT kind, substr(payload, 1, 4000) AS payload, created_at FROM {task_events}
     WHERE task_id = ? AND created_at BETWEEN ? AND ? AND (kind IN (${MOVES.map((kind) => `'${kind}'`).join(', ')})
       OR (kind = 'respawn_guarded' AND instr(payload, 'blocker_auth'))) ORDER BY created_at, id`,
    cardId,
    from,
    to,
  );
  return rows.map((row) => ({ at: time(row.created_at) ?? from, state: stateAfterEvent(row) }));
}

export function readFinish(board: Connection, run: Run, card: Row, hasItsEvents: boolean): Finish {
  const { cardId, id, startedAt } = run;
  const lastFinish = board.get(
    `SELECT id, ended_at FROM {task_runs} WHERE task_id = ? AND id < ? AND outcome = 'completed' ORDER BY started_at DESC LIMIT 1`,
    cardId,
    id,
  );
  const earlier = board.all(
    `SELECT started_at, ended_at, outcome, substr(error, 1, 2000) AS error FROM {task_runs}
     WHERE task_id = ? AND id > ? AND id < ? ORDER BY id`,
    cardId,
    lastFinish?.id ?? -1,
    id,
  );
  const summary = run.summary ?? text(card.result) ?? '';
  const said = `${summary} ${JSON.stringify(run.metadata.residual_risk)}`;
  const errors = earlier.flatMap(({ error }) => bookedError(text(error) ?? '').slice(0, QUOTED_LENGTH) || []);
  const words = {
    result: firstLineOf(summary),
    risk: readRisk(run.metadata),
    quotesError: errors.some((error) => said.includes(error)),
  };

  let from = lastFinish ? time(lastFinish.ended_at) : time(card.created_at);
  if (from === null || !hasItsEvents) return { ...words, steps: [] };
  const steps: Step[] = lastFinish ? [] : [{ at: from, state: 'queued' }];
  const stepsUpTo = (since: number, start: number): Step[] => [
    ...movesBetween(board, cardId, since, start),
    { at: start, state: 'running' },
  ];
  for (const row of earlier) {
    const times = runTimes(row);
    for (const step of stepsUpTo(from, times.startedAt)) steps.push(step);
    from = times.endedAt ?? times.startedAt;
    steps.push({ at: from, state: stateAfterRun(row) });
  }
  return { ...words, steps: steps.concat(stepsUpTo(from, startedAt)) };
}
