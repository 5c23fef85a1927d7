import type { UsagePart } from '@/lib/hermes/facts';
import { readDispatcherConfig, type DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { listBoards, type BoardLocation, type Environment, type Home } from '@/lib/hermes/host/home';
import type { Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import { judgeBudget, type BudgetLimit, type BudgetStatus } from '@/lib/rules/spend/budget';
import { monthAround, type Window } from '@/lib/rules/spend/calendar';
import { Tally, type LedgerRun, type Tariff } from '@/lib/rules/spend/run-cost';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { boardsOfHome, type StoredBoard } from '@/lib/store/boards';
import { Ledger } from '@/lib/store/ledger';
import { LedgerView } from '@/lib/store/ledger-view';
import { RunCache } from '@/lib/store/run-cache';
import { StoreError, type Store } from '@/lib/store/store';
import { sumOf } from '@/lib/util/collections';
import { messageOf } from '@/lib/util/format';
import { BoardWatcher } from './board-watcher';
import { cached, nowOf, pace, type Clock } from './clock';
import type { AlertHost, BoardControls, Boards, Listener } from './handle';
import type { Policy } from './policy';
import { ServerHealth } from './server-health';
import { SessionCensus } from './session-census';
import type { World } from './world';

const POLL_MS = 50;
const LULL_POLL_MS = 5;
const WORK_SLICE_MS = 8;
/** Enough for a small board to be whole in its first snapshot. A larger one would only be delayed. */
const FIRST_WORK = { ms: 300, events: 50_000 };
const STAND_ASIDE_MS = 1500;
/** A deadline that passes writes nothing, so snapshots are also rebuilt by age: sooner for someone who asks. */
const OLDEST_SNAPSHOT_MS = { idle: 3000, askedFor: 1000 };

/** One per process: notices change, builds each board's snapshot once, and tells its listeners. */
export class Monitor implements World, AlertHost, Boards<BoardControls> {
  config: DispatcherConfig;
  lastPausedAt: number | null = null;
  readonly census: SessionCensus;
  readonly runCache: RunCache;
  readonly budgets: () => BudgetStatus[];
  /** Other parts of the process add to the problems that every board shows. */
  readonly problemSources: (() => RatedProblem[])[] = [];
  private readonly bySlug = new Map<string, BoardWatcher>();
  private readonly published = new WeakMap<BoardWatcher, string>();
  private readonly listeners = new Set<Listener>();
  private readonly isDiscoveryDue: () => boolean;
  private readonly health: ServerHealth;
  private standsAsideUntilMs = -Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly home: Home,
    readonly store: Store,
    readonly clock: Clock,
    readonly policy: Policy,
    private readonly env: Environment,
  ) {
    this.config = readDispatcherConfig(home, env);
    this.census = new SessionCensus(home, store, clock, policy.chatTokens);
    this.runCache = new RunCache(store);
    this.budgets = cached(
      clock,
      10_000,
      () => this.isBackfilling,
      () => this.judgeBudgets(),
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

  start(): void {
    const loop = (): void => {
      for (const { lull } of this.watchers) lull.check(this.clock.elapsedMs());
      const restMs = this.watchers.some(({ lull }) => lull.isAwaited) ? LULL_POLL_MS : POLL_MS;
      this.timer = setTimeout(loop, this.turn() ? 1 : restMs);
    };
    loop();
  }

  stop(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers) watcher.source.file.close();
  }

  /** Puts background work off so that a page can load. Work gets as long again before it is put off once more. */
  standAside(): void {
    const nowMs = this.clock.elapsedMs();
    if (nowMs >= this.standsAsideUntilMs + STAND_ASIDE_MS) this.standsAsideUntilMs = nowMs + STAND_ASIDE_MS;
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  runsIn(ledgers: LedgerView[], window: Window): LedgerRun[] {
    return this.runCache.runsIn(
      ledgers.map(({ board }) => board),
      window,
      this.now,
    );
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
    const due = this.watchers.filter(({ lull }) => lull.mayRefresh);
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
      (!this.isBackfilling && this.census.step())
    ) {
      if (performance.now() >= deadline) return true;
    }
    return false;
  }

  publish(watcher: BoardWatcher): void {
    const { snapshot } = watcher.rebuild();
    const content = JSON.stringify({ ...snapshot, now: 0, readAt: 0 });
    if (content === this.published.get(watcher)) return;
    this.published.set(watcher, content);
    for (const listener of this.listeners) listener.onSnapshot(snapshot);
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
    const strays = this.policy.budgets.filter((budget) => this.isStray(budget)).flatMap(({ board }) => board ?? []);
    return [...this.health.problems(this.config, strays), ...this.problemSources.flatMap((source) => source())];
  }

  /** Notices boards that have appeared or gone, and changes to Hermes's settings. */
  discover(): void {
    let locations: BoardLocation[];
    try {
      this.config = readDispatcherConfig(this.home, this.env);
      locations = listBoards(this.home, new Set(this.bySlug.keys()));
      this.health.homeFailure = null;
    } catch (error) {
      this.health.homeFailure = messageOf(error);
      return;
    }
    if (this.config.isPaused) this.lastPausedAt = this.now;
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

    removed.forEach((watcher) => watcher.source.file.close());
    this.retireAbsentBoards();
    added.forEach((watcher) => watcher.poll());
    if (added.some(({ source }) => (source.live?.activity.lastEventId ?? 0) < FIRST_WORK.events))
      this.work(FIRST_WORK.ms);
    added.forEach((watcher) => this.publish(watcher));
    for (const listener of this.listeners) listener.onBoardsChanged();
  }

  private get quietBoards(): BoardWatcher[] {
    return this.watchers.filter(({ lull }) => !lull.isAwaited);
  }

  private retireAbsentBoards(): void {
    if (this.home.pinnedFile) return;
    try {
      for (const { file, slug, home } of boardsOfHome(this.store, this.home.kanbanRoot)) {
        if (!this.bySlug.has(slug)) new Ledger(this.store, { file, slug, home }).retire(this.now);
      }
    } catch (error) {
      // The store shows its own problem.
      if (!(error instanceof StoreError)) throw error;
    }
  }

  private isStray({ board }: BudgetLimit): boolean {
    return board !== null && !this.bySlug.has(board);
  }

  private judgeBudgets(): BudgetStatus[] {
    if (this.policy.budgets.length === 0) return [];
    const { now } = this;
    const month = monthAround(now, this.policy.timeZone);
    const runs = this.runsIn(this.ledgers, month);
    return this.policy.budgets.map((budget) => {
      const own = budget.board === null ? runs : runs.filter((run) => run.board === budget.board);
      const { total } = Tally.of(own, this.tariff());
      return judgeBudget(budget, this.isStray(budget) ? { ...total, tokens: null, usd: null } : total, month, now);
    });
  }
}
