import { integer, json, text, time, word, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { CardDetails, CardRow, Run, StopEvent } from '@/lib/hermes/facts';
import { PULL_REQUEST_HOLD_SECONDS, RECENT_SUCCESS_SECONDS } from '@/lib/hermes/pure/constants';
import { PULL_REQUEST_URL } from '@/lib/hermes/pure/guards';
import type { Release } from '@/lib/hermes/releases';
import { keeperIn } from '@/lib/hermes/pure/keep-note';
import { redact } from '@/lib/util/redact';
import { createHash } from 'node:crypto';
import { readGatewayRun } from './gateway-run';
import { readRuns } from './runs';

const RUNS_KEPT = 50;
export const BEATS_KEPT = 240;
/** A guard that has just ended still explains why its card has not started. */
const LAPSED_GUARD_SECONDS = 86400;
/** How Hermes's goal loop words the blocks that it makes. */
const GOAL_LOOP_REASON = /^Goal-mode worker(?: exhausted its turn budget|'s output looked complete)/;

const NO_DETAILS: CardDetails = {
  runs: [],
  beats: [],
  keep: null,
  gateway: null,
  stop: null,
  stopMark: '',
  lastComment: null,
  lastMovedAt: null,
  scheduledEventId: null,
  pullRequestAt: null,
  unliftedSuccessAt: null,
  isRefusalExcused: false,
  ownChildren: [],
};

/** The worker's own heartbeats, newest first, and ours if that is the run's latest. */
export function readBeats(board: Connection, runId: number, limit: number): Pick<CardDetails, 'beats' | 'keep'> {
  const sql = `SELECT created_at, substr(payload, 1, 2000) AS payload FROM {task_events}
    WHERE run_id = ? AND kind = 'heartbeat' ORDER BY id DESC LIMIT ?`;
  const events = board.all(sql, runId, limit).flatMap(({ created_at, payload }) => {
    const at = time(created_at);
    return at === null ? [] : { at, by: payload === null ? null : keeperIn(word(json(payload).note)) };
  });
  const [{ at = 0, by = null } = {}] = events;
  return {
    beats: events.flatMap((own) => (own.by === null ? own.at : [])),
    keep: by === null ? null : { at, by: redact(by) },
  };
}

function decodeStop(event: Row | undefined): StopEvent | null {
  if (!event || !['blocked', 'gave_up', 'block_loop_detected'].includes(String(event.kind))) return null;
  const payload = json(event.payload);
  const isBreaker = event.kind === 'gave_up';
  const reason = word(isBreaker ? payload.error : payload.reason);
  return {
    at: time(event.created_at),
    by: isBreaker ? 'breaker' : event.kind === 'blocked' ? 'request' : 'block_loop',
    blockKind: word(payload.requested_kind) ?? word(payload.kind),
    isByGoalLoop: !isBreaker && GOAL_LOOP_REASON.test(reason ?? ''),
    text: reason === 'initial_status' ? null : reason,
    isProviderWall: payload.terminal_provider === true,
    failures: integer(payload.failures),
    isSystemic:
      payload.effective_limit === 1 &&
      payload.limit_source === 'dispatcher' &&
      payload.sticky === true &&
      payload.terminal_provider !== true,
  };
}

/** The newest event that stopped the card or let it go. `block_kind` is no guide: it outlives its block. */
function readStopOrRelease(board: Connection, cardId: string): Row | undefined {
  return board.get(
    `SELECT id, kind, payload, created_at FROM {task_events} WHERE id = (
       SELECT max(id) FROM {task_events} WHERE task_id = ?
       AND kind IN ('blocked', 'gave_up', 'block_loop_detected', 'unblocked', 'specified', 'decomposed')
         -- Labelling a block with a kind leaves its cause as it was.
         AND NOT (kind = 'blocked' AND coalesce(payload, '') GLOB '*"classified_in_place":*true*'))`,
    cardId,
  );
}

export function lastScheduling(board: Connection, cardId: string): { eventId: number; runId: number | null } | null {
  const event = board.get(
    `SELECT id, run_id FROM {task_events} WHERE task_id = ? AND kind = 'scheduled' ORDER BY id DESC LIMIT 1`,
    cardId,
  );
  return event ? { eventId: Number(event.id), runId: integer(event.run_id) } : null;
}

function readPullRequestAt(board: Connection, release: Release, cardId: string, now: number): number | null {
  const comments = board.all(
    'SELECT body, created_at FROM {task_comments} WHERE task_id = ? AND created_at >= ? ORDER BY created_at DESC',
    cardId,
    now - PULL_REQUEST_HOLD_SECONDS - LAPSED_GUARD_SECONDS,
  );
  const linkedAt = time(comments.find((comment) => PULL_REQUEST_URL.test(text(comment.body) ?? ''))?.created_at);
  if (linkedAt === null || !release.liftsPullRequestGuard) return linkedAt;
  const handovers = board.all(
    `SELECT kind, payload FROM {task_events} WHERE task_id = ? AND created_at > ?
     AND kind IN ('changes_requested', 'review_reopened', 'assigned')`,
    cardId,
    linkedAt,
  );
  const lifts = (event: Row): boolean => {
    const payload = json(event.payload);
    const isReassigned = word(payload.assignee) !== null && 'from' in payload && payload.from !== payload.assignee;
    return event.kind !== 'assigned' || (isReassigned && payload.source !== 'kanban.default_assignee');
  };
  return handovers.some(lifts) ? null : linkedAt;
}

function readUnliftedSuccessAt(board: Connection, cardId: string, runs: Run[], now: number): number | null {
  const completedAt = runs.find((run) => run.outcome === 'completed')?.endedAt ?? null;
  if (completedAt === null || completedAt < now - RECENT_SUCCESS_SECONDS - LAPSED_GUARD_SECONDS) return null;
  const requeued = board.get(
    `SELECT 1 FROM {task_events} WHERE task_id = ? AND created_at >= ?
     AND kind IN ('status', 'promoted', 'unblocked', 'reclaimed') LIMIT 1`,
    cardId,
    completedAt,
  );
  return requeued ? null : completedAt;
}

/** 0.22 holds a card on the error of a launch that the host refused, and 0.23 does not. Only the guard's event tells which. */
function isRefusalExcused(board: Connection, latest: Run | undefined): boolean {
  if (!latest?.hostRefusedLaunch) return false;
  const guarded = board.get(
    `SELECT payload FROM {task_events} WHERE task_id = ? AND created_at >= ? AND kind = 'respawn_guarded'
     ORDER BY created_at DESC LIMIT 1`,
    latest.cardId,
    latest.endedAt,
  );
  return json(guarded?.payload).reason !== 'blocker_auth';
}

function readOwnChildren(board: Connection, cardId: string): string[] {
  const sql = `SELECT c.id FROM {task_links} l CROSS JOIN {tasks} c ON c.id = l.child_id WHERE l.parent_id = ? AND EXISTS (
    SELECT 1 FROM {task_runs} r WHERE r.task_id = l.parent_id AND r.profile = c.created_by
    AND c.created_at BETWEEN r.started_at AND r.ended_at) ORDER BY c.id`;
  return board.all(sql, cardId).flatMap((row) => text(row.id) ?? []);
}

export function readCardDetails(board: Connection, release: Release, card: CardRow, now: number): CardDetails {
  const lastMovedAt = time(board.value('SELECT max(created_at) FROM {task_events} WHERE task_id = ?', card.id));
  if (card.status === 'todo') return { ...NO_DETAILS, lastMovedAt };

  const runs = readRuns(board, release, card.id, RUNS_KEPT)
    .filter((run) => run.endedAt !== null)
    .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0));
  if (card.status === 'running') {
    if (!card.run) return { ...NO_DETAILS, runs };
    return {
      ...NO_DETAILS,
      runs,
      ...readBeats(board, card.run.id, BEATS_KEPT),
      gateway: readGatewayRun(board, card.run.id),
    };
  }

  // A held card gains an event at every tick, so only stopped cards have their events searched.
  const isStopped = card.status === 'blocked' || card.status === 'triage';
  const event = isStopped ? readStopOrRelease(board, card.id) : undefined;
  const stop = decodeStop(event);
  const lastCommentSql = 'SELECT substr(body, 1, 2000) FROM {task_comments} WHERE task_id = ? ORDER BY id DESC LIMIT 1';
  const marked = [card.id, card.status, event?.id, event?.created_at, runs[0]?.id, card.lastError];
  return {
    ...NO_DETAILS,
    runs,
    lastMovedAt,
    stop,
    ownChildren: stop?.blockKind === 'dependency' ? readOwnChildren(board, card.id) : [],
    isRefusalExcused: isRefusalExcused(board, runs[0]),
    scheduledEventId: card.status === 'scheduled' ? (lastScheduling(board, card.id)?.eventId ?? null) : null,
    stopMark: createHash('sha256').update(JSON.stringify(marked)).digest('base64url').slice(0, 12),
    lastComment: isStopped ? text(board.value(lastCommentSql, card.id)) : null,
    pullRequestAt: readPullRequestAt(board, release, card.id, now),
    unliftedSuccessAt: readUnliftedSuccessAt(board, card.id, runs, now),
  };
}
