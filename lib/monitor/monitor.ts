import type { Intent } from '@/lib/contract/intents';
import type { Pause, PauseWish } from '@/lib/contract/pauses';
import { PauseFacts } from '@/lib/monitor/home/pause-facts';
import type { UsagePart } from '@/lib/hermes/facts';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { ledgerHome, listBoards, type BoardLocation, type Environment, type Home } from '@/lib/hermes/host/home';
import { toReadError } from '@/lib/hermes/read-error';
import type { Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import { judgeGateway } from '@/lib/rules/dispatch/gateway';
import { actsByItself, idleGuardrails } from '@/lib/rules/runs/guardrails';
import type { Allowances } from '@/lib/rules/runs/limits';
import type { Cover } from '@/lib/contract/cover';
import { homeLimits } from '@/lib/monitor/home/home-limits';
import type { PlanWatcher } from '@/lib/monitor/home/plan-watcher';
import type { PlanStatus } from '@/lib/rules/spend/plans';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Burn } from '@/lib/rules/spend/burn-rate';
import { dayNamer, type Window } from '@/lib/rules/spend/calendar';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { boardsOfHome } from '@/lib/store/boards';
import { unlessStoreFails } from '@/lib/store/faults';
import { LedgerView } from '@/lib/store/ledger-view';
import { Store } from '@/lib/store/store';
import { omit, sumOf } from '@/lib/util/collections';
import { breather } from '@/lib/util/turns';
import { OWN_FAILURE } from '@/lib/monitor/boards/board-problems';
import type { BoardWatcher } from '@/lib/monitor/boards/board-watcher';
import { budgetJudge, burnOn, strayBudgets } from '@/lib/monitor/home/budgets';
import { readHomeFacts, type HomeFacts } from '@/lib/monitor/home/home-facts';
import { cached, nowOf, pace, type Clock } from './clock';
import type { ActionHost, AlertHost, BoardControls, Listener } from './handle';
import { LOOK_SLICE_MS, OLDEST_SNAPSHOT_MS, Scheduler } from './scheduler';
import type { Policy, PolicyHolder } from '@/lib/settings/policy';
import { Roster } from '@/lib/monitor/boards/roster';
import { ServerHealth } from '@/lib/monitor/home/server-health';
import { ArchiveKeeper } from '@/lib/monitor/history/archive-keeper';
import { SessionCensus } from '@/lib/monitor/sessions/session-census';
import { StateFiles } from '@/lib/monitor/sessions/state-files';
import type { World } from '@/lib/monitor/home/world';

/** Enough for a small home to be whole in its first snapshot. A larger one would only be delayed. */
const FIRST_WORK = { ms: 300, events: 50_000, boards: 20 };
const SURROUNDINGS_MS = 2000;

/** One per process. It joins the rooms: they see it as their `World`, and the layers above as `Boards`. */
export class Monitor implements World, AlertHost, ActionHost {
  readonly ledgerHome: string;
  readonly stateFiles: StateFiles;
  readonly pauseFacts: PauseFacts;
  readonly storeId: string;
  readonly budgets: () => BudgetStatus[];
  readonly planWatcher: PlanWatcher;
  readonly coverOn: (slug: string) => Cover;
  private readonly ungated: () => string[];
  private readonly roster = new Roster(this);
  private readonly census: SessionCensus;
  private readonly health: ServerHealth;
  private readonly scheduler: Scheduler;
  private facts: HomeFacts;
  /** What the budgets were last made to count. */
  private counted = '';

  constructor(
    readonly home: Home,
    readonly store: Store,
    readonly clock: Clock,
    private readonly holder: PolicyHolder,
    private readonly env: Environment,
    /** What is wrong in the rest of the process, which every board shows. */
    private readonly outsideProblems: () => RatedProblem[] = () => [],
  ) {
    this.facts = readHomeFacts(this, env, []);
    this.ledgerHome = ledgerHome(home);
    this.pauseFacts = new PauseFacts(store, this.ledgerHome);
    this.storeId = store.file;
    this.stateFiles = new StateFiles(clock);
    this.census = new SessionCensus(this);
    this.health = new ServerHealth(store, clock, home);
    const budgetInputs = (): unknown[] => [
      this.policy,
      this.counted,
      dayNamer(this.policy.timeZone)(this.now).since,
      this.policy.budgets.length > 0 && [this.backfilling, ...this.allowances().values()].join(),
    ];
    this.budgets = cached(clock, 10_000, budgetInputs, budgetJudge(this));
    ({ plans: this.planWatcher, ungated: this.ungated, coverOn: this.coverOn } = homeLimits(this));
    const archives = new ArchiveKeeper(this);
    const isDiscoveryDue = pace(clock, SURROUNDINGS_MS);
    const surroundings = cached(
      clock,
      SURROUNDINGS_MS,
      () => this.facts,
      () => this.surroundings(),
    );
    this.scheduler = new Scheduler(this.roster, clock, {
      eachTurn: () => {
        if (isDiscoveryDue()) this.discover();
        this.health.check();
      },
      whenIdle: () => !this.isBackfilling && unlessStoreFails(() => archives.step() || this.census.step(), false),
      changedMs: cached(
        clock,
        Infinity,
        () => [this.policy, surroundings()],
        () => clock.elapsedMs(),
      ),
    });
    this.discover();
  }

  get policy(): Policy {
    return this.holder.policy;
  }

  get config(): DispatcherConfig {
    return this.facts.config;
  }

  get pausedSince(): number | null {
    return this.facts.pausedSince;
  }

  get now(): number {
    return nowOf(this.clock);
  }

  get boards(): BoardControls[] {
    return this.roster.handles;
  }

  get watchers(): BoardWatcher[] {
    return this.roster.watchers;
  }

  get ledgers(): LedgerView[] {
    const boards = this.home.pinnedFile
      ? this.watchers.map(({ ledger }) => ledger.board)
      : boardsOfHome(this.store, this.home.kanbanRoot);
    return boards.map((board) => new LedgerView(this.store, board));
  }

  get isBackfilling(): boolean {
    return this.backfilling > 0;
  }

  private get backfilling(): number {
    return this.watchers.filter((watcher) => watcher.isBackfilling && watcher.canSync).length;
  }

  get isTurning(): boolean {
    return this.scheduler.loop.isTurning;
  }

  start(): void {
    this.scheduler.start();
  }

  stop(): void {
    this.scheduler.loop.stop();
    for (const { attention } of this.watchers) attention.release();
  }

  turn(): boolean {
    return this.scheduler.turn();
  }

  work(budgetMs: number): boolean {
    return this.scheduler.work(budgetMs);
  }

  standAside(): void {
    this.scheduler.standAside();
  }

  subscribe(listener: Listener): () => void {
    return this.roster.publisher.subscribe(listener);
  }

  unattributed(window: Window): UsagePart[][] {
    return this.census.unattributed(window);
  }

  board(slug: string): BoardControls | undefined {
    if (!this.roster.get(slug)) this.discover();
    const watcher = this.roster.get(slug);
    if (watcher?.poll() || watcher?.isOlderThan(OLDEST_SNAPSHOT_MS.askedFor)) this.roster.publish(watcher);
    return watcher && this.roster.handleOf(watcher);
  }

  currentBoards(): BoardControls[] {
    const deadline = performance.now() + LOOK_SLICE_MS;
    for (const { slug } of this.boards) if (performance.now() < deadline) this.board(slug);
    return this.boards;
  }

  pauses(): Pause[] {
    return this.pauseFacts.inForce(this.now, this.boards);
  }

  plans(): PlanStatus[] {
    return this.planWatcher.statuses();
  }

  pauseIntents(): Intent<PauseWish>[] {
    return this.pauseFacts.intents();
  }

  allowances(): Allowances {
    return this.pauseFacts.allowances();
  }

  /** A board with no open card has nothing to pause, and the loop soon reaches it. */
  refreshPauses(): void {
    for (const watcher of this.watchers)
      if (!watcher.isDormant || this.watchers.length <= FIRST_WORK.boards) this.roster.publish(watcher);
  }

  async recount(): Promise<boolean> {
    const breathe = breather();
    const busy = this.watchers.filter(({ source }) => source.live?.counts.running);
    let isWhole = true;
    for (const watcher of busy) {
      watcher.pollBoard();
      await breathe();
      watcher.followSessions();
      await breathe();
      isWhole = watcher.recount() && isWhole;
      await breathe();
    }
    this.counted = this.watchers.map(({ ledger }) => ledger.version).join();
    unlessStoreFails(this.budgets, []);
    for (const watcher of busy) {
      if (!watcher.hasUnshownFigures) continue;
      await breathe();
      watcher.prepareRebuild();
      await breathe();
      this.roster.publish(watcher);
    }
    return isWhole;
  }

  burnOn(ledgers: LedgerView[]): Burn {
    return burnOn(this, ledgers);
  }

  tariff(): Tariff {
    return { prices: this.policy.prices, baseline: this.census.baseline() };
  }

  elsewhere(slug: string): Elsewhere {
    const others = this.watchers.filter(({ location }) => location.slug !== slug);
    return {
      running: sumOf(others, ({ source }) => source.live?.counts.running ?? 0),
      runEnds: () => others.flatMap(({ source }) => source.live?.activity.runEnds ?? []),
    };
  }

  problems(): RatedProblem[] {
    return [
      ...(this.isTurning ? [] : [OWN_FAILURE]),
      ...this.health.problems(
        strayBudgets(this),
        idleGuardrails(this.policy.guardrails, this.config.profiles, this.policy.budgets.length > 0),
        actsByItself(this.policy.guardrails),
      ),
      ...this.planWatcher.problems(),
      ...this.outsideProblems(),
    ];
  }

  /** Notices boards that have appeared or gone, and changes to Hermes's settings. */
  discover(): void {
    let locations: BoardLocation[];
    try {
      const cards = this.watchers.flatMap(({ source }) => source.live?.cards ?? []);
      this.facts = readHomeFacts(this, this.env, cards, this.facts);
      locations = listBoards(this.home, new Set(this.boards.map(({ slug }) => slug)));
      this.health.homeFailure = null;
    } catch (error) {
      this.health.homeFailure = `It ${toReadError(error).message}.`;
      return;
    }
    const added = this.roster.update(locations);
    if (!added) return;
    if (added.length <= FIRST_WORK.boards) {
      while (this.roster.isOpening) this.roster.openNext();
      if (added.some(({ source }) => (source.live?.activity.lastEventId ?? 0) < FIRST_WORK.events))
        this.work(FIRST_WORK.ms);
      added.forEach((watcher) => this.roster.publish(watcher));
    }
    this.roster.publisher.tell((listener) => listener.onBoardsChanged());
  }

  /** A mark of what the boards' verdicts share. */
  private surroundings(): string {
    const { config, now } = this;
    const budgets = unlessStoreFails(this.budgets, []).map(({ share, crossesAt }) => [share >= 1, crossesAt === null]);
    const gateway = judgeGateway(config.gateways, null, now)?.state;
    return JSON.stringify([
      omit(config, 'gateways', 'idleGateways'),
      gateway,
      this.problems(),
      budgets,
      this.plans(),
      this.ungated(),
      this.pauseIntents(),
    ]);
  }
}
