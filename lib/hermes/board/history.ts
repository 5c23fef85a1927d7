// Reads history in small batches by id, the only order that Hermes indexes.
import { integer, json, text, time, word, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Run } from '@/lib/hermes/facts';
import { releaseOf } from '@/lib/hermes/releases';
import { titleColumn, titleOf } from './card-rows';
import { readFinish, type Finish } from './finish';
import { readHandoff, type Handoff } from './handoff';
import { lineageInEvent, readDecomposition, readSwarm, type Lineage } from './lineage';
import { decodeRun, RUN_COLUMNS, runEvent, runTimes } from './runs';

const RUN_BATCH = 200;
const EVENT_BATCH = 5000;

/** How far a table has been copied. The mark shows whether that id still names the same row. */
export interface Cursor {
  id: number;
  mark: string;
}

export const START: Cursor = { id: 0, mark: '' };

export interface HistoryRun extends Run {
  title: string;
  tenant: string | null;
  handoff: Handoff | null;
  finish: Finish | null;
  /** The allowance of model calls that it used up. */
  turnCap: number | null;
  /** What the board says about the run's session. */
  admittedSessionId: string | null;
  admittedStateFile: string | null;
  reportedSessionId: string | null;
  lineage: Lineage[];
  /** Hermes's gc has not yet taken the events that its ending is read from. */
  hasItsEvents: boolean;
  /** It is the card's first, or a person or a finished parent has changed something since the one before. */
  isFreshStart: boolean;
}

/** What identifies a run wherever its file lies. */
export type RunKey = Pick<Run, 'id' | 'cardId' | 'startedAt'>;

export interface CardEvent {
  id: number;
  cardId: string;
  title: string;
  at: number;
  /** `no_block` looks like a block and is none: the card was made in that status, as a swarm's root is. */
  kind: 'block' | 'unblock' | 'no_block';
}

const SELECT_RUNS = `SELECT ${RUN_COLUMNS}, ${titleColumn('t')} AS title, substr(t.tenant, 1, 100) AS tenant,
  t.created_at, substr(t.result, 1, 4000) AS result
  FROM {task_runs} r LEFT JOIN {tasks} t ON t.id = r.task_id`;
const MARKS = { task_runs: 'started_at', task_events: `created_at || ' ' || kind` };
type Table = keyof typeof MARKS;

export function cursorAt(board: Connection, table: Table, id: number): Cursor {
  const row = board.get(`SELECT task_id, ${MARKS[table]} AS mark FROM {${table}} WHERE id = ?`, id);
  return row ? { id, mark: `${text(row.task_id)}@${text(row.mark)}` } : START;
}

/** Ids restart when a board is recreated or restored. Copying is idempotent, so the answer is to start again. */
export function verifyCursor(board: Connection, table: Table, cursor: Cursor): Cursor {
  return cursorAt(board, table, cursor.id).mark === cursor.mark ? cursor : START;
}

function isFreshStart(board: Connection, { id, cardId, startedAt }: Run): boolean {
  const previous = board.get(
    'SELECT id, started_at FROM {task_runs} WHERE task_id = ? AND id < ? ORDER BY started_at DESC, id DESC LIMIT 1',
    cardId,
    id,
  );
  if (!previous) return true;
  const change = board.get(
    `SELECT 1 FROM {task_events} WHERE task_id = @cardId AND created_at BETWEEN @from AND @to
       AND (kind IN ('unblocked', 'status', 'promoted_manual', 'review_reopened', 'model_override_set')
         OR (kind = 'assigned' AND NOT instr(coalesce(payload, ''), '"source"'))
         OR (kind = 'commented' AND json_valid(payload) AND payload ->> 'author' NOT IN (
           SELECT coalesce(profile, '') FROM {task_runs} WHERE id IN (@id, @previous) UNION VALUES ('dispatcher'), ('auto-decomposer'))))
     UNION ALL SELECT 1 FROM {task_links} l CROSS JOIN {tasks} p ON p.id = l.parent_id
       WHERE l.child_id = @cardId AND p.completed_at BETWEEN @from AND @to`,
    { cardId, id, previous: previous.id, from: (time(previous.started_at) ?? 0) + 1, to: startedAt },
  );
  return change !== undefined;
}

function decodeHistoryRuns(board: Connection, rows: Row[]): HistoryRun[] {
  const release = releaseOf(board);
  return rows.map((row) => {
    const run = decodeRun(board, release, row);
    const admitted = runEvent(board, run.id, 'owner_admitted');
    const wasClaimed = runEvent(board, run.id, 'claimed') !== null;
    const decomposed = wasClaimed ? [] : readDecomposition(board, run.cardId);
    const hasItsEvents = wasClaimed || run.startedAt === run.endedAt;
    return {
      ...run,
      title: titleOf(row.title),
      tenant: text(row.tenant),
      handoff: run.ending === 'completed' && run.hadWorker ? readHandoff(run.metadata) : null,
      finish: run.ending === 'completed' ? readFinish(board, run, row, hasItsEvents) : null,
      turnCap: run.ending === 'iteration_budget' ? integer(/\(\d+\/(\d+)\)/.exec(run.error ?? '')?.[1]) : null,
      admittedSessionId: word(admitted?.session_id),
      admittedStateFile: word(admitted?.db),
      reportedSessionId: word(run.metadata.worker_session_id),
      isFreshStart: isFreshStart(board, run),
      hasItsEvents,
      lineage: run.metadata.kind === 'kanban_swarm_v1' ? readSwarm(board, run.cardId) : decomposed,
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

/** Each of these runs that the board holds, with its ending as the board has it now. */
export function findRuns<Known extends RunKey>(
  board: Connection,
  known: Known[],
): Map<Known, Pick<Run, 'endedAt' | 'outcome'>> {
  const rows = board.all(
    `SELECT id, substr(task_id, 1, 200) AS task_id, started_at, ended_at, outcome FROM {task_runs}
     WHERE id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(known.map((run) => run.id)),
  );
  const byId = new Map(rows.map((row) => [integer(row.id), row]));
  return new Map(
    known.flatMap((run) => {
      const row = byId.get(run.id);
      if (!row || text(row.task_id) !== run.cardId) return [];
      const { startedAt, endedAt } = runTimes(row);
      return startedAt === run.startedAt ? [[run, { endedAt, outcome: text(row.outcome) }] as const] : [];
    }),
  );
}

/** Runs close out of id order, and a restore can undo an ending. Which of these differ now, and which open ones are gone? */
export function revisitRuns<Known extends RunKey & Pick<Run, 'endedAt' | 'outcome'>>(
  board: Connection,
  known: Known[],
): { changed: HistoryRun[]; gone: Known[] } {
  const found = findRuns(board, known);
  const rows = [...found]
    .filter(([run, now]) => now.endedAt !== run.endedAt || (run.outcome !== null && now.outcome !== run.outcome))
    .flatMap(([run]) => board.all(`${SELECT_RUNS} WHERE r.id = ?`, run.id));
  return {
    changed: decodeHistoryRuns(board, rows),
    gone: known.filter((run) => run.endedAt === null && !found.has(run)),
  };
}

/** The board's oldest and newest runs, by which its history is recognised after a move. */
export function sampleRuns(board: Connection): RunKey[] {
  return ['ASC', 'DESC']
    .flatMap((order) =>
      board.all(
        `SELECT id, substr(task_id, 1, 200) AS task_id, started_at, ended_at FROM {task_runs} ORDER BY id ${order} LIMIT 50`,
      ),
    )
    .map((row) => ({ id: integer(row.id) ?? 0, cardId: text(row.task_id) ?? '', startedAt: runTimes(row).startedAt }));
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
): { events: CardEvent[]; lineage: Lineage[]; cursor: Cursor; isLast: boolean } {
  const batchEnd = integer(
    board.value(`SELECT id FROM {task_events} WHERE id > ? ORDER BY id LIMIT 1 OFFSET ${EVENT_BATCH - 1}`, after.id),
  );
  const lastId = batchEnd ?? integer(board.value('SELECT max(id) FROM {task_events}')) ?? 0;
  const rows = board.all(
    `SELECT e.id, e.task_id, e.run_id, e.kind, e.payload, e.created_at, ${titleColumn('t')} AS title
     FROM {task_events} e LEFT JOIN {tasks} t ON t.id = e.task_id
     WHERE e.id > ? AND e.id <= ? AND (e.kind IN ('blocked', 'block_loop_detected', 'gave_up', 'unblocked', 'decomposed')
       OR (e.kind = 'created' AND (instr(e.payload, 'from_decompose_of') OR e.payload GLOB '*creator_task_id":*"t_*'))
       OR (e.kind = 'completed' AND instr(e.payload, 'verified_cards')))`,
    after.id,
    lastId,
  );
  const events: CardEvent[] = [];

  const lineage: Lineage[] = [];
  for (const row of rows) {
    const cardId = text(row.task_id) ?? '';
    const event = { id: integer(row.id) ?? 0, cardId, title: titleOf(row.title), at: time(row.created_at) ?? 0 };
    const payload = json(row.payload);
    lineage.push(...lineageInEvent(row.kind, cardId, payload));
    if (row.kind === 'created' || row.kind === 'completed' || row.kind === 'decomposed') continue;
    if (row.kind === 'unblocked') events.push({ ...event, kind: 'unblock' });
    else if (payload.reason === 'initial_status') events.push({ ...event, kind: 'no_block' });
    else if (isBlockWithoutRun(board, row)) events.push({ ...event, kind: 'block' });
  }
  return { events, lineage, cursor: cursorAt(board, 'task_events', lastId), isLast: batchEnd === null };
}
