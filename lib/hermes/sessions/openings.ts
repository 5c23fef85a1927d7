// How the sessions of a span of time began. Hundreds of workers can start together, so each is read once in a visit.
import { real, text, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';

const WORKER_PROMPT = 'work kanban task ';
const PHRASE = Buffer.from(WORKER_PROMPT);

/**
 * A session's first message from the worker's prompt on, or NULL without one. As a BLOB, because a message with images
 * starts with a NUL, where substr() would stop.
 */
const promptOf = (
  sessionId: string,
): string => `(SELECT substr(content, nullif(instr(content, @phrase), 0), 16000) FROM (
  SELECT CAST(content AS BLOB) AS content FROM {messages} WHERE session_id = ${sessionId} AND role = 'user'
  ORDER BY timestamp, id LIMIT 1))`;

// The plus signs keep SQLite on the time index.
const SELECT_OPENINGS = `SELECT id, started_at, source, cwd, title, ${promptOf('s.id')} AS prompt FROM {sessions} s
  WHERE started_at >= @from AND started_at < @to
  AND +parent_session_id IS NULL AND +source IN ('kanban', 'cli', 'oneshot', 'unknown') ORDER BY started_at`;

export function isWorkerSession(state: Connection, sessionId: string): boolean {
  return state.value(`SELECT ${promptOf('@id')} IS NOT NULL`, { id: sessionId, phrase: PHRASE }) === 1;
}

export interface Span {
  from: number;
  to: number;
}

const firstWord = (words: string): string => /^\w*/.exec(words)?.[0] ?? '';
const startOf = (session: Row): number => real(session.started_at) ?? NaN;

const within = (sessions: Row[], { from, to }: Span): Row[] =>
  sessions
    .filter((session) => startOf(session) >= from && startOf(session) < to)
    .sort((a, b) => startOf(a) - startOf(b));

class Openings {
  /** By the first word of the card's id; `named` is the prompt from that id on. */
  private readonly prompted = new Map<string, { session: Row; named: string }[]>();
  private readonly unprompted: Row[] = [];

  constructor(
    private readonly state: Connection,
    readonly span: Span,
  ) {
    this.read(span);
  }

  /** The span must touch the one that is known. */
  widen({ from, to }: Span): void {
    const { span } = this;
    if (from < span.from) this.read({ from, to: span.from });
    if (to > span.to) this.read({ from: span.to, to });
    Object.assign(span, { from: Math.min(from, span.from), to: Math.max(to, span.to) });
  }

  /** Oldest first. */
  promptedWith(cardId: string, span: Span): Row[] {
    const fitting = (this.prompted.get(firstWord(cardId)) ?? []).filter(
      ({ named }) => named.startsWith(cardId) && !/\w/.test(named.charAt(cardId.length)),
    );
    return within([...new Set(fitting.map(({ session }) => session))], span);
  }

  withNoPrompt(span: Span): Row[] {
    return within(this.unprompted, span);
  }

  private read(span: Span): void {
    for (const session of this.state.all(SELECT_OPENINGS, { ...span, phrase: PHRASE })) {
      if (session.prompt === null) this.unprompted.push(session);
      for (const named of text(session.prompt)?.split(WORKER_PROMPT).slice(1) ?? []) {
        const word = firstWord(named);
        this.prompted.set(word, [...(this.prompted.get(word) ?? []), { session, named }]);
      }
    }
  }
}

const visits = new WeakMap<Connection, Openings>();

/** Those of at least this span. They are kept only as long as the connection, which is one short visit. */
export function openingsIn(state: Connection, { from, to }: Span): Openings {
  const known = visits.get(state);
  const openings = known && from <= known.span.to && to >= known.span.from ? known : new Openings(state, { from, to });
  openings.widen({ from, to });
  visits.set(state, openings);
  return openings;
}
