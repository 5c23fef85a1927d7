import type { Snapshot } from '@/lib/contract/snapshot';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Assessment } from '@/lib/rules/assess';
import type { ResolvedSettings } from '@/lib/rules/dispatch/settings';
import { isEndangered } from '@/lib/rules/runs/forecast';
import { estimateFor } from '@/lib/rules/runs/history';
import type { RatedProblem, TrackedCondition } from '@/lib/rules/verdict/conditions';
import { headlineFor } from '@/lib/rules/verdict/headline';
import { withReruns } from '@/lib/rules/verdict/runs';
import { omit } from '@/lib/util/collections';
import type { RecentFigures } from '@/lib/monitor/history/board-figures';
import type { BoardSource } from './board-source';
import { markOf } from '@/lib/util/members-mark';

const LISTED_CARDS = 200;
const LISTED_CONDITIONS = 30;

export interface SnapshotParts extends Pick<
  Snapshot,
  'slug' | 'name' | 'now' | 'budgets' | 'plans' | 'cover' | 'pauses' | 'backfill' | 'usageProblems' | 'selfCheck'
> {
  source: BoardSource;
  config: DispatcherConfig;
  settings: ResolvedSettings | null;
  assessment: Assessment | null;
  conditions: TrackedCondition[];
  problems: RatedProblem[];
  recent: RecentFigures | null;
}

/** Lays out what is known of a board as the bounded, viewer-safe object that clients get. */
export function buildSnapshot({
  source,
  config,
  settings,
  assessment,
  conditions,
  problems,
  recent,
  ...given
}: SnapshotParts): Snapshot {
  const { live, storage } = source;
  const { running = [], stopped = [], waiting = [], dispatcher = null, rateLimit = null } = assessment ?? {};
  const estimates = recent?.history.estimates;
  return {
    ...given,
    readAt: source.readAt,
    revision: source.revision,
    verdict: conditions[0]?.severity ?? 'ok',
    headline: headlineFor(conditions, assessment, given.pauses, given.now),
    conditions: conditions
      .slice(0, LISTED_CONDITIONS)
      .map((condition) => ({ ...omit(condition, 'members', 'cardIds'), mark: markOf(condition) })),
    conditionsTotal: conditions.length,
    problems: problems.map(({ code, message }) => ({ code, message })),
    counts: live?.counts ?? {},
    running: withReruns(running, conditions),
    blocked: stopped.slice(0, LISTED_CARDS).map((card) => omit(card, 'evidence', 'warnings')),
    blockedTotal: stopped.length,
    waiting: waiting.slice(0, LISTED_CARDS),
    waitingTotal: waiting.length,
    dispatcher,
    rateLimit,
    recent: recent?.history.counts ?? null,
    reclaims: recent?.history.reclaims ?? [],
    estimates: estimates
      ? { ...estimates, atRisk: estimateFor(running.filter((card) => isEndangered(card.risk)).length, estimates) }
      : null,
    today: recent?.today ?? null,
    hermes: live &&
      settings && {
        values: settings.values,
        sources: settings.sources,
        era: live.release.label,
        configFile: config.file,
        configBackend: config.backend,
        journalMode: storage?.journalMode ?? 'unknown',
        fileSystem: storage?.fileSystem ?? null,
      },
  };
}
