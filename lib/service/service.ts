import type { AcknowledgeBody, CardsQuery, HistoryQuery, SpendQuery, UnblockBody } from '@/lib/api/schemas';
import type { Viewer } from '@/lib/api/viewer';
import type { BoardWatcher } from '@/lib/monitor/board-watcher';
import type { Monitor } from '@/lib/monitor/monitor';
import type { History } from '@/lib/rules/history';
import type { Pulse, Snapshot } from '@/lib/rules/snapshot';
import { worstBoardFirst } from '@/lib/rules/verdict';
import { tzOffset } from '@date-fns/tz';
import { acknowledge, unblock } from './actions';
import { listCards, viewCard, type CardPage, type CardView } from './cards';
import { boardsFor, requireBoard, soon, windowOf } from './lookup';
import { metricsRenderer } from './metrics';
import { reportSpend, type SpendReport } from './spend';
import { spendCsv } from './spend-csv';
import { StreamHub } from './stream-hub';
import { auditLog, triage, type Triage } from './triage';

const HISTORY_RECLAIMS = 200;

/** What every page says about this server. */
export interface ServerInfo {
  version: string;
  build: string;
  isDemo: boolean;
  isReadOnly: boolean;
  frozenAt: number | null;
}

export type BoardSummary = Pick<Snapshot, 'slug' | 'name' | 'verdict' | 'headline'>;

/** Everything that a route may ask for. */
export class Service {
  readonly metrics: ReturnType<typeof metricsRenderer>;
  private readonly hub: StreamHub;

  constructor(
    private readonly monitor: Monitor,
    readonly info: ServerInfo,
  ) {
    this.hub = new StreamHub(monitor, info.build);
    this.metrics = metricsRenderer(monitor);
  }

  boards(): BoardSummary[] {
    return boardsFor(this.monitor, undefined)
      .map(({ state }) => state.snapshot)
      .sort(worstBoardFirst)
      .map(({ slug, name, verdict, headline }) => ({ slug, name, verdict, headline }));
  }

  hasBoard(slug: string): boolean {
    return this.monitor.board(slug.toLowerCase()) !== undefined;
  }

  async snapshot(slug: string): Promise<Snapshot> {
    const watcher = requireBoard(this.monitor, slug);
    await soon(() => watcher.source.live !== null || watcher.source.failure?.code !== 'locked');
    return this.current(watcher);
  }

  /** What a stream opens with, for a page that cannot hold one. Boards that do not exist are left out. */
  live(slugs: string[]): { pulse: Pulse; snapshots: Snapshot[] } {
    const watchers = boardsFor(this.monitor, undefined).filter(
      ({ location }) => slugs.length === 0 || slugs.includes(location.slug),
    );
    return { pulse: this.hub.pulse(), snapshots: watchers.map((watcher) => this.current(watcher)) };
  }

  stream(slugs: string[], signal: AbortSignal): ReadableStream<Uint8Array> {
    const named = slugs.map((slug) => requireBoard(this.monitor, slug).location.slug);
    return this.hub.open(named.length ? named : null, this.live(named).snapshots, signal);
  }

  async history(slug: string, query: HistoryQuery): Promise<History & { isComplete: boolean }> {
    const watcher = requireBoard(this.monitor, slug);
    await soon(() => !watcher.isCopying || !watcher.canWork);
    const { now, policy } = this.monitor;
    const utcOffset = tzOffset(query.tz ?? policy.timeZone, new Date(now * 1000)) * 60;
    const history = watcher.figures.history(windowOf(query, now, 86400), { reclaimLimit: HISTORY_RECLAIMS, utcOffset });
    return { ...history, isComplete: !watcher.isCopying && watcher.canWork };
  }

  cards(slug: string, query: CardsQuery): Promise<CardPage> {
    return listCards(this.monitor, slug, query);
  }

  card(slug: string, cardId: string, viewer: Viewer): Promise<CardView> {
    return viewCard(this.monitor, slug, cardId, viewer);
  }

  spend(query: SpendQuery): Promise<SpendReport> {
    return reportSpend(this.monitor, query);
  }

  spendCsv(query: SpendQuery): Promise<string> {
    return spendCsv(this.monitor, query);
  }

  triage(slug: string | undefined, viewer: Viewer): Triage {
    return triage(this.monitor, slug, viewer);
  }

  audit(slug: string | undefined, viewer: Viewer): ReturnType<typeof auditLog> {
    return auditLog(this.monitor, slug, viewer);
  }

  unblock(slug: string, body: UnblockBody, viewer: Viewer): ReturnType<typeof unblock> {
    return unblock(this.monitor, slug, body, viewer);
  }

  acknowledge(slug: string, body: AcknowledgeBody, viewer: Viewer): ReturnType<typeof acknowledge> {
    return acknowledge(this.monitor, slug, body, viewer);
  }

  /** A snapshot that is asked for is at most a second old, so only its times can be behind. */
  private current({ state, source }: BoardWatcher): Snapshot {
    return { ...state.snapshot, now: this.monitor.now, readAt: source.readAt };
  }
}
