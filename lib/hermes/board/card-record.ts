import { integer, json, text, time, word, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Run } from '@/lib/hermes/facts';
import { releaseOf } from '@/lib/hermes/releases';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';
import { readBeats } from './card-details';
import { readCardSummaries, type CardSummary } from './card-search';
import { readRuns } from './runs';

const LIMITS = {
  runs: 200,
  beats: 5000,
  events: 20_000,
  foldedEvents: 300,
  comments: 200,
  relatives: 1000,
  text: 10_000,
  /** More than is shown, so that a key near the cut is still whole enough to be recognised. */
  textRead: 12_000,
};

/** Payloads can hold model output and keys, so only these fields are ever shown. */
const SHOWN_FIELDS = [
  'reason',
  'note',
  'summary',
  'status',
  'assignee',
  'author',
  'kind',
  'exit_code',
  'pid',
  'failures',
  'parent',
  'priority',
  'reviewer',
  'filename',
];
/** Written once a minute, for hours. */
const REPEATING_KINDS = new Set(['heartbeat', 'respawn_guarded', 'claim_extended', 'reclaim_deferred']);

export interface FoldedEvent {
  id: number;
  runId: number | null;
  kind: string;
  detail: string;
  count: number;
  firstAt: number | null;
  at: number | null;
}

export interface CardRecord extends CardSummary {
  body: string | null;
  result: string | null;
  /** How many came before those in `comments`. */
  olderComments: number;
  parents: CardSummary[];
  parentCount: number;
  children: CardSummary[];
  childCount: number;
  comments: { id: number; author: string; body: string; at: number | null }[];
  /** Newest first. */
  events: FoldedEvent[];
  hasOlderEvents: boolean;
  /** Newest first. */
  runs: (Run & { beats: number[] })[];
  runCount: number;
}

function describe(payload: Row): string {
  const fields = SHOWN_FIELDS.flatMap((key) => {
    const value = word(payload[key]) ?? integer(payload[key]);
    return value === null ? [] : [`${key.replace('_', ' ')}: ${value}`];
  });
  return cut(redact(fields.join(' · ')), 400);
}

function readFoldedEvents(board: Connection, cardId: string): Pick<CardRecord, 'events' | 'hasOlderEvents'> {
  const rows = board.all(
    `SELECT id, run_id, kind, substr(payload, 1, 20000) AS payload, created_at FROM {task_events}
     WHERE task_id = ? ORDER BY created_at DESC, id DESC LIMIT ${LIMITS.events}`,
    cardId,
  );
  const events: FoldedEvent[] = [];
  let previous: Row | undefined;
  for (const row of rows) {
    const kind = cut(text(row.kind) ?? '', 64);
    const newer = events.at(-1);
    const isRepeat =
      REPEATING_KINDS.has(kind) &&
      previous?.kind === row.kind &&
      previous?.run_id === row.run_id &&
      (kind === 'claim_extended' || previous?.payload === row.payload);
    previous = row;
    const at = time(row.created_at);
    if (newer && isRepeat) {
      newer.count += 1;
      newer.firstAt = at;
    } else if (events.length === LIMITS.foldedEvents) return { events, hasOlderEvents: true };
    else {
      const detail = describe(json(row.payload));
      events.push({ id: integer(row.id) ?? 0, runId: integer(row.run_id), kind, detail, count: 1, firstAt: at, at });
    }
  }
  return { events, hasOlderEvents: rows.length === LIMITS.events };
}

function ownBeats(board: Connection, { id, heartbeatAt }: Run): { beats: number[]; heartbeatAt: number | null } {
  const { beats, keep } = readBeats(board, id, LIMITS.beats);
  return { beats, heartbeatAt: keep ? (beats[0] ?? null) : heartbeatAt };
}

/** Everything that the card page shows, or null for an unknown card. */
export function readCardRecord(
  board: Connection,
  cardId: string,
  commentsBefore: number = Number.MAX_SAFE_INTEGER,
): CardRecord | null {
  const [card] = readCardSummaries(board, 'WHERE t.id = ?', cardId);
  if (!card) return null;
  const relatives = (theirs: string, ours: string): CardSummary[] =>
    readCardSummaries(
      board,
      `JOIN {task_links} l ON l.${theirs} = t.id WHERE l.${ours} = ? ORDER BY t.rowid LIMIT ${LIMITS.relatives}`,
      cardId,
    );
  const countRelatives = (theirs: string, ours: string): number =>
    Number(
      board.value(
        `SELECT count(*) FROM {tasks} t JOIN {task_links} l ON l.${theirs} = t.id WHERE l.${ours} = ?`,
        cardId,
      ),
    );
  const prose = (cell: unknown): string => cut(redact(text(cell) ?? ''), LIMITS.text);
  const comments = board.all(
    `SELECT id, author, substr(body, 1, ${LIMITS.textRead}) AS body, created_at FROM {task_comments}
     WHERE task_id = ? AND id < ? ORDER BY id DESC LIMIT ${LIMITS.comments}`,
    cardId,
    commentsBefore,
  );
  return {
    ...card,
    body: prose(board.value(`SELECT substr(body, 1, ${LIMITS.textRead}) FROM {tasks} WHERE id = ?`, cardId)) || null,
    result:
      prose(board.value(`SELECT substr(result, 1, ${LIMITS.textRead}) FROM {tasks} WHERE id = ?`, cardId)) || null,
    olderComments: Number(
      board.value(
        'SELECT count(*) FROM {task_comments} WHERE task_id = ? AND id < ?',
        cardId,
        comments.at(-1)?.id ?? 0,
      ),
    ),
    parents: relatives('parent_id', 'child_id'),
    parentCount: countRelatives('parent_id', 'child_id'),
    children: relatives('child_id', 'parent_id'),
    childCount: countRelatives('child_id', 'parent_id'),
    comments: comments.reverse().map((row) => ({
      id: integer(row.id) ?? 0,
      author: cut(redact(text(row.author) ?? ''), 100),
      body: prose(row.body),
      at: time(row.created_at),
    })),
    ...readFoldedEvents(board, cardId),
    runs: readRuns(board, releaseOf(board), cardId, LIMITS.runs).map((run) => ({
      ...run,
      ...ownBeats(board, run),
    })),
    runCount: Number(board.value('SELECT count(*) FROM {task_runs} WHERE task_id = ?', cardId)),
  };
}
