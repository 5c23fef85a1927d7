import { assess, type Surroundings } from '@/lib/rules/assess';
import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import { resolveSettings } from '@/lib/rules/dispatch/settings';
import { findConditions, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { withStakes } from '@/lib/rules/waves/stakes';
import { boardProblems, contentProblems, OWN_FAILURE, READING_HISTORY } from './board-problems';
import { BoardWatcher } from './board-watcher';
import { buildSnapshot, type SnapshotParts } from './build-snapshot';
import { cached, nowOf } from './clock';
import type { BoardState } from './handle';
import { WorkerObserver } from './worker-observer';
import type { World } from './world';

/** Puts what a watcher has gathered through the rules. */
export class BoardAssessor {
  private readonly observer: WorkerObserver;
  private readonly dependencies: () => Dependencies;

  constructor(
    private readonly watcher: BoardWatcher,
    private readonly world: World,
  ) {
    const { source } = watcher;
    this.observer = new WorkerObserver(world, watcher.location.logFolder);
    this.dependencies = cached(
      world.clock,
      Infinity,
      () => source.live,
      () => new Dependencies(source.live?.links ?? []),
    );
  }

  assess(): BoardState {
    const { watcher, world } = this;
    const { source, figures } = watcher;
    const { live } = source;
    const { config, policy } = world;
    const now = nowOf(world.clock);
    const dependencies = this.dependencies();
    const { recent, acknowledgements, budgets } = figures.forSnapshot(live !== null, now);

    const settings = live && resolveSettings(config, live.activity, live.release, policy.overrides);
    const context = live &&
      settings && {
        now,
        release: live.release,
        settings: settings.values,
        config,
        thresholds: policy.thresholds,
        guardrails: policy.guardrails,
      };
    const around: Surroundings = {
      dependencies,
      elsewhere: world.elsewhere(watcher.location.slug),
      lastPausedAt: world.lastPausedAt,
      observe: (card) => this.observer.observe(card),
      costOf: (card) => figures.costOf(card, recent),
      sessionOf: (card) => watcher.sessions.viewOf(card),
      holdOf: (card) => figures.holdOf(card),
    };
    const assessment = live && context && assess(live, around, context);
    this.observer.keepOnly(assessment?.running.map((card) => card.id) ?? []);

    const problems = [
      ...this.problems(),
      ...(live && context && assessment ? contentProblems(live, dependencies, assessment.dispatcher, context) : []),
      ...(recent?.implausiblePrices ? [recent.implausiblePrices] : []),
    ];
    const conditions = findConditions({
      now,
      assessment,
      problems,
      budgets,
      acknowledgements,
      losses: recent?.losses ?? null,
      leftovers: watcher.leftovers.found,
    }).map((condition) => withStakes(condition, watcher.waves.index, dependencies));
    const snapshot = buildSnapshot({
      ...this.basics(now),
      settings,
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
    const found = { assessment: null, problems: [OWN_FAILURE], budgets: [] };
    const conditions = findConditions({ ...found, now, acknowledgements: [], losses: null });
    const snapshot = buildSnapshot({ ...this.basics(now), ...found, conditions, settings: null, recent: null });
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
