import type { UsagePart } from '@/lib/hermes/facts';
import { readDispatcherConfig, type DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { ledgerHome, listBoards, type BoardLocation, type Environment, type Home } from '@/lib/hermes/host/home';
import { toReadError } from '@/lib/hermes/read-error';
import type { Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import { judgeGateway } from '@/lib/rules/dispatch/gateway';
import { newestClaimer } from '@/lib/rules/dispatch/in-force';
import { idleGuardrails } from '@/lib/rules/runs/guardrails';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Burn } from '@/lib/rules/spend/burn-rate';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { boardsOfHome } from '@/lib/store/boards';
import { unlessStoreFails } from '@/lib/store/faults';
import { keepGatewayStarts, readGatewayStarts } from '@/lib/store/gateway-starts';
import { LedgerView } from '@/lib/store/ledger-view';
import { Store } from '@/lib/store/store';
import { omit, sumOf } from '@/lib/util/collections';
import { OWN_FAILURE } from '@/lib/monitor/boards/board-problems';
import { BoardWatcher } from '@/lib/monitor/boards/board-watcher';
import { burnOn, judgeBudgets, strayBudgets } from '@/lib/monitor/home/budgets';
import { cached, nowOf, pace, type Clock } from './clock';
import type { ActionHost, AlertHost, BoardControls, Listener } from './handle';
import { Loop, type Urgency } from './loop';
import type { Policy } from '@/lib/settings/policy';
import { Publisher } from './publisher';
import { Roster } from '@/lib/monitor/boards/roster';
import { ServerHealth } from '@/lib/monitor/home/server-health';
import { SessionCensus } from '@/lib/monitor/sessions/session-census';
import { StateFiles } from '@/lib/monitor/sessions/state-files';
import type { World } from '@/lib/monitor/home/world';

const WORK_SLICE_MS = 8;
const LOOK_SLICE_MS = 30;
/** Enough for a small home to be whole in its first snapshot. A larger one would only be delayed. */
const FIRST_WORK = { ms: 300, events: 50_000, boards: 20 };
const STAND_ASIDE_MS = 1500;
/** A deadline that passes writes nothing, so snapshots are also rebuilt by age: sooner for someone who asks. */
const OLDEST_SNAPSHOT_MS = { dormant: 60_000, idle: 3000, askedFor: 1000 };

/** One per process: notices change, builds each board's snapshot once, and tells its listeners. */
export class Monitor implements World, AlertHost, ActionHost {
  config: DispatcherConfig;
  pausedSince: number | null = null;
  arePidsForeign = false;
  readonly ledgerHome: string;
  readonly stateFiles: StateFiles;
  readonly census: SessionCensus;
  readonly budgets: () => BudgetStatus[];
  /** Other parts of the process add to the problems that every board shows. */
  readonly problemSources: (() => RatedProblem[])[] = [];
  private readonly roster = new Roster(this);
  private readonly publisher = new Publisher();
  private readonly loop: Loop;
  private readonly isDiscoveryDue: () => boolean;
  private readonly health: ServerHealth;
  private standsAsideUntilMs = -Infinity;
  /** What the boards' verdicts share, and when it last changed. */
  private surroundings = { mark: '', changedMs: -Infinity };
  /** The boards that have yet to have a step of background work in this round. */
  private round: BoardWatcher[] = [];
  /** The boards that are owed a look, longest first. */
  private readonly due = new Set<BoardWatcher>();

  constructor(
    readonly home: Home,
    readonly store: Store,
    readonly clock: Clock,
    readonly policy: Policy,
    private readonly env: Environment,
  ) {
    this.config = this.readConfig();
    this.ledgerHome = ledgerHome(home);
    this.stateFiles = new StateFiles(clock);
    this.loop = new Loop(clock, () => this.attendAndTurn());
    this.census = new SessionCensus(home, this.ledgerHome, store, clock, policy.chatTokens);
    this.budgets = cached(
      clock,
      10_000,
      () => policy.budgets.length > 0 && this.isBackfilling,
      () => judgeBudgets(this),
    );
    this.isDiscoveryDue = pace(clock, 2000);
    this.health = new ServerHealth(store, clock);
    this.discover();
  }

  get now(): number {
    return nowOf(this.clock);
  }

  get boards(): BoardControls[] {
    return this.watchers.map(({ handle }) => handle);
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
    return this.watchers.some((watcher) => watcher.isBackfilling && watcher.canSync);
  }

  get isTurning(): boolean {
    return this.loop.isTurning;
  }

  start(): void {
    this.loop.start();
  }

  stop(): void {
    this.loop.stop();
    for (const { attention } of this.watchers) attention.release();
  }

  /** Puts background work off so that a page can load. Work gets as long again before it is put off once more. */
  standAside(): void {
    const nowMs = this.clock.elapsedMs();
    if (nowMs >= this.standsAsideUntilMs + STAND_ASIDE_MS) this.standsAsideUntilMs = nowMs + STAND_ASIDE_MS;
  }

  subscribe(listener: Listener): () => void {
    return this.publisher.subscribe(listener);
  }

  unattributed(window: Window): UsagePart[][] {
    return this.census.unattributed(window);
  }

  board(slug: string): BoardControls | undefined {
    if (!this.roster.get(slug)) this.discover();
    const watcher = this.roster.get(slug);
    if (watcher?.poll() || watcher?.isOlderThan(OLDEST_SNAPSHOT_MS.askedFor)) this.publish(watcher);
    return watcher?.handle;
  }

  currentBoards(): BoardControls[] {
    const deadline = performance.now() + LOOK_SLICE_MS;
    for (const { slug } of this.boards) if (performance.now() < deadline) this.board(slug);
    return this.boards;
  }

  /** One turn of the loop. Returns whether background work is waiting. */
  turn(): boolean {
    if (this.isDiscoveryDue()) this.discover();
    this.health.check();
    for (const watcher of this.watchers)
      if (watcher.attention.isDue && this.roster.isOpen(watcher)) this.due.add(watcher);
    const deadline = performance.now() + LOOK_SLICE_MS;
    for (const watcher of this.due) {
      if (performance.now() >= deadline) break;
      this.due.delete(watcher);
      if (this.roster.get(watcher.location.slug) !== watcher) continue;
      if (watcher.poll()) this.publish(watcher);
      watcher.maintain();
    }
    const hasWork =
      (this.roster.isOpening || this.clock.elapsedMs() >= this.standsAsideUntilMs) && this.work(WORK_SLICE_MS);
    return this.publishOldSnapshots() || hasWork || this.due.size > 0;
  }

  /** Does background work for about this long, a step for each board in turn, and returns whether some is left. */
  work(budgetMs: number): boolean {
    const deadline = performance.now() + budgetMs;
    while (this.roster.isOpening) {
      this.roster.openNext();
      if (performance.now() >= deadline) return true;
    }
    const quiet = this.watchers.filter(({ attention }) => !attention.awaitsLull);
    this.round = this.round.filter((watcher) => quiet.includes(watcher));
    for (
      let idle = -this.round.length;
      idle < quiet.length || (!this.isBackfilling && unlessStoreFails(() => this.census.step(), false));
    ) {
      if (this.round.length === 0) this.round = [...quiet];
      idle = this.round.shift()?.work() ? 0 : idle + 1;
      if (performance.now() >= deadline) return true;
    }
    return false;
  }

  publish(watcher: BoardWatcher): void {
    this.publisher.publish(watcher, watcher.rebuild().snapshot);
  }

  burnOn(ledgers: LedgerView[]): Burn {
    return burnOn(this, ledgers);
  }

  tariff(): Tariff {
    return { prices: this.policy.prices, baseline: this.census.baseline };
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
      ...this.health.problems(strayBudgets(this), idleGuardrails(this.policy.guardrails, this.config.profiles)),
      ...this.problemSources.flatMap((source) => source()),
    ];
  }

  /** Notices boards that have appeared or gone, and changes to Hermes's settings. */
  discover(): void {
    let locations: BoardLocation[];
    try {
      this.config = this.readConfig(this.config);
      locations = listBoards(this.home, new Set(this.boards.map(({ slug }) => slug)));
      this.health.homeFailure = null;
    } catch (error) {
      this.health.homeFailure = `It ${toReadError(error).message}.`;
      return;
    }
    this.pausedSince = this.config.isPaused ? (this.pausedSince ?? this.now) : null;
    const added = this.roster.update(locations);
    if (!added) return;
    if (added.length <= FIRST_WORK.boards) {
      while (this.roster.isOpening) this.roster.openNext();
      if (added.some(({ source }) => (source.live?.activity.lastEventId ?? 0) < FIRST_WORK.events))
        this.work(FIRST_WORK.ms);
      added.forEach((watcher) => this.publish(watcher));
    }
    this.publisher.tell((listener) => listener.onBoardsChanged());
  }

  private readConfig(before?: DispatcherConfig): DispatcherConfig {
    const config = readDispatcherConfig(this.home, this.env, {
      now: this.now,
      before,
      claimerPid: newestClaimer(this.watchers.flatMap(({ source }) => source.live?.cards ?? [])),
      recall: () => unlessStoreFails(() => readGatewayStarts(this.store), []),
    });
    unlessStoreFails(() => keepGatewayStarts(this.store, [...config.gateways, ...config.idleGateways]), undefined);
    return config;
  }

  /** Returns whether some are left for the next turn. */
  private publishOldSnapshots(): boolean {
    const { config, now } = this;
    const budgets = unlessStoreFails(this.budgets, []).map(({ share, crossesAt }) => [share >= 1, crossesAt === null]);
    const mark = JSON.stringify([
      omit(config, 'gateways', 'idleGateways'),
      judgeGateway(config.gateways, null, now)?.state,
      this.problems(),
      budgets,
    ]);
    if (mark !== this.surroundings.mark) this.surroundings = { mark, changedMs: this.clock.elapsedMs() };
    const dormantMs = Math.min(OLDEST_SNAPSHOT_MS.dormant, this.clock.elapsedMs() - this.surroundings.changedMs + 1);
    const deadline = performance.now() + LOOK_SLICE_MS;
    const old = this.watchers.filter(
      (watcher) =>
        this.roster.isOpen(watcher) && watcher.isOlderThan(watcher.isDormant ? dormantMs : OLDEST_SNAPSHOT_MS.idle),
    );
    for (const watcher of old.sort((a, b) => a.builtAtMs - b.builtAtMs)) {
      if (performance.now() >= deadline) return true;
      this.publish(watcher);
    }
    return false;
  }

  private attendAndTurn(): Urgency {
    for (const { attention, isDormant } of this.watchers) attention.check(this.loop.wake, isDormant);
    if (this.turn()) return 'working';
    const lullInMs = Math.min(...this.watchers.map(({ attention }) => attention.lullInMs));
    if (lullInMs < Infinity) return lullInMs;
    return this.watchers.some(({ attention }) => attention.isAlert) ? 'alert' : 'idle';
  }
}
