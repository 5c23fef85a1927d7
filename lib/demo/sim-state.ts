import { STATE_SCHEMA } from './schema';
import { SimFile, type Cells, type Journal } from './sim-file';

export interface SimModel {
  name: string;
  /** Dollars per million tokens; null for a model whose price Hermes does not know. */
  price: number | null;
  isInPlan?: boolean;
}

const USUAL_MODEL: SimModel = { name: 'model-large', price: 4 };

/** A profile's `state.db`. */
export class SimState extends SimFile {
  private sessionsMade = 0;
  private callsMade = 0;

  constructor(file: string, journal: Journal) {
    super(file, STATE_SCHEMA, journal);
  }

  /** Returns the new session's id. */
  session(at: number, firstMessage: string, cells: Cells = {}): string {
    const id = `s_${at}_${this.sessionsMade++}`;
    this.insert('sessions', { id, source: 'kanban', started_at: at, ...cells });
    this.insert('messages', { session_id: id, role: 'user', content: firstMessage, timestamp: at });
    return id;
  }

  worker(cardId: string, at: number, cells: Cells = {}): string {
    return this.session(at, `work kanban task ${cardId}`, cells);
  }

  subagent(parent: string, at: number): string {
    const model_config = JSON.stringify({ _delegate_from: parent });
    return this.session(at, 'Look into one part.', { parent_session_id: parent, model_config });
  }

  /** A reply that calls one tool, and that tool's result. It is null while the tool is still running. */
  call(sessionId: string, at: number, name: string, input: Cells, result: string | null = 'Nothing to report.'): void {
    this.reply(sessionId, at, [{ name, input: JSON.stringify(input), result }]);
  }

  /** `input` is JSON. A reply with no call ends a turn. */
  reply(sessionId: string, at: number, made: { name: string; input: string; result: string | null }[]): void {
    const row = { session_id: sessionId, timestamp: at };
    const calls = made.map(({ name, input }) => ({
      id: `call_${this.callsMade++}`,
      type: 'function',
      function: { name, arguments: input },
    }));
    this.insert('messages', { ...row, role: 'assistant', tool_calls: made.length > 0 ? JSON.stringify(calls) : null });
    made.forEach(({ result }, index) => {
      if (result !== null)
        this.insert('messages', { ...row, role: 'tool', tool_call_id: calls[index]?.id, content: result });
    });
  }

  /** As Hermes 0.19 does it: every row is retired, and a summary and copies of the last few are written anew. */
  compact(sessionId: string, at: number, copied: number = 4): void {
    const kept = this.all(
      'SELECT role, content, tool_call_id, tool_calls, display_kind FROM messages WHERE session_id = ? AND active = 1 ORDER BY id DESC LIMIT ?',
      sessionId,
      copied,
    );
    this.run('UPDATE messages SET active = 0 WHERE session_id = ?', sessionId);
    for (const cells of [{ role: 'user', content: '[CONTEXT COMPACTION] The work so far.' }, ...kept.reverse()])
      this.insert('messages', { ...cells, session_id: sessionId, timestamp: at });
  }

  /** A comment reaches the model. */
  steer(sessionId: string, at: number): void {
    this.insert('messages', {
      session_id: sessionId,
      timestamp: at,
      role: 'user',
      content: 'A comment.',
      display_kind: 'steer',
    });
  }

  /** Books one model call of this many tokens, split among the four kinds as an agent's usually are. */
  spend(sessionId: string, tokens: number, model: SimModel = USUAL_MODEL): void {
    const [output, cacheRead, cacheWrite] = [0.05, 0.6, 0.08].map((share) => Math.floor(tokens * share));
    this.run(
      `UPDATE sessions SET model = @name, api_call_count = api_call_count + 1, cost_status = @status,
        input_tokens = input_tokens + @tokens - @output - @cacheRead - @cacheWrite,
        output_tokens = output_tokens + @output, cache_read_tokens = cache_read_tokens + @cacheRead,
        cache_write_tokens = cache_write_tokens + @cacheWrite,
        estimated_cost_usd = coalesce(estimated_cost_usd, 0) + @usd WHERE id = @sessionId`,
      {
        ...{ sessionId, tokens, output, cacheRead, cacheWrite, name: model.name },
        status: model.isInPlan ? 'included' : model.price === null ? 'unknown' : 'estimated',
        usd: (tokens * (model.price ?? 0)) / 1e6,
      },
    );
  }
}
