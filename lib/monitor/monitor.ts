import type { UsagePart } from '@/lib/hermes/facts';
import { readDispatcherConfig, type DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { ledgerHome, listBoards, type BoardLocation, type Environment, type Home } from '@/lib/hermes/host/home';
import { toReadError } from '@/lib/hermes/read-error';
import { log } from '@/lib/log/log';
import type { Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { boardsOfHome, type StoredBoard } from '@/lib/store/boards';
import { unlessStoreFails } from '@/lib/store/faults';
import { Ledger } from '@/lib/store/ledger';
import { LedgerView } from '@/lib/store/ledger-view';

import type { Store } from '@/lib/store/store';
import { sumOf } from '@/lib/util/collections';
import { OWN_FAILURE } from './board-problems';
import { BoardWatcher } from './board-watcher';
import { judgeBudgets, strayBudgets } from './budgets';
import { cached, nowOf, pace, type Clock } from './clock';
import type { ActionHost, AlertHost, BoardControls, Listener } from './handle';
import { Loop, type Urgency } from './loop';
import type { Policy } from './policy';
import { Publisher } from './publisher';
import { ServerHealth } from './server-health';
import { SessionCensus } from './session-census';
import { StateFiles } from './state-files';
import type { World } from './world';

const WORK_SLICE_MS = 8;
/** Enough for a small board to be whole in its first snapshot. A larger one would only be delayed. */
const FIRST_WORK = { ms: 300, events: 50_000 };
const STAND_ASIDE_MS = 1500;
/** A deadline that passes writes nothing, so snapshots are also rebuilt by age: sooner for someone who asks. */
const OLDEST_SNAPSHOT_MS = { idle: 3000, askedFor: 1000 };

/** One per process: notices change, builds each board's snapshot once, and tells its listeners. */
export class Monitor implements World, AlertHost, ActionHost {
  config: DispatcherConfig;
  lastPausedAt: number | null = null;
  arePidsForeign = false;
  readonly ledgerHome: string;
  readonly stateFiles: StateFiles;
  readonly census: SessionCensus;

  readonly budgets: () => BudgetStatus[];
  /** Other parts of the process add to the problems that every board shows. */
  readonly problemSources: (() => RatedProblem[])[] = [];
  private readonly bySlug = new Map<string, BoardWatcher>();
  private readonly publisher = new Publisher();
  private readonly loop: Loop;
  private readonly isDiscoveryDue: () => boolean;
  private readonly health: ServerHealth;
  private standsAsideUntilMs = -Infinity;

  constructor(
    readonly home: Home,
    readonly store: Store,
    readonly clock: Clock,
    readonly policy: Policy,
    private readonly env: Environment,
  ) {
    this.config = readDispatcherConfig(home, env);
    this.ledgerHome = ledgerHome(home);
    this.stateFiles = new StateFiles(clock);
    this.loop = new Loop(clock, () => this.attendAndTurn());
    this.census = new SessionCensus(home, this.ledgerHome, store, clock, policy.chatTokens);

    this.budgets = cached(
      clock,
      10_000,
      () => this.isBackfilling,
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
    return [...this.bySlug.values()];
  }

  get ledgers(): LedgerView[] {
    return this.storedBoards.map((board) => new LedgerView(this.store, board));
  }

  get isBackfilling(): boolean {
    return this.watchers.some((watcher) => watcher.isBackfilling && watcher.canSync);
  }

  get storedBoards(): StoredBoard[] {
    return this.home.pinnedFile
      ? this.watchers.map(({ ledger }) => ledger.board)
      : boardsOfHome(this.store, this.home.kanbanRoot);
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
    if (!this.bySlug.has(slug)) this.discover();
    const watcher = this.bySlug.get(slug);
    if (watcher?.poll() || watcher?.isOlderThan(OLDEST_SNAPSHOT_MS.askedFor)) this.publish(watcher);
    return watcher?.handle;
  }

  /** One turn of the loop. Returns whether background work is waiting. */
  turn(): boolean {
    if (this.isDiscoveryDue()) this.discover();
    this.health.check();
    const due = this.watchers.filter(({ attention }) => attention.isDue);
    due.filter((watcher) => watcher.poll()).forEach((watcher) => this.publish(watcher));
    due.forEach((watcher) => watcher.maintain());
    const hasWork = this.clock.elapsedMs() >= this.standsAsideUntilMs && this.work(WORK_SLICE_MS);
    for (const watcher of this.watchers) if (watcher.isOlderThan(OLDEST_SNAPSHOT_MS.idle)) this.publish(watcher);
    return hasWork;
  }

  /** Does background work for about this long, and returns whether some is left. */
  work(budgetMs: number): boolean {
    const deadline = performance.now() + budgetMs;
    while (
      this.quietBoards.filter((watcher) => watcher.work()).length > 0 ||
      (!this.isBackfilling && unlessStoreFails(() => this.census.step(), false))
    ) {
      if (performance.now() >= deadline) return true;
    }
    return false;
  }

  publish(watcher: BoardWatcher): void {
    this.publisher.publish(watcher, watcher.rebuild().snapshot);
  }

  tariff(): Tariff {
    return { prices: this.policy.prices, baseline: this.census.baseline };
  }

  elsewhere(slug: string): Elsewhere {
    const others = this.watchers.flatMap((other) => (other.location.slug === slug ? [] : (other.source.live ?? [])));

    return {
      running: sumOf(others, ({ counts }) => counts.running ?? 0),
      runEnds: others.flatMap(({ activity }) => activity.runEnds),
    };
  }

  problems(): RatedProblem[] {
    return [
      ...(this.isTurning ? [] : [OWN_FAILURE]),
      ...this.health.problems(strayBudgets(this)),
      ...this.problemSources.flatMap((source) => source()),
    ];
  }

  /** Notices boards that have appeared or gone, and changes to Hermes's settings. */
  discover(): void {
    let locations: BoardLocation[];
    try {
      this.config = readDispatcherConfig(this.home, this.env, this.config);
      locations = listBoards(this.home, new Set(this.bySlug.keys()));
      this.health.homeFailure = null;
    } catch (error) {
      this.health.homeFailure = `It ${toReadError(error).message}.`;
      return;
    }
    if (this.config.isPaused || this.config.isShortOfMemory || this.config.syntaxError) this.lastPausedAt = this.now;
    const before = this.watchers;
    this.bySlug.clear();
    for (const location of locations) {
      const watcher = before.find((known) => known.location.file === location.file) ?? new BoardWatcher(location, this);
      watcher.location = location;
      this.bySlug.set(location.slug, watcher);
    }
    const added = this.watchers.filter((watcher) => !before.includes(watcher));
    const removed = before.filter((watcher) => !this.watchers.includes(watcher));
    if (added.length + removed.length === 0) return;

    for (const { location, attention } of removed) {
      attention.release();
      log.info({ board: location.slug }, 'A board is gone');
    }
    for (const watcher of added) {
      log.info({ board: watcher.location.slug, file: watcher.location.file }, 'Found a board');
      watcher.poll();
    }
    // Before anything is copied, since a new board may have taken the name of one that was renamed.
    for (const watcher of removed.length > 0 ? this.watchers : added) watcher.followMoves();
    unlessStoreFails(() => this.retireAbsentBoards(), null);
    if (added.some(({ source }) => (source.live?.activity.lastEventId ?? 0) < FIRST_WORK.events))
      this.work(FIRST_WORK.ms);
    added.forEach((watcher) => this.publish(watcher));
    this.publisher.tell((listener) => listener.onBoardsChanged());
  }

  private attendAndTurn(): Urgency {
    for (const { attention } of this.watchers) attention.check(this.loop.wake);
    if (this.turn()) return 'working';
    if (this.watchers.some(({ attention }) => attention.awaitsLull)) return 'inBurst';
    return this.watchers.some(({ attention }) => attention.isAlert) ? 'alert' : 'idle';
  }

  private get quietBoards(): BoardWatcher[] {
    return this.watchers.filter(({ attention }) => !attention.awaitsLull);
  }

  private retireAbsentBoards(): void {
    if (this.home.pinnedFile) return;
    const watched = new Set(this.watchers.map(({ location }) => location.file));
    for (const { file, slug, home } of boardsOfHome(this.store, this.ledgerHome)) {
      if (!watched.has(file)) new Ledger(this.store, { file, slug, home }).retire(this.now);
    }
  }
}
