import { Connection } from '@/lib/hermes/connection';
import type { LiveCard } from '@/lib/hermes/facts';
import { knownStateFile, stateFile } from '@/lib/hermes/host/home';
import { ReadError } from '@/lib/hermes/read-error';
import { findLiveSession, type SessionLink } from '@/lib/hermes/sessions/link';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { TAIL_ROWS, TailReader } from '@/lib/hermes/sessions/tail';
import { findCycle } from '@/lib/rules/runs/cycles';
import type { SessionView } from '@/lib/rules/runs/progress';
import { groupBy } from '@/lib/util/collections';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';

/** A lock that follows a good read this closely is Hermes saving, not a fault. */
const BRIEF_LOCK_MS = 10_000;
/** Until a run is this old, a newer session may yet turn out to be its own. */
const RELINK_SECONDS = 300;

interface Watched {
  reader: TailReader;
  link: SessionLink | null;
  view: SessionView;
  file: string | null;
  version: number;
  readMs: number;
}

/** Follows the sessions of one board's running cards. It needs no store, so it works through a fault of that. */
export class SessionWatcher {
  private runs = new Map<number, Watched>();

  constructor(private readonly world: World) {}

  viewOf(card: Pick<LiveCard, 'run'>): SessionView {
    return (card.run && this.runs.get(card.run.id)?.view) ?? 'none';
  }

  /** Where the run's session lies, while it can be read. */
  sourceOf(card: Pick<LiveCard, 'run'>): { file: string; isGuess: boolean } | null {
    const { file, link, view } = (card.run && this.runs.get(card.run.id)) ?? {};
    const isSeen = typeof view === 'object' && view.lastSeenAt === undefined;
    return file && link && isSeen ? { file, isGuess: link.method === 'guess' } : null;
  }

  refresh(cards: LiveCard[]): void {
    const { home, stateFiles } = this.world;
    const running = cards.flatMap((card) => {
      if (card.status !== 'running' || !card.run) return [];
      const watched = this.runs.get(card.run.id) ?? {
        reader: new TailReader(),
        link: null,
        view: 'none',
        file: null,
        version: -1,
        readMs: -Infinity,
      };
      watched.file =
        knownStateFile(home, card.details.gateway?.stateFile ?? null) ??
        stateFile(home, card.run.profile ?? card.assignee ?? '');
      return [{ card, runId: card.run.id, watched }];
    });
    this.runs = new Map(running.map(({ runId, watched }) => [runId, watched]));

    for (const [file, own] of groupBy(running, ({ watched }) => watched.file)) {
      if (file === null) continue;
      const version = stateFiles.versionOf(file);
      const due = own.filter(({ watched }) => watched.version !== version);
      const failure =
        due.length > 0 &&
        withStateFile(file, (state) => due.forEach(({ card, watched }) => this.read(state, card, watched)));
      for (const { watched } of own) this.note(watched, version, failure instanceof ReadError ? failure : null);
    }
  }

  private read(state: Connection, card: LiveCard, watched: Watched): void {
    const now = nowOf(this.world.clock);
    const from = card.run?.startedAt ?? now;
    if (!watched.link || now - from < RELINK_SECONDS) {
      const admittedSessionId = card.details.gateway?.sessionId ?? null;
      watched.link = findLiveSession(state, {
        cardId: card.id,
        title: card.title,
        from,
        to: Math.max(now, from) + RELINK_SECONDS,
        admittedSessionId,
        reportedSessionId: null,
      });
    }
    const { link, reader, view } = watched;
    const fillsWindow = (tail: SessionView | null): boolean =>
      typeof tail === 'object' &&
      tail !== null &&
      findCycle(tail.replies, ({ replies }) => replies >= TAIL_ROWS.usual / 4) !== null;
    const rows = fillsWindow(view) ? TAIL_ROWS.inLoop : TAIL_ROWS.usual;
    const tail = link && reader.read(state, link.sessionId, rows);
    // A loop is read further back, to count it.
    watched.view =
      (link && rows === TAIL_ROWS.usual && fillsWindow(tail)
        ? reader.read(state, link.sessionId, TAIL_ROWS.inLoop)
        : tail) ?? 'none';
  }

  private note(watched: Watched, version: number, failure: ReadError | null): void {
    const nowMs = this.world.clock.elapsedMs();
    if (!failure) Object.assign(watched, { version, readMs: nowMs });
    else if (failure.code !== 'locked' || nowMs - watched.readMs > BRIEF_LOCK_MS) {
      const lastSeenAt = nowOf(this.world.clock) - Math.round((nowMs - watched.readMs) / 1000);
      watched.version = -1;
      if (typeof watched.view === 'object') watched.view = { lastSeenAt, ...watched.view };
      else watched.view = failure.code === 'missing' ? 'none' : 'unreadable';
    }
  }
}
