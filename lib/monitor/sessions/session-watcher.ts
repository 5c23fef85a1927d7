import { Connection } from '@/lib/hermes/connection';
import type { LiveCard } from '@/lib/hermes/facts';
import { ReadError } from '@/lib/hermes/read-error';
import type { SessionTail } from '@/lib/hermes/sessions/facts';
import type { SessionLink } from '@/lib/hermes/sessions/link';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { TAIL_ROWS, TailReader } from '@/lib/hermes/sessions/tail';
import { findCycle } from '@/lib/rules/runs/cycles';
import type { SessionView } from '@/lib/rules/runs/progress';
import { groupBy } from '@/lib/util/collections';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import type { LiveLinker } from './live-linker';
import { BRIEF_LOCK_MS } from './state-files';

interface Watched {
  reader: TailReader;
  link: SessionLink | null;
  view: SessionView;
  file: string | null;
  version: number;
  readMs: number;
}

export function readEndedSession(file: string, sessionId: string): SessionTail | null {
  const tail = withStateFile(file, (state) => new TailReader().read(state, sessionId, TAIL_ROWS.inLoop));
  return tail instanceof ReadError ? null : tail;
}

/** Follows the sessions of one board's running cards. It needs no store, so it works through a fault of that. */
export class SessionWatcher {
  private runs = new Map<number, Watched>();

  constructor(
    private readonly world: World,
    private readonly linker: LiveLinker,
  ) {}

  viewOf(card: Pick<LiveCard, 'run'>): SessionView {
    return (card.run && this.runs.get(card.run.id)?.view) ?? 'none';
  }

  /** Where the run's session lies, while it can be read. */
  sourceOf(card: Pick<LiveCard, 'run'>): { file: string; isGuess: boolean } | null {
    const { file, link, view } = (card.run && this.runs.get(card.run.id)) ?? {};
    const isSeen = typeof view === 'object' && view.lastSeenAt === undefined;
    return file && link && isSeen ? { file, isGuess: link.method === 'guess' } : null;
  }

  refresh(): void {
    const running = [...this.linker.running()].map(([runId, card]) => {
      const watched = this.runs.get(runId) ?? {
        reader: new TailReader(),
        link: null,
        view: 'none',
        file: null,
        version: -1,
        readMs: -Infinity,
      };
      watched.file = this.linker.fileOf(card);
      return { card, runId, watched };
    });
    this.runs = new Map(running.map(({ runId, watched }) => [runId, watched]));

    for (const [file, own] of groupBy(running, ({ watched }) => watched.file)) {
      if (file === null) continue;
      const version = this.world.stateFiles.versionOf(file);
      const due = own.filter(({ watched }) => watched.version !== version);
      const failure =
        due.length > 0 &&
        withStateFile(file, (state) => due.forEach(({ card, watched }) => this.read(state, card, watched)));
      for (const { watched } of own) this.note(watched, version, failure instanceof ReadError ? failure : null);
    }
  }

  private read(state: Connection, card: LiveCard, watched: Watched): void {
    watched.link = this.linker.linkOf(state, card);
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
