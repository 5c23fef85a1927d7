import { real, text, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { LinkMethod } from '@/lib/hermes/facts';

const WORKER_PROMPT = 'work kanban task ';
const MAX_DEPTH = 100;

export interface RunClues {
  cardId: string;
  title: string;
  /** The span in which the run's session must have begun. */
  from: number;
  to: number;
  admittedSessionId: string | null;
  reportedSessionId: string | null;
}

export interface SessionLink {
  sessionId: string;
  method: LinkMethod;
  /** Several sessions fitted. */
  isAmbiguous: boolean;
}

/** The character after `phrase` in a session's first message, or null without the phrase. No other text is read. */
function characterAfter(state: Connection, sessionId: string, phrase: string): string | null {
  const match = state.get(
    // As a BLOB, because a message with images starts with a NUL, where substr() would stop.
    `SELECT at, substr(content, at + length(@phrase), 1) AS character FROM (
       SELECT CAST(content AS BLOB) AS content, instr(CAST(content AS BLOB), @phrase) AS at FROM {messages}
       WHERE session_id = @id AND role = 'user' ORDER BY timestamp, id LIMIT 1)`,
    { id: sessionId, phrase: Buffer.from(phrase) },
  );
  return match?.at ? (text(match.character) ?? '') : null;
}

export function isWorkerSession(state: Connection, sessionId: string): boolean {
  return characterAfter(state, sessionId, WORKER_PROMPT) !== null;
}

function mentionsCard(state: Connection, sessionId: string, cardId: string): boolean {
  const next = characterAfter(state, sessionId, `${WORKER_PROMPT}${cardId}`);
  return next !== null && !/\w/.test(next);
}

/** The reported id may name a subagent or a late continuation. */
function rootOf(state: Connection, sessionId: string): Row | undefined {
  const read = (id: unknown): Row | undefined =>
    state.get('SELECT id, parent_session_id, started_at FROM {sessions} WHERE id = ?', id);
  let session = read(sessionId);
  for (let depth = 0; session?.parent_session_id && depth < MAX_DEPTH; depth += 1) {
    const parent = read(session.parent_session_id);
    if (!parent) break;
    session = parent;
  }
  return session;
}

/** For a run that is going. An earlier run's worker can start late, so the newest session that fits is the live one. */
export function findLiveSession(state: Connection, run: RunClues): SessionLink | null {
  const passed = new Set<string>();
  let link = findSession(state, run, () => false);
  while (link?.isAmbiguous) {
    passed.add(link.sessionId);
    link = findSession(state, run, (id) => passed.has(id));
  }
  return link && { ...link, isAmbiguous: passed.size > 0 };
}

/** Tries the gateway's event, then the run's metadata, then the prompt and time, and last a guess. */
export function findSession(
  state: Connection,
  run: RunClues,
  isTaken: (sessionId: string) => boolean,
): SessionLink | null {
  if (run.admittedSessionId && state.get('SELECT 1 FROM {sessions} WHERE id = ?', run.admittedSessionId)) {
    return { sessionId: run.admittedSessionId, method: 'event', isAmbiguous: false };
  }
  const root = run.reportedSessionId ? rootOf(state, run.reportedSessionId) : undefined;
  const rootStart = real(root?.started_at);
  if (root && rootStart !== null && rootStart >= run.from && rootStart < run.to) {
    return { sessionId: String(root.id), method: 'metadata', isAmbiguous: false };
  }

  const candidates = (test: string): Row[] =>
    state.all(
      // The plus signs keep SQLite on the time index.
      `SELECT id, source, cwd, title FROM {sessions} s WHERE started_at >= @from AND started_at < @to
       AND +parent_session_id IS NULL AND +source IN ('kanban', 'cli', 'oneshot', 'unknown') AND ${test} ORDER BY started_at`,
      { from: run.from, to: run.to, cardId: Buffer.from(run.cardId) },
    );
  // Many workers can start together, so SQLite passes over the others' sessions.
  const namesCard = `instr((SELECT CAST(content AS BLOB) FROM {messages} WHERE session_id = s.id AND role = 'user'
    ORDER BY timestamp, id LIMIT 1), @cardId)`;
  const [prompted, ...alsoPrompted] = candidates(namesCard).filter(
    ({ id }) => mentionsCard(state, String(id), run.cardId) && !isTaken(String(id)),
  );
  if (prompted) return { sessionId: String(prompted.id), method: 'prompt', isAmbiguous: alsoPrompted.length > 0 };

  const [hinted, ...alsoHinted] = candidates('TRUE').filter(
    (session) =>
      (text(session.cwd)
        ?.replace(/[/\\]$/, '')
        .endsWith(run.cardId) ||
        (session.source === 'kanban' && text(session.title)?.replace(/ #\d+$/, '') === run.title)) &&
      !isTaken(String(session.id)) &&
      !isWorkerSession(state, String(session.id)),
  );
  return hinted && alsoHinted.length === 0
    ? { sessionId: String(hinted.id), method: 'guess', isAmbiguous: false }
    : null;
}
