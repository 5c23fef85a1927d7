import type { Intent } from '@/lib/contract/intents';
import { unlessStoreFails } from '@/lib/store/faults';
import { assess, type Surroundings } from '@/lib/rules/assess';
import { STALE_DATA_SECONDS } from '@/lib/rules/context';
import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import { configInForce } from '@/lib/rules/dispatch/in-force';
import { resolveSettings } from '@/lib/rules/dispatch/settings';
import { contradictionProblem } from '@/lib/rules/self-check/findings';
import { type RatedProblem } from '@/lib/rules/verdict/conditions';
import { withStakes } from '@/lib/rules/waves/stakes';
import { omit } from '@/lib/util/collections';
import { boardProblems, contentProblems, OWN_FAILURE, READING_HISTORY } from './board-problems';
import type { BoardSource } from './board-source';
import type { LeftoverWatcher } from './leftover-watcher';
import type { WaveKeeper } from './wave-keeper';
import type { BoardLocation } from '@/lib/hermes/host/home';
import type { ReadError } from '@/lib/hermes/read-error';
import type { BoardFigures } from '@/lib/monitor/history/board-figures';
import type { SessionWatcher } from '@/lib/monitor/sessions/session-watcher';
import type { UsageMeter } from '@/lib/monitor/sessions/usage-meter';
import type { Ledger } from '@/lib/store/ledger';
import { buildSnapshot, type SnapshotParts } from './build-snapshot';
import { cached, nowOf } from '@/lib/monitor/clock';
import { configProblems } from '@/lib/monitor/home/config-problems';
import type { BoardState } from '@/lib/monitor/handle';
import { PauseObserver } from './pause-observer';
import { withEffect } from '@/lib/rules/pauses/pause';
import { SelfChecker } from './self-checker';
import { WorkerObserver } from './worker-observer';
import type { World } from '@/lib/monitor/home/world';
import { findConditions } from '@/lib/rules/verdict/find-conditions';

interface Gathered extends Record<'canSync' | 'hasFailed' | 'isCopying' | 'isReadingHistory', boolean> {
  location: BoardLocation;
  source: BoardSource;
  ledger: Ledger;
  figures: BoardFigures;
  meter: UsageMeter;
  sessions: SessionWatcher;
  leftovers: LeftoverWatcher;
  waves: WaveKeeper;
  damage: { error: ReadError } | null;
}

/** Puts what a watcher has gathered through the rules. */
export class BoardAssessor {
  private readonly observer: WorkerObserver;
  private readonly pauseObserver: PauseObserver;
  private readonly dependencies: () => Dependencies;
  private readonly selfChecker: SelfChecker;
  /** When Hermes last had a reason of its own to start nothing on this board. */
  private lastPausedAt: number | null = null;
  private intents: Intent[] = [];

  constructor(
    private readonly watcher: Gathered,
    private readonly world: World,
  ) {
    const { source } = watcher;
    this.observer = new WorkerObserver(world, watcher.location.logFolder);
    this.pauseObserver = new PauseObserver(watcher.ledger, world);
    this.selfChecker = new SelfChecker(watcher.ledger, world.clock);
    this.dependencies = cached(
      world.clock,
      Infinity,
      () => [source.live?.links],
      () => new Dependencies(source.live?.links ?? []),
    );
  }

  /** Fetches ahead what `assess` would, so that with hundreds of runs neither is a long step. */
  prepare(): void {
    const { source, figures } = this.watcher;
    figures.forSnapshot(source.live !== null, nowOf(this.world.clock));
    for (const card of source.live?.cards ?? []) if (card.status === 'running') this.observer.observe(card);
  }

  assess(): BoardState {
    const { watcher, world } = this;
    const { source, figures } = watcher;
    const { live } = source;
    const { policy } = world;
    const now = nowOf(world.clock);
    const dependencies = this.dependencies();
    const { recent, acknowledgements, budgets } = figures.forSnapshot(live !== null, now);

    const config = live ? configInForce(world.config, live, world.pausedSince, now) : world.config;
    if (live && (config.isPaused || config.isShortOfMemory || (config.syntaxError && live.release.needsValidConfig)))
      this.lastPausedAt = now;
    const settings = live && resolveSettings(config, live, policy.overrides);
    const context = live &&
      settings && {
        now,
        release: live.release,
        settings: settings.values,
        config,
        thresholds: policy.thresholds,
        guardrails: policy.guardrails,
        allowances: world.pauseFacts.allowances(),
        board: watcher.location.slug,
      };
    const paused = this.pauseObserver.look(watcher.waves.index, watcher.location.name);
    const around: Surroundings = {
      ...paused,
      dependencies,
      elsewhere: world.elsewhere(watcher.location.slug),
      lastPausedAt: this.lastPausedAt,
      observe: (card) => this.observer.observe(card),
      costOf: (card) => figures.costOf(card, recent),
      sessionOf: (card) => watcher.sessions.viewOf(card),
      holdOf: (card) => figures.holdOf(card),
    };
    const assessment = live && context && assess(live, around, context);
    this.observer.keepOnly(assessment?.running.map((card) => card.id) ?? []);

    if (live && context && assessment && !source.failure && (source.ageSeconds ?? Infinity) < STALE_DATA_SECONDS) {
      this.selfChecker.observe(assessment, live.activity, context);
      if (watcher.canSync) this.selfChecker.settle(context);
    }
    const selfCheck = live && this.selfChecker.record;
    const contradiction = selfCheck && context && contradictionProblem(selfCheck, context);

    const problems = [
      ...this.problems(),
      ...(settings && context ? configProblems(settings.disproofs, context) : []),
      ...(contradiction ? [contradiction] : []),
      ...(live && context && assessment ? contentProblems(live, dependencies, assessment.dispatcher, context) : []),
      ...(recent?.implausiblePrices ? [recent.implausiblePrices] : []),
    ];
    const pauses = paused.pauses.map((pause) =>
      withEffect(pause, assessment?.running ?? [], assessment?.waiting ?? []),
    );
    this.intents = unlessStoreFails(() => watcher.ledger.view.intents(), this.intents);
    const resumes = world.pauseFacts
      .intents()
      .filter(
        ({ action, wish }) => action === 'resume' && (wish.board ?? watcher.location.slug) === watcher.location.slug,
      );
    const plans = world.plans();
    const conditions = findConditions({
      now,
      plans,
      pauses,
      assessment,
      problems,
      budgets,
      acknowledgements,
      losses: recent?.losses ?? null,
      leftovers: watcher.leftovers.found,
      intents: [...this.intents, ...resumes],
    }).map((condition) => withStakes(condition, watcher.waves.index, dependencies));
    const snapshot = buildSnapshot({
      ...this.basics(now),
      plans,
      cover: world.coverOn(watcher.location.slug),
      pauses,
      settings,
      selfCheck: selfCheck && omit(selfCheck, 'latest'),
      assessment,
      conditions,
      problems,
      recent,
      budgets,
    });
    return { snapshot, assessment, context, conditions, dependencies };
  }

  /** For when `assess` itself fails: the last state, if there was one, marked as unknown. */
  failed(last: BoardState | null): BoardState {
    const now = nowOf(this.world.clock);
    const found = { assessment: null, problems: [OWN_FAILURE], budgets: [], pauses: [], plans: [], cover: null };
    const conditions = findConditions({ ...found, now, acknowledgements: [], losses: null });
    const snapshot = buildSnapshot({
      ...this.basics(now),
      ...found,
      conditions,
      settings: null,
      recent: null,
      selfCheck: null,
    });
    const { verdict, headline, conditionsTotal, problems } = snapshot;
    return {
      assessment: null,
      context: null,
      dependencies: new Dependencies([]),
      ...last,
      conditions,
      snapshot: {
        ...snapshot,
        ...last?.snapshot,
        now,
        verdict,
        headline,
        conditions: snapshot.conditions,
        conditionsTotal,
        problems,
      },
    };
  }

  private basics(
    now: number,
  ): Pick<SnapshotParts, 'slug' | 'name' | 'now' | 'source' | 'config' | 'backfill' | 'usageProblems'> {
    const {
      location: { slug, name },
      source,
      meter,
      isCopying,
    } = this.watcher;
    const backfill = { isCopying: source.live !== null && isCopying, ...meter.progress };
    return { slug, name, now, source, config: this.world.config, backfill, usageProblems: meter.problems };
  }

  private problems(): RatedProblem[] {
    const { watcher, world } = this;
    const isReadOnly = world.policy.isReadOnly || world.clock.isFrozen;
    const shared = world.problems();
    return [
      ...(watcher.hasFailed && !shared.includes(OWN_FAILURE) ? [OWN_FAILURE] : []),
      ...boardProblems(watcher.source, watcher.damage?.error ?? null, isReadOnly),
      ...shared,
      ...(watcher.isReadingHistory ? [READING_HISTORY] : []),
      // A profile with no state.db has simply never been measured; any other fault is worth a notice.
      ...watcher.meter.problems
        .filter(({ code }) => code !== 'usage_missing')
        .map(({ code, message }) => ({ code, message, severity: null, brief: message })),
    ];
  }
}
