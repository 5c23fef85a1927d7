import type { LiveCard } from '@/lib/hermes/facts';
import { ReadError } from '@/lib/hermes/read-error';
import type { SessionTail } from '@/lib/hermes/sessions/facts';
import type { SessionLink } from '@/lib/hermes/sessions/link';
import { Slice } from '@/lib/hermes/sessions/slice';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { TailReader } from '@/lib/hermes/sessions/tail';
import type { SessionView } from '@/lib/rules/runs/progress';
import { groupBy } from '@/lib/util/collections';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import type { LiveLinker } from './live-linker';
import { BRIEF_LOCK_MS } from './state-files';

/** About 20 ms of reading. */
const SLICE_ROWS = 500;
/** Of a run that is over, only the end is of use. */
const ENDED_ROWS = 1000;

interface Watched {
  card: LiveCard;
  reader: TailReader | null;
  /** It has rows that the last slice did not reach. */
  isBehind: boolean;
  link: SessionLink | null;
  view: SessionView;
  file: string | null;
  version: number;
  readMs: number;
}

const UNREAD = { reader: null, isBehind: false, link: null, view: 'none', version: -1, readMs: -Infinity } as const;

export function readEndedSession(file: string, sessionId: string): SessionTail | null {
  const tail = withStateFile(file, (state) => new TailReader(sessionId, ENDED_ROWS).read(new Slice(state, Infinity)));
  return tail instanceof ReadError || tail === 'behind' ? null : tail;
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

  get isBehind(): boolean {
    return [...this.runs.values()].some(({ isBehind }) => isBehind);
  }

  refresh(): void {
    const running = [...this.linker.running()].map(([runId, card]): [number, Watched] => {
      const file = this.linker.fileOf(card);
      const watched = this.runs.get(runId) ?? { ...UNREAD, card, file };
      return [runId, Object.assign(watched, { card, file }, watched.file !== file && { reader: null, version: -1 })];
    });
    this.runs = new Map(running);

    for (const [file, own] of groupBy([...this.runs.values()], (watched) => watched.file)) {
      if (file === null) continue;
      const version = this.world.stateFiles.versionOf(file);
      for (const watched of own) {
        if (watched.version !== version) Object.assign(watched, { version, isBehind: true });
        else if (!watched.isBehind) this.note(watched, null);
      }
    }
    this.catchUp();
  }

  /** Reads one slice of what is unread, so that neither a long session nor a crowd of them stalls the server. */
  catchUp(): void {
    let allowance = SLICE_ROWS;
    const behind = [...this.runs.values()].filter(({ isBehind }) => isBehind);
    for (const [file, own] of groupBy(behind, (watched) => watched.file)) {
      if (allowance <= 0) return;
      const failure = withStateFile(file ?? '', (state) => {
        const slice = new Slice(state, allowance);
        for (const watched of own) if (slice.left > 0) this.read(slice, watched);
        allowance = slice.left;
      });
      if (failure instanceof ReadError) for (const watched of own) if (watched.isBehind) this.note(watched, failure);
    }
  }

  /** A session that is half read keeps the view it had, since its past says nothing of its present. */
  private read(slice: Slice, watched: Watched): void {
    const link = (watched.link = this.linker.linkOf(slice.state, watched.card));
    if (watched.reader?.rootId !== link?.sessionId) watched.reader = link && new TailReader(link.sessionId);
    const tail = watched.reader?.read(slice) ?? 'none';
    if (tail === 'behind') return;
    watched.view = tail;
    this.note(watched, null);
  }

  private note(watched: Watched, failure: ReadError | null): void {
    const nowMs = this.world.clock.elapsedMs();
    watched.isBehind = false;
    if (failure) watched.version = -1;
    if (!failure) watched.readMs = nowMs;
    else if (failure.code !== 'locked' || nowMs - watched.readMs > BRIEF_LOCK_MS) {
      const lastSeenAt = nowOf(this.world.clock) - Math.round((nowMs - watched.readMs) / 1000);
      if (typeof watched.view === 'object') watched.view = { lastSeenAt, ...watched.view };
      else watched.view = failure.code === 'missing' ? 'none' : 'unreadable';
    }
  }
}
