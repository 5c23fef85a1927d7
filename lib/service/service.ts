import type { Pause } from '@/lib/contract/pauses';
import type { ServerInfo } from '@/lib/contract/session';
import type { Coverage } from '@/lib/contract/set-up';
import type { BoardSummary, Pulse, Snapshot } from '@/lib/contract/snapshot';
import type { Reconciler } from '@/lib/control/reconciler';
import { gateInstalls } from '@/lib/hermes/host/gate-installs';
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
import { previewLimits, proposal } from '@/lib/service/queries/hindsight';
import { boardHistory } from '@/lib/service/queries/history';
import { renderMetrics } from '@/lib/service/queries/metrics';
import { report } from '@/lib/service/queries/report';
import { listRuns } from '@/lib/service/queries/runs';
import { reportSpend } from '@/lib/service/queries/spend';
import { spendCsv } from '@/lib/service/queries/spend-csv';
import { triage } from '@/lib/service/queries/triage';
import { listWaves, viewWave } from '@/lib/service/queries/waves';
import { requireBoard } from './lookup';
import type { SettingsDesk } from './settings-desk';
import { StreamHub } from './stream-hub';

/** Everything that a route may ask for. */
export class Service {
  readonly history = this.withMonitor(boardHistory);
  readonly cards = this.withMonitor(listCards);
  readonly findCards = this.withMonitor(findCards);
  readonly card = this.withMonitor(viewCard);
  readonly comments = this.withMonitor(listComments);
  readonly activity = this.withMonitor(cardActivity);
  readonly waves = this.withMonitor(listWaves);
  readonly wave = this.withMonitor(viewWave);
  readonly runs = this.withMonitor(listRuns);
  readonly spend = this.withMonitor(reportSpend);
  readonly spendCsv = this.withMonitor(spendCsv);
  readonly report = this.withMonitor(report);
  readonly previewLimits = this.withMonitor(previewLimits);
  readonly proposal = this.withMonitor(proposal);
  readonly triage = this.withMonitor(triage);
  readonly audit = this.withMonitor(auditLog);
  readonly metrics = this.withMonitor(renderMetrics);
  readonly unblock = this.withMonitor(unblock);
  readonly acknowledge = this.withMonitor(acknowledge);
  readonly controls = this.withReconciler(controlsOf);
  readonly act = this.withReconciler(act);
  readonly pause = this.withReconciler(pause);
  readonly resume = this.withReconciler(resume);
  private readonly hub: StreamHub;

  constructor(
    private readonly monitor: ActionHost,
    readonly info: ServerInfo,
    private readonly reconciler: Reconciler,
    readonly settings: SettingsDesk,
  ) {
    this.hub = new StreamHub(monitor, info.build);
  }

  isHealthy(): boolean {
    return this.monitor.isTurning;
  }

  /** Routes are bundled apart from the log, and reach it through here. */
  logFailure(error: unknown, route: string): void {
    logFailure(error, { route });
  }

  boards(): BoardSummary[] {
    return this.monitor
      .currentBoards()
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

  pauses(): { pauses: Pause[] } {
    return { pauses: listPauses(this.monitor) };
  }

  coverage(): Coverage {
    return { gates: gateInstalls(this.monitor.home) };
  }

  private withMonitor<Given extends unknown[], Answer>(
    ask: (monitor: ActionHost, ...given: Given) => Answer,
  ): (...given: Given) => Answer {
    return (...given) => ask(this.monitor, ...given);
  }

  private withReconciler<Given extends unknown[], Answer>(
    ask: (monitor: ActionHost, reconciler: Reconciler, ...given: Given) => Answer,
  ): (...given: Given) => Answer {
    return (...given) => ask(this.monitor, this.reconciler, ...given);
  }

  /** A snapshot that is asked for is at most a second old, so only its times can be behind. */
  private current({ state, freshness }: BoardHandle): Snapshot {
    return { ...state.snapshot, now: this.monitor.now, readAt: freshness.readAt };
  }
}
