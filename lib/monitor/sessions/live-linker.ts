import type { Connection } from '@/lib/hermes/connection';
import type { LiveCard } from '@/lib/hermes/facts';
import { knownStateFile, stateFile } from '@/lib/hermes/host/home';
import { findLiveSession, type SessionLink } from '@/lib/hermes/sessions/link';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';

/** Until a run is this old, a newer session may yet turn out to be its own. */
const RELINK_SECONDS = 300;
const RELINK_EVERY_MS = 10_000;

/** Says which session is a going run's, so that its progress and its spend come from the same one. It needs no store. */
export class LiveLinker {
  private readonly links = new Map<number, { from: number; link: SessionLink | null; soughtMs: number }>();

  constructor(
    private readonly world: Pick<World, 'home' | 'clock'>,
    private readonly cards: () => LiveCard[],
  ) {}

  /** The cards that are running, by run id. The links of any other run are forgotten. */
  running(): Map<number, LiveCard> {
    const running = new Map(
      this.cards().flatMap((card) => (card.status === 'running' && card.run ? [[card.run.id, card]] : [])),
    );
    for (const runId of this.links.keys()) if (!running.has(runId)) this.links.delete(runId);
    return running;
  }

  fileOf({ details, run, assignee }: LiveCard): string | null {
    const { home } = this.world;
    return knownStateFile(home, details.gateway?.stateFile ?? null) ?? stateFile(home, run?.profile ?? assignee ?? '');
  }

  /** `state` is the card's `fileOf`. */
  linkOf(state: Connection, card: LiveCard): SessionLink | null {
    const now = nowOf(this.world.clock);
    const [runId, from] = [card.run?.id ?? 0, card.run?.startedAt ?? now];
    const admittedSessionId = card.details.gateway?.sessionId ?? null;
    const last = this.links.get(runId);
    const known = last?.from === from ? last.link : null;
    const isSure = known?.method === (admittedSessionId ? 'event' : 'prompt');
    const soughtMs = this.world.clock.elapsedMs();
    if (isSure && (now - from >= RELINK_SECONDS || soughtMs - (last?.soughtMs ?? 0) < RELINK_EVERY_MS)) return known;

    const clues = { cardId: card.id, title: card.title, from, to: Math.max(now, from) + RELINK_SECONDS };
    const link = findLiveSession(state, { ...clues, admittedSessionId, reportedSessionId: null }) ?? known;
    this.links.set(runId, { from, link, soughtMs });
    return link;
  }
}
