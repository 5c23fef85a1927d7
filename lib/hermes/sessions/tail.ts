import { integer, json, text, time, type Row } from '@/lib/hermes/cells';
import { Connection } from '@/lib/hermes/connection';
import type { SessionTail, ToolCall } from '@/lib/hermes/sessions/facts';
import { decodeCalls, previewCalls } from './tool-calls';
import { kinship } from './usage';

export const TAIL_ROWS = { usual: 160, inLoop: 1000 };
const MAX_CHILDREN = 20;
const MAX_DEPTH = 3;
const MAX_CONTINUATIONS = 200;

interface Message {
  id: number;
  at: number;
  role: string | null;
  answers: string | null;
  calls: ToolCall[];
  isSteer: boolean;
}

const SELECT_SESSION = 'SELECT id, model_config, end_reason, ended_at, api_call_count FROM {sessions}';
/** A cell that is cut no longer parses, and so counts as a reply with no calls. */
const CALLS_CELL = 'substr(tool_calls, 1, 1000000)';

function childrenOf(state: Connection, parent: Row, kind: ReturnType<typeof kinship>): Row[] {
  const sql = `${SELECT_SESSION} WHERE parent_session_id = ? ORDER BY rowid DESC LIMIT 200`;
  return state.all(sql, parent.id).filter((child) => kinship(parent, child) === kind);
}

/** Compaction can carry a conversation on in a new session. */
function latestOf(state: Connection, session: Row): Row {
  let latest = session;
  for (let hops = 0; latest.end_reason === 'compression' && hops < MAX_CONTINUATIONS; hops += 1) {
    const [next] = childrenOf(state, latest, 'continuation');
    if (!next) break;
    latest = { ...next, api_call_count: (integer(latest.api_call_count) ?? 0) + (integer(next.api_call_count) ?? 0) };
  }
  return latest;
}

/** Reads one run's newest rows again and again. An index names them, and each is fetched and parsed only once. */
export class TailReader {
  private messages = new Map<string, Message>();

  /** Null if the session is gone. */
  read(state: Connection, rootId: string, rows: number): SessionTail | null {
    const root = state.get(`${SELECT_SESSION} WHERE id = ?`, rootId);
    const seen = new Map<string, Message>();
    const tail = root ? this.tailOf(state, latestOf(state, root), rows, seen, 0) : null;
    this.messages = seen;
    return tail;
  }

  private tailOf(
    state: Connection,
    session: Row,
    rows: number,
    seen: Map<string, Message>,
    depth: number,
  ): SessionTail {
    // Compaction leaves inactive rows beside their copies.
    const active = state.has('messages', 'active') ? 'AND active = 1' : '';
    const messages = state
      .all(
        `SELECT id, timestamp FROM {messages} WHERE session_id = ? ${active} ORDER BY timestamp DESC, id DESC LIMIT ?`,
        session.id,
        rows,
      )
      .map(({ id, timestamp }) => {
        const key = `${id} ${timestamp}`;
        const message = this.messages.get(key) ?? readMessage(state, Number(id), time(timestamp) ?? 0);
        seen.set(key, message);
        return message;
      });

    const lastReply = messages.findIndex(({ role }) => role === 'assistant');
    const since = messages.slice(0, Math.max(0, lastReply));
    const answered = new Set(since.map(({ answers }) => answers));
    const children =
      depth < MAX_DEPTH ? childrenOf(state, session, 'subagent').map((child) => latestOf(state, child)) : [];
    return {
      replies: messages.filter(({ calls }) => calls.length > 0).map(({ id, at, calls }) => ({ id, at, calls })),
      hasReplied: lastReply >= 0,
      hasFinished: messages[lastReply]?.calls.length === 0,
      newestAt: messages[0]?.at ?? null,
      pending:
        messages[lastReply]?.calls.filter(({ id }) => (id === null ? since.length === 0 : !answered.has(id))) ?? [],
      steeredAt: messages.find(({ isSteer }) => isSteer)?.at ?? null,
      turns: turnsOf(session, messages),
      children: children
        .filter((child) => child.ended_at === null)
        .slice(0, MAX_CHILDREN)
        .map((child) => this.tailOf(state, child, TAIL_ROWS.usual, seen, depth + 1)),
    };
  }
}

/** The allowance starts anew with each turn, and a goal-mode worker takes several. A reply with no call ends one. */
function turnsOf(session: Row, messages: Message[]): SessionTail['turns'] {
  const limit = integer(json(session.model_config).max_iterations);
  const sinceTurn = messages.filter(({ role }) => role === 'assistant').findIndex(({ calls }) => calls.length === 0);
  const used = sinceTurn >= 0 ? sinceTurn : integer(session.api_call_count);
  return limit && used !== null && used <= limit ? { used, limit } : null;
}

function readMessage(state: Connection, id: number, at: number): Message {
  const row =
    state.get(`SELECT role, tool_call_id, ${CALLS_CELL} AS calls, display_kind FROM {messages} WHERE id = ?`, id) ?? {};
  return {
    id,
    at,
    role: text(row.role),
    answers: text(row.tool_call_id),
    calls: row.role === 'assistant' ? decodeCalls(row.calls) : [],
    isSteer: row.display_kind === 'steer',
  };
}

export function readPreviews(state: Connection, replyId: number): string[] {
  return previewCalls(state.value(`SELECT ${CALLS_CELL} FROM {messages} WHERE id = ?`, replyId));
}
