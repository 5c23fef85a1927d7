// The evidence that one card was made for another. Hermes stores no job id, and its gc erases most of this.
import { integer, json, record, text, time, words, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { statusOf, titleColumn, titleOf } from './card-rows';

const BLACKBOARD_PREFIX = '[swarm:blackboard] ';

export interface Lineage {
  cardId: string;
  ownerId: string;
  evidence: 'swarm' | 'decomposition' | 'creator' | 'verified' | 'session';
}

export type Edge = [parentId: string, childId: string];

export interface Birth {
  createdAt: number;
  rowid: number;
}

export interface MemberCard {
  id: string;
  title: string;
  status: string;
  profile: string | null;
  completedAt: number | null;
}

const owned = (ownerId: string, ids: unknown, evidence: Lineage['evidence']): Lineage[] =>
  words(ids).map((cardId) => ({ cardId, ownerId, evidence }));

export function lineageInEvent(kind: unknown, cardId: string, payload: Row): Lineage[] {
  const ownedBy = (id: unknown, evidence: Lineage['evidence']): Lineage[] =>
    words(id).map((ownerId) => ({ cardId, ownerId, evidence }));
  if (kind === 'decomposed') return owned(cardId, payload.child_ids, 'decomposition');
  if (kind === 'completed') return owned(cardId, payload.verified_cards, 'verified');
  return kind === 'created'
    ? [...ownedBy(payload.from_decompose_of, 'decomposition'), ...ownedBy(payload.creator_task_id, 'creator')]
    : [];
}

const firstComments = (board: Connection, cardId: string): string[] =>
  board
    .all('SELECT body FROM {task_comments} WHERE task_id = ? ORDER BY id LIMIT 50', cardId)
    .map(({ body }) => text(body) ?? '');

/** Workers can post any key to the blackboard, so only the first topology counts. */
export function readSwarm(board: Connection, rootId: string): Lineage[] {
  const topology = firstComments(board, rootId)
    .filter((body) => body.startsWith(BLACKBOARD_PREFIX))
    .map((body) => json(body.slice(BLACKBOARD_PREFIX.length)))
    .find((entry) => entry.key === 'topology');
  const value = record(topology?.value);
  return [value.worker_ids, value.verifier_id, value.synthesizer_id].flatMap((ids) => owned(rootId, ids, 'swarm'));
}

/** For a root whose events are gone. Anyone can write such a comment, so the root must also wait for the card. */
export function readDecomposition(board: Connection, rootId: string): Lineage[] {
  const named = firstComments(board, rootId).flatMap(
    (body) => /^Decomposed into ([^.]+)\./.exec(body)?.[1]?.split(', ') ?? [],
  );
  const isParent = (id: string): boolean =>
    Boolean(board.get('SELECT 1 FROM {task_links} WHERE parent_id = ? AND child_id = ?', id, rootId));
  return owned(rootId, named.filter(isParent), 'decomposition');
}

/** Differs whenever a card or a link has come or gone. */
export function structureMark(board: Connection): string {
  return ['tasks', 'task_links']
    .map((table) =>
      JSON.stringify([
        board.value(`SELECT count(*) FROM {${table}}`),
        board.get(
          `SELECT ${table === 'tasks' ? 'id' : 'parent_id, child_id'} FROM {${table}} ORDER BY rowid DESC LIMIT 1`,
        ),
      ]),
    )
    .join();
}

export function readLinks(board: Connection): Edge[] {
  const sql = 'SELECT json_group_array(json_array(CAST(parent_id AS TEXT), CAST(child_id AS TEXT))) FROM {task_links}';
  return JSON.parse(String(board.value(sql))) as Edge[];
}

/** The session in which each card was made, where Hermes noted one. */
export function readCreatingSessions(board: Connection): [cardId: string, sessionId: string][] {
  if (!board.has('tasks', 'session_id')) return [];
  return board
    .all(`SELECT id, session_id FROM {tasks} WHERE session_id > ''`)
    .map((row) => [text(row.id) ?? '', text(row.session_id) ?? '']);
}

/** Cards that no longer exist are left out. */
export function readBirths(board: Connection, ids: string[]): Map<string, Birth> {
  const rows = board.all(
    'SELECT t.id, t.created_at, t.rowid AS position FROM json_each(?) k CROSS JOIN {tasks} t ON t.id = k.value',
    JSON.stringify(ids),
  );
  return new Map(
    rows.map((row) => [
      text(row.id) ?? '',
      { createdAt: time(row.created_at) ?? 0, rowid: integer(row.position) ?? 0 },
    ]),
  );
}

export function readMembers(board: Connection, ids: string[]): MemberCard[] {
  const sql = `SELECT t.id, ${titleColumn('t')} AS title, t.status, substr(t.assignee, 1, 100) AS assignee, t.completed_at
    FROM json_each(?) k CROSS JOIN {tasks} t ON t.id = k.value`;
  return board.all(sql, JSON.stringify(ids)).map((row) => ({
    id: text(row.id) ?? '',
    title: titleOf(row.title),
    status: statusOf(row.status),
    profile: text(row.assignee),
    completedAt: time(row.completed_at),
  }));
}

/** Every link that ends at one of these cards. */
export function readLinksTo(board: Connection, ids: string[]): Edge[] {
  const sql = 'SELECT l.parent_id, l.child_id FROM json_each(?) k CROSS JOIN {task_links} l ON l.child_id = k.value';
  return board.all(sql, JSON.stringify(ids)).map((row) => [text(row.parent_id) ?? '', text(row.child_id) ?? '']);
}

/** Each card's newest summary of finished work, unredacted. */
export function readSummaries(board: Connection, ids: string[]): Map<string, string | null> {
  const sql = `SELECT r.task_id, substr(r.summary, 1, 2000) AS summary FROM json_each(?) k CROSS JOIN {task_runs} r ON r.task_id = k.value
    WHERE r.outcome IN ('completed', 'review_requested') ORDER BY r.id`;
  return new Map(board.all(sql, JSON.stringify(ids)).map((row) => [text(row.task_id) ?? '', text(row.summary)]));
}
