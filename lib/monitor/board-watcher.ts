import type { BoardLocation } from '@/lib/hermes/host/home';
import { toReadError } from '@/lib/hermes/read-error';
import { assess } from '@/lib/rules/assess';
import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import { resolveSettings } from '@/lib/rules/dispatch/settings';
import { findConditions, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { Ledger } from '@/lib/store/ledger';
import { StoreError } from '@/lib/store/store';
import { BoardFigures } from './board-figures';
import { boardProblems, READING_HISTORY } from './board-problems';
import { BoardSource } from './board-source';
import { buildSnapshot } from './build-snapshot';
import { cached, nowOf, pace } from './clock';
import type { BoardControls, BoardState } from './handle';
import { HistoryCopier } from './history-copier';
import { Lull } from './lull';
import { UsageMeter } from './usage-meter';
import { WatchedBoard } from './watched-board';
import { WorkerObserver } from './worker-observer';
import type { World } from './world';

const MEASURE_LIVE_MS = 2000;
const UNSETTLED_MS = 500;

/** Keeps one board's state current. */
export class BoardWatcher {
  readonly source: BoardSource;
  readonly lull: Lull;
  readonly ledger: Ledger;
  readonly figures: BoardFigures;
  readonly meter: UsageMeter;
  private readonly copier: HistoryCopier;
  private readonly observer: WorkerObserver;
  readonly dependencies: () => Dependencies;
  private readonly isUpkeepDue: () => boolean;
  private readonly isMeasureDue: () => boolean;
  readonly handle: BoardControls;
  private needsMeasuring = true;
  private current: BoardState | null = null;
  private built = { atMs: -Infinity, isUnsettled: true };

  constructor(
    public location: BoardLocation,
    private readonly world: World,
  ) {
    const { home, clock } = world;
    this.source = new BoardSource(location, clock);
    this.lull = new Lull(location.file);
    this.ledger = new Ledger(world.store, { file: location.file, slug: location.slug, home: home.kanbanRoot });
    this.copier = new HistoryCopier(this.ledger);
    this.figures = new BoardFigures(this.ledger, world, () => this.isBackfilling);
    this.observer = new WorkerObserver(home, clock);
    this.meter = new UsageMeter(this.ledger, home, clock, ({ runId }) => {
      return this.source.live?.cards.find((card) => card.run?.id === runId)?.details.gateway ?? null;
    });
    this.dependencies = cached(
      clock,
      Infinity,
      () => this.source.live,
      () => new Dependencies(this.source.live?.links ?? []),
    );
    this.isUpkeepDue = pace(clock, 1000);
    this.isMeasureDue = pace(clock, MEASURE_LIVE_MS);
    this.handle = new WatchedBoard(this, world);
  }

  get state(): BoardState {
    return this.current ?? this.rebuild();
  }

  get isCopying(): boolean {
    return this.copier.isBehind;
  }

  get isBackfilling(): boolean {
    return this.isCopying || this.needsMeasuring || this.meter.progress.runsLeft > 0;
  }

  get canSync(): boolean {
    const { store } = this.world;
    return !this.source.failure && !this.source.damage && !(store.failure && store.isDurable);
  }

  /** A board that is failing or catching up changes with no commit, and is never left for more than a moment. */
  isOlderThan(ms: number): boolean {
    const isUnsettled = this.built.isUnsettled || !this.canSync;
    return this.world.clock.elapsedMs() - this.built.atMs >= (isUnsettled ? UNSETTLED_MS : ms);
  }

  /** Returns whether the board has changed. */
  poll(): boolean {
    const hasChanged = this.source.poll();
    this.copier.hasWork ||= hasChanged;
    // A run that has just ended belongs in the same snapshot as the card it left.
    const version = this.ledger.version;
    if (this.copier.hasWork && !this.isCopying) this.attempt(() => this.copy());
    return hasChanged || version !== this.ledger.version;
  }

  /** Does one small piece of the work that can wait, and returns whether there was any. */
  work(): boolean {
    return this.attempt(() => {
      if (this.copier.hasWork) this.copy();
      else if (this.needsMeasuring) this.measure();
      else if (!this.source.oddCells) return this.source.surveyCells();
      else if (this.meter.progress.runsLeft > 0) this.meter.measureBacklog();
      else return false;
      return true;
    });
  }

  /** The steady work of a board that is up to date, once a second. */
  maintain(): void {
    if (!this.isUpkeepDue()) return;
    this.copier.hasWork ||= this.copier.isForAnotherStore;
    this.attempt(() => {
      if (!this.isCopying && this.isMeasureDue()) this.measure();
      const deadline = performance.now() + 2;
      while (this.source.oddCells && this.source.surveyCells() && performance.now() < deadline);
      return true;
    });
  }

  /** Runs a step that reads the board or writes the store. Either may fail, and the step is then tried again later. */
  private attempt(step: () => boolean): boolean {
    if (!this.canSync) return false;
    try {
      return step();
    } catch (error) {
      const failure = error instanceof StoreError ? null : toReadError(error);
      if (failure && failure.code !== 'locked') this.source.noteDamage(failure);
      return false;
    }
  }

  rebuild(): BoardState {
    const { source, world } = this;
    const { live } = source;
    const now = nowOf(world.clock);
    const { recent, acknowledgements, budgets } = this.figures.forSnapshot(live !== null, now);
    const settings = live && resolveSettings(world.config, live.activity, live.release, world.policy.overrides);
    const context = live &&
      settings && {
        now,
        release: live.release,
        settings: settings.values,
        config: world.config,
        thresholds: world.policy.thresholds,
      };
    const assessment =
      live &&
      context &&
      assess(
        live,
        {
          dependencies: this.dependencies(),
          elsewhere: world.elsewhere(this.location.slug),
          lastPausedAt: world.lastPausedAt,
          observe: (card) => this.observer.observe(card),
          costOf: (card) => this.figures.costOf(card, recent),
        },
        context,
      );
    this.observer.keepOnly(assessment?.running.map((card) => card.id) ?? []);

    const problems = this.problems(now);
    const conditions = findConditions({
      now,
      assessment,
      problems,
      budgets,
      acknowledgements,
      reclaimTimes: recent?.reclaimTimes ?? [],
    });
    const { slug, name } = this.location;
    const snapshot = buildSnapshot({
      slug,
      name,
      now,
      source,
      config: world.config,
      settings,
      assessment,
      conditions,
      problems,
      recent,
      budgets,
      backfill: { isCopying: live !== null && this.isCopying, ...this.meter.progress },
      usageProblems: this.meter.problems,
    });
    this.built = { atMs: world.clock.elapsedMs(), isUnsettled: this.isReadingHistory || this.isBackfilling };
    return (this.current = { snapshot, assessment, context, conditions, dependencies: this.dependencies() });
  }

  private get isReadingHistory(): boolean {
    return this.canSync && (this.isCopying || !this.source.oddCells);
  }

  private copy(): boolean {
    this.copier.step(this.source.connection, nowOf(this.world.clock));
    this.needsMeasuring ||= this.copier.isBehind;
    return true;
  }

  private measure(): boolean {
    this.meter.measureLive();
    this.needsMeasuring = false;
    return true;
  }

  private problems(now: number): RatedProblem[] {
    const { source, world } = this;
    return [
      ...boardProblems(source, this.dependencies(), now, world.policy.isReadOnly || world.clock.isFrozen),
      ...world.problems(),
      ...(this.isReadingHistory ? [READING_HISTORY] : []),
      // A profile with no state.db has simply never been measured; any other fault is worth a notice.
      ...this.meter.problems
        .filter(({ code }) => code !== 'usage_missing')
        .map(({ code, message }) => ({ code, message, severity: null, brief: message })),
    ];
  }
}
