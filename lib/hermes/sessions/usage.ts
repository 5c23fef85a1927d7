import { json, real, text, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Pricing, Usage, UsagePart } from '@/lib/hermes/facts';
import { groupBy, sumOf } from '@/lib/util/collections';
import { cut } from '@/lib/util/format';
import { COUNTER_COLUMNS } from './state-file';

const AMOUNTS = [
  'input_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'estimated_cost_usd',
  'actual_cost_usd',
];
const SELECT_SESSIONS = `SELECT id, model_config, end_reason, ${COUNTER_COLUMNS} FROM {sessions}`;

const amount = (cell: unknown): number => Math.max(0, real(cell) ?? 0);
/** Reasoning tokens are part of the output, so they are never added. */
const tokensIn = (row: Row): number => sumOf(AMOUNTS.slice(0, 4), (column) => amount(row[column]));

function pricingOf(row: Row): Pricing {
  if (amount(row.actual_cost_usd) > 0) return 'billed';
  if (row.cost_status === 'included' || row.billing_mode === 'subscription_included') return 'included';
  if (amount(row.estimated_cost_usd) > 0) return row.cost_status === 'unknown' ? 'floor' : 'estimated';
  // Hermes stores 0 for a price it does not know. Only the status tells that from a free model.
  return row.cost_status === 'estimated' ? 'estimated' : 'unpriced';
}

function toPart(row: Row): UsagePart {
  const pricing = pricingOf(row);
  return {
    model: cut(text(row.model) || 'unknown', 100),
    pricing,
    input: amount(row.input_tokens),
    output: amount(row.output_tokens),
    cacheRead: amount(row.cache_read_tokens),
    cacheWrite: amount(row.cache_write_tokens),
    usd: pricing === 'included' ? 0 : amount(pricing === 'billed' ? row.actual_cost_usd : row.estimated_cost_usd),
  };
}

/** The per-model rows repeat the session's own counters, except for side calls and for calls older than that table. */
function usageRows(state: Connection, session: Row): Row[] {
  const rows = state.all(`SELECT task, ${COUNTER_COLUMNS} FROM {session_model_usage} WHERE session_id = ?`, session.id);
  const main = rows.filter((row) => !row.task);
  if (sumOf(main, tokensIn) > tokensIn(session)) return [session, ...rows.filter((row) => row.task)];
  const rest = AMOUNTS.map((column) => [column, amount(session[column]) - sumOf(main, (row) => amount(row[column]))]);
  return [...rows, { ...session, ...(Object.fromEntries(rest) as Row) }];
}

type Kinship = 'subagent' | 'continuation' | 'fork';

/** Markers are compared with the parent's id, because a continuation inherits its parent's markers. */
export function kinship(parent: Row, child: Row): Kinship {
  const config = json(child.model_config);
  if (config._delegate_from === parent.id) return 'subagent';
  if (config._branched_from === parent.id || config._reset_from === parent.id || parent.end_reason === 'branched') {
    return 'fork';
  }
  return parent.end_reason === 'compression' ? 'continuation' : 'subagent';
}

function mergeParts(parts: UsagePart[]): UsagePart[] {
  return [...groupBy(parts, (part) => `${part.pricing} ${part.model}`).values()].map((same) => ({
    ...same[0],
    input: sumOf(same, (part) => part.input),
    output: sumOf(same, (part) => part.output),
    cacheRead: sumOf(same, (part) => part.cacheRead),
    cacheWrite: sumOf(same, (part) => part.cacheWrite),
    usd: sumOf(same, (part) => part.usd),
  }));
}

/** Sums a session with its subagents, continuations and side calls, each once. Null if the session is gone. */
export function readUsage(state: Connection, rootId: string): Usage | null {
  const root = state.get(`${SELECT_SESSIONS} WHERE id = ?`, rootId);
  if (!root) return null;
  const tree = new Map<unknown, { session: Row; isMain: boolean }>([[root.id, { session: root, isMain: true }]]);
  let subagents = 0;
  // A Map visits what is added while it is being walked.
  for (const { session, isMain } of tree.values()) {
    for (const child of state.all(`${SELECT_SESSIONS} WHERE parent_session_id = ?`, session.id)) {
      const kind = kinship(session, child);
      if (kind === 'fork' || tree.has(child.id)) continue;
      if (kind === 'subagent') subagents += 1;
      tree.set(child.id, { session: child, isMain: isMain && kind === 'continuation' });
    }
  }
  const members = [...tree.values()];
  // The worker's own model comes first: before its side calls, and before its subagents' models.
  const ownFirst = (a: Row, b: Row): number =>
    Number(Boolean(a.task)) - Number(Boolean(b.task)) || tokensIn(b) - tokensIn(a);
  const rows = members
    .flatMap(({ session }) => usageRows(state, session).sort(ownFirst))
    .filter((row) => tokensIn(row) > 0);
  return {
    parts: mergeParts(rows.map(toPart)),
    subagents,
    mainCalls: sumOf(members, ({ session, isMain }) => (isMain ? amount(session.api_call_count) : 0)),
    hasUncountedReasoning: members.some(
      ({ session }) => amount(session.reasoning_tokens) > amount(session.output_tokens),
    ),
  };
}

/** When a session was last written to, and the share of its replies that came after `at`. */
export function activityAfter(state: Connection, sessionId: string, at: number): { lastAt: number; lateShare: number } {
  const lastAt = Math.floor(
    real(state.value('SELECT max(timestamp) FROM {messages} WHERE session_id = ?', sessionId)) ?? 0,
  );
  const sql = `SELECT avg(timestamp > ?) FROM {messages} WHERE session_id = ? AND role = 'assistant'`;
  return { lastAt, lateShare: lastAt > at ? (real(state.value(sql, at, sessionId)) ?? 0) : 0 };
}

/**
 * Whether a session has gone on working after its run ended. A worker that finishes gives a reply with no call, so what
 * follows one is a person's doing; and a single late call may only have been in flight.
 */
export function worksOnAfter(state: Connection, sessionId: string, endedAt: number, closedAt: number): boolean {
  const replies = state.get(
    `SELECT sum(tool_calls IS NULL) AS final, sum(timestamp > @closedAt) AS late FROM {messages}
     WHERE session_id = @sessionId AND role = 'assistant' AND timestamp >= @endedAt`,
    { sessionId, endedAt, closedAt },
  );
  const isOpen = state.value(
    'SELECT ended_at IS NULL OR end_reason = ? FROM {sessions} WHERE id = ?',
    'compression',
    sessionId,
  );
  return Boolean(isOpen) && replies?.final === 0 && Number(replies.late) >= 2;
}
