import { real, text } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { Usage } from '@/lib/hermes/facts';
import { isWorkerSession } from './openings';
import { readUsage } from './usage';

const PAGE_SIZE = 100;
const CHAT_SOURCES = new Set(
  'cli tui desktop acp webui telegram discord slack whatsapp signal matrix mattermost feishu'.split(' '),
);

export interface LooseSession {
  kind: 'chat' | 'worker';
  id: string;
  startedAt: number;
  usedTools: boolean;
  usage: Usage;
}

/** Where a walk through `sessions`, newest first, has got to. */
export interface SurveyPosition {
  startedAt: number;
  rowid: number;
}

/** One page of the root sessions that belong to no run: people's chats, and workers that could not be linked. */
export function surveySessions(
  state: Connection,
  range: { since: number; before: SurveyPosition },
  isLinked: (sessionId: string) => boolean,
): { sessions: LooseSession[]; next: SurveyPosition | null } {
  // Later columns lie beyond a long system prompt, so they are read only for sessions that are not linked.
  const page = state.all(
    `SELECT rowid, id, started_at FROM {sessions}
     WHERE started_at >= @since AND started_at <= @startedAt AND (started_at < @startedAt OR rowid > @rowid)
     ORDER BY started_at DESC, rowid LIMIT ${PAGE_SIZE}`,
    { since: range.since, ...range.before },
  );
  const sessions = page.flatMap((row): LooseSession[] => {
    const id = String(row.id);
    if (isLinked(id)) return [];
    const root = state.get(
      'SELECT source, created_source, tool_call_count FROM {sessions} WHERE id = ? AND parent_session_id IS NULL',
      id,
    );
    if (!root) return [];
    const source = text(root.source === 'local' ? root.created_source : root.source) ?? '';
    const isWorker = source === 'kanban' || (source === 'cli' && isWorkerSession(state, id));
    const usage = isWorker || CHAT_SOURCES.has(source) ? readUsage(state, id) : null;
    if (!usage || usage.parts.length === 0 || (!isWorker && usage.subagents > 0)) return [];
    const startedAt = real(row.started_at) ?? 0;
    return [{ kind: isWorker ? 'worker' : 'chat', id, startedAt, usedTools: Boolean(root.tool_call_count), usage }];
  });
  const last = page[PAGE_SIZE - 1];
  return { sessions, next: last ? { startedAt: real(last.started_at) ?? 0, rowid: Number(last.rowid) } : null };
}
