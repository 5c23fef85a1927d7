// Reads history in small batches by id, the only order that Hermes indexes.
import { integer, json, record, text, time, word, words, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Run } from '@/lib/hermes/facts';
import { releaseOf } from '@/lib/hermes/releases';
import { titleColumn, titleOf } from './card-rows';
import { readHandoff, type Handoff } from './handoff';
import { decodeRun, RUN_COLUMNS, runEvent } from './runs';

const RUN_BATCH = 200;
const EVENT_BATCH = 5000;
const BLACKBOARD_PREFIX = '[swarm:blackboard] ';

/** How far a table has been copied. The mark shows whether that id still names the same row. */
export interface Cursor {
  id: number;
  mark: string;
}

export const START: Cursor = { id: 0, mark: '' };

export interface Wave {
  rootId: string;
  kind: 'swarm' | 'decomposition';
  cardIds: string[];
}

export interface HistoryRun extends Run {
  title: string;
  tenant: string | null;
  handoff: Handoff | null;
  /** What the board says about the run's session. */
  admittedSessionId: string | null;
  admittedStateFile: string | null;
  reportedSessionId: string | null;
  wave: Wave | null;
}

export interface CardEvent {
  id: number;
  cardId: string;
  title: string;
  at: number;
  kind: 'block' | 'unblock';
}

const SELECT_RUNS = `SELECT ${RUN_COLUMNS}, ${titleColumn('t')} AS title, substr(t.tenant, 1, 100) AS tenant
  FROM {task_runs} r LEFT JOIN {tasks} t ON t.id = r.task_id`;
const TIME_COLUMN = { task_runs: 'started_at', task_events: 'created_at' };
type Table = keyof typeof TIME_COLUMN;

function cursorAt(board: Connection, table: Table, id: number): Cursor {
  const row = board.get(`SELECT task_id, ${TIME_COLUMN[table]} AS at FROM {${table}} WHERE id = ?`, id);
  return row ? { id, mark: `${text(row.task_id)}@${text(row.at)}` } : START;
}

/** Ids restart when a board is recreated or restored. Copying is idempotent, so the answer is to start again. */
export function verifyCursor(board: Connection, table: Table, cursor: Cursor): Cursor {
  return cursorAt(board, table, cursor.id).mark === cursor.mark ? cursor : START;
}

function readSwarm(board: Connection, rootId: string): Wave | null {
  const topology = board
    .all('SELECT body FROM {task_comments} WHERE task_id = ? ORDER BY id LIMIT 50', rootId)
    .map((comment) => text(comment.body) ?? '')
    .filter((body) => body.startsWith(BLACKBOARD_PREFIX))
    .map((body) => json(body.slice(BLACKBOARD_PREFIX.length)))
    .find((entry) => entry.key === 'topology');
  if (!topology) return null;
  const value = record(topology.value);
  return { rootId, kind: 'swarm', cardIds: [value.worker_ids, value.verifier_id, value.synthesizer_id].flatMap(words) };
}

function decodeHistoryRuns(board: Connection, rows: Row[]): HistoryRun[] {
  const release = releaseOf(board);
  return rows.map((row) => {
    const run = decodeRun(board, release, row);
    const admitted = runEvent(board, run.id, 'owner_admitted');
    return {
      ...run,
      title: titleOf(row.title),
      tenant: text(row.tenant),
      handoff: run.ending === 'completed' && run.hadWorker ? readHandoff(run.metadata) : null,
      admittedSessionId: word(admitted?.session_id),
      admittedStateFile: word(admitted?.db),
      reportedSessionId: word(run.metadata.worker_session_id),
      wave: run.metadata.kind === 'kanban_swarm_v1' ? readSwarm(board, run.cardId) : null,
    };
  });
}

export function readRunBatch(
  board: Connection,
  after: Cursor,
): { runs: HistoryRun[]; cursor: Cursor; isLast: boolean } {
  const rows = board.all(`${SELECT_RUNS} WHERE r.id > ? ORDER BY r.id LIMIT ${RUN_BATCH}`, after.id);
  const runs = decodeHistoryRuns(board, rows);
  const last = runs.at(-1);
  return { runs, cursor: last ? cursorAt(board, 'task_runs', last.id) : after, isLast: rows.length < RUN_BATCH };
}

/** One card's newest runs, oldest first, for when they are wanted before the batches reach them. */
export function readCardRuns(board: Connection, cardId: string): HistoryRun[] {
  const rows = board.all(`${SELECT_RUNS} WHERE r.task_id = ? ORDER BY r.id DESC LIMIT ${RUN_BATCH}`, cardId);
  return decodeHistoryRuns(board, rows.reverse());
}

/** Runs close out of id order. Of those last seen open, which have closed, and which are no longer on the board? */
export function revisitRuns<Open extends Pick<Run, 'id' | 'cardId' | 'startedAt'>>(
  board: Connection,
  open: Open[],
): { closed: HistoryRun[]; gone: Open[] } {
  const rows = board.all(
    `SELECT id, substr(task_id, 1, 200) AS task_id, started_at, ended_at IS NULL AND outcome IS NULL AS is_open FROM {task_runs}
     WHERE id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(open.map((run) => run.id)),
  );
  const byId = new Map(rows.map((row) => [integer(row.id), row]));
  const gone = open.filter((run) => {
    const row = byId.get(run.id);
    return !row || text(row.task_id) !== run.cardId || (time(row.started_at) ?? 0) !== run.startedAt;
  });
  const closedRows = rows
    .filter((row) => !row.is_open)
    .flatMap((row) => board.all(`${SELECT_RUNS} WHERE r.id = ?`, row.id));
  return { closed: decodeHistoryRuns(board, closedRows), gone };
}

/** An explicit block usually closes a run, and is counted from that. The breaker's never does. */
function isBlockWithoutRun(board: Connection, event: Row): boolean {
  if (event.kind === 'gave_up') return true;
  if (json(event.payload).classified_in_place) return false;
  return !board.get(
    `SELECT 1 FROM {task_runs} WHERE task_id = ? AND outcome = 'blocked' AND (id = ? OR abs(ended_at - ?) <= 1)`,
    event.task_id,
    event.run_id,
    event.created_at,
  );
}

export function readEventBatch(
  board: Connection,
  after: Cursor,
): { events: CardEvent[]; waves: Wave[]; cursor: Cursor; isLast: boolean } {
  const batchEnd = integer(
    board.value(`SELECT id FROM {task_events} WHERE id > ? ORDER BY id LIMIT 1 OFFSET ${EVENT_BATCH - 1}`, after.id),
  );
  const lastId = batchEnd ?? integer(board.value('SELECT max(id) FROM {task_events}')) ?? 0;
  const rows = board.all(
    `SELECT e.id, e.task_id, e.run_id, e.kind, e.payload, e.created_at, ${titleColumn('t')} AS title
     FROM {task_events} e LEFT JOIN {tasks} t ON t.id = e.task_id
     WHERE e.id > ? AND e.id <= ? AND e.kind IN ('blocked', 'block_loop_detected', 'gave_up', 'unblocked', 'decomposed')`,
    after.id,
    lastId,
  );
  const events: CardEvent[] = [];
  const waves: Wave[] = [];
  for (const row of rows) {
    const cardId = text(row.task_id) ?? '';
    const event = { id: integer(row.id) ?? 0, cardId, title: titleOf(row.title), at: time(row.created_at) ?? 0 };
    if (row.kind === 'decomposed') {
      waves.push({ rootId: cardId, kind: 'decomposition', cardIds: words(json(row.payload).child_ids) });
    } else if (row.kind === 'unblocked') events.push({ ...event, kind: 'unblock' });
    else if (isBlockWithoutRun(board, row)) events.push({ ...event, kind: 'block' });
  }
  return { events, waves, cursor: cursorAt(board, 'task_events', lastId), isLast: batchEnd === null };
}

/** Whether an unblock that was recorded just before a crash reached the board. */
export function hasUnblockEvent(board: Connection, event: { eventId: number; cardId: string; at: number }): boolean {
  const sql = `SELECT created_at FROM {task_events} WHERE id = ? AND task_id = ? AND kind = 'unblocked'`;
  return time(board.value(sql, event.eventId, event.cardId)) === event.at;
}
