import type { ActionAnswer, CardActivity, Controls } from '@/lib/contract/actions';
import type { CardList, CardView, CommentList, FoundCard } from '@/lib/contract/cards';
import type {
  AcknowledgeBody,
  ActionBody,
  AuditQuery,
  CardsQuery,
  HistoryQuery,
  PauseBody,
  PreviewQuery,
  ReportQuery,
  ResumeBody,
  RunsQuery,
  SpendQuery,
  UnblockBody,
  WavesQuery,
} from '@/lib/contract/inputs';
import type { Pause } from '@/lib/contract/pauses';
import type { Coverage, LimitPreview, Proposal } from '@/lib/contract/set-up';
import type { Report } from '@/lib/contract/report';
import type { RunList } from '@/lib/contract/runs';
import type { ServerInfo, Viewer } from '@/lib/contract/session';
import type { BoardHistory, BoardSummary, Pulse, Snapshot } from '@/lib/contract/snapshot';
import type { SpendReport } from '@/lib/contract/spend';
import type { Triage } from '@/lib/contract/triage';
import type { WaveList, WaveView } from '@/lib/contract/waves';
import type { Reconciler } from '@/lib/control/reconciler';
import { logFailure } from '@/lib/log/log';
import type { ActionHost, BoardHandle } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { worstBoardFirst } from '@/lib/rules/verdict/verdict';
import { acknowledge } from '@/lib/service/commands/acknowledge';
import { act } from '@/lib/service/commands/act';
import { listPauses, pause, resume } from '@/lib/service/commands/pause';
import { unblock } from '@/lib/service/commands/unblock';
import { cardActivity } from '@/lib/service/queries/activity';
import { auditLog } from '@/lib/service/queries/audit';
import { findCards, listCards, listComments, viewCard } from '@/lib/service/queries/cards';
import { controlsOf } from '@/lib/service/queries/controls';
import { coverage } from '@/lib/service/queries/coverage';
import { previewLimits, proposal } from '@/lib/service/queries/hindsight';
import { boardHistory } from '@/lib/service/queries/history';
import { metricsRenderer } from '@/lib/service/queries/metrics';
import { report } from '@/lib/service/queries/report';
import { listRuns } from '@/lib/service/queries/runs';
import { reportSpend } from '@/lib/service/queries/spend';
import { spendCsv } from '@/lib/service/queries/spend-csv';
import { triage } from '@/lib/service/queries/triage';
import { listWaves, viewWave } from '@/lib/service/queries/waves';
import { boardsFor, requireBoard } from './lookup';
import type { SettingsDesk } from './settings-desk';
import { StreamHub } from './stream-hub';

/** Everything that a route may ask for. */
export class Service {
  readonly metrics: ReturnType<typeof metricsRenderer>;
  private readonly hub: StreamHub;

  constructor(
    private readonly monitor: ActionHost,
    readonly info: ServerInfo,
    private readonly reconciler: Reconciler,
    readonly settings: SettingsDesk,
  ) {
    this.hub = new StreamHub(monitor, info.build);
    this.metrics = metricsRenderer(monitor);
  }

  isHealthy(): boolean {
    return this.monitor.isTurning;
  }

  /** Routes are bundled apart from the log, and reach it through here. */
  logFailure(error: unknown, route: string): void {
    logFailure(error, { route });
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
    const board = requireBoard(this.monitor, slug);
    await soon(() => !board.freshness.awaitsFirstRead);
    return this.current(board);
  }

  /** What a stream opens with, for a page that cannot hold one. Boards that do not exist are left out. */
  live(slugs: string[]): { pulse: Pulse; snapshots: Snapshot[] } {
    const known = this.monitor.boards.filter(({ slug }) => slugs.includes(slug));
    const boards =
      slugs.length === 0 ? this.monitor.currentBoards() : known.flatMap(({ slug }) => this.monitor.board(slug) ?? []);
    return { pulse: this.hub.pulse(), snapshots: boards.map((board) => this.current(board)) };
  }

  stream(slugs: string[], signal: AbortSignal): ReadableStream<Uint8Array> {
    const named = slugs.map((slug) => requireBoard(this.monitor, slug).slug);
    return this.hub.open(named.length ? named : null, this.live(named).snapshots, signal);
  }

  history(slug: string, query: HistoryQuery): Promise<BoardHistory> {
    return boardHistory(this.monitor, slug, query);
  }

  cards(slug: string, query: CardsQuery): Promise<CardList> {
    return listCards(this.monitor, slug, query);
  }

  card(slug: string, cardId: string, viewer: Viewer): Promise<CardView> {
    return viewCard(this.monitor, slug, cardId, viewer);
  }

  activity(slug: string, cardId: string, viewer: Viewer): Promise<CardActivity> {
    return cardActivity(this.monitor, slug, cardId, viewer);
  }

  controls(slug: string, cardId: string, viewer: Viewer): Promise<Controls> {
    return controlsOf(this.monitor, this.reconciler, slug, cardId, viewer);
  }

  act(slug: string, cardId: string, body: ActionBody, viewer: Viewer): Promise<ActionAnswer> {
    return act(this.monitor, this.reconciler, slug, cardId, body, viewer);
  }

  pauses(): { pauses: Pause[] } {
    return { pauses: listPauses(this.monitor) };
  }

  pause(body: PauseBody, viewer: Viewer): ReturnType<typeof pause> {
    return pause(this.monitor, this.reconciler, body, viewer);
  }

  resume(id: number, body: ResumeBody, viewer: Viewer): ReturnType<typeof resume> {
    return resume(this.monitor, this.reconciler, id, body, viewer);
  }

  spend(query: SpendQuery): Promise<SpendReport> {
    return reportSpend(this.monitor, query);
  }

  report(query: ReportQuery, viewer: Viewer): Promise<Report> {
    return report(this.monitor, query, viewer);
  }

  spendCsv(query: SpendQuery): ReturnType<typeof spendCsv> {
    return spendCsv(this.monitor, query);
  }

  triage(slug: string | undefined, viewer: Viewer): Triage {
    return triage(this.monitor, slug, viewer);
  }

  audit(slug: string | undefined, viewer: Viewer, query: AuditQuery = {}): ReturnType<typeof auditLog> {
    return auditLog(this.monitor, slug, viewer, query);
  }

  runs(query: RunsQuery): Promise<RunList> {
    return listRuns(this.monitor, query);
  }

  previewLimits(query: PreviewQuery): Promise<LimitPreview> {
    return previewLimits(this.monitor, query);
  }

  proposal(): Promise<Proposal> {
    return proposal(this.monitor);
  }

  coverage(): Coverage {
    return coverage(this.monitor);
  }

  waves(query: WavesQuery): Promise<WaveList> {
    return listWaves(this.monitor, query);
  }

  wave(slug: string, root: string): Promise<WaveView> {
    return viewWave(this.monitor, slug, root);
  }

  findCards(q: string | undefined): Promise<{ cards: FoundCard[] }> {
    return findCards(this.monitor, q);
  }

  comments(slug: string, cardId: string, cursor: number | undefined, viewer: Viewer): Promise<CommentList> {
    return listComments(this.monitor, slug, cardId, cursor, viewer);
  }

  unblock(slug: string, body: UnblockBody, viewer: Viewer): ReturnType<typeof unblock> {
    return unblock(this.monitor, slug, body, viewer);
  }

  acknowledge(slug: string, body: AcknowledgeBody, viewer: Viewer): ReturnType<typeof acknowledge> {
    return acknowledge(this.monitor, slug, body, viewer);
  }

  /** A snapshot that is asked for is at most a second old, so only its times can be behind. */
  private current({ state, freshness }: BoardHandle): Snapshot {
    return { ...state.snapshot, now: this.monitor.now, readAt: freshness.readAt };
  }
}
