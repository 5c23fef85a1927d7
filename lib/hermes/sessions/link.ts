import { real, text, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { LinkMethod } from '@/lib/hermes/facts';
import { openingsIn } from './openings';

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

  const openings = openingsIn(state, run);
  const [prompted, ...alsoPrompted] = openings.promptedWith(run.cardId, run).filter(({ id }) => !isTaken(String(id)));
  if (prompted) return { sessionId: String(prompted.id), method: 'prompt', isAmbiguous: alsoPrompted.length > 0 };

  const [hinted, ...alsoHinted] = openings.withNoPrompt(run).filter(
    (session) =>
      (text(session.cwd)
        ?.replace(/[/\\]$/, '')
        .endsWith(run.cardId) ||
        (session.source === 'kanban' && text(session.title)?.replace(/ #\d+$/, '') === run.title)) &&
      !isTaken(String(session.id)),
  );
  return hinted && alsoHinted.length === 0
    ? { sessionId: String(hinted.id), method: 'guess', isAmbiguous: false }
    : null;
}
