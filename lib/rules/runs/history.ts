import type { Ending } from '@/lib/hermes/facts';
import type { Window } from '@/lib/rules/spend/calendar';
import { Group } from '@/lib/rules/spend/group';
import {
  MULTIPLIERS,
  secondsRun,
  type Baseline,
  type LedgerRun,
  type RunSpend,
  type Spend,
  type Tariff,
} from '@/lib/rules/spend/run-cost';
import { spendOf } from '@/lib/rules/spend/tally';
import { sumOf } from '@/lib/util/collections';
import { ENDING_GROUPS, groupOf, isSilentReclaim, type EndingGroup } from './endings';

const BUCKET_SIZES = [300, 900, 3600, 6 * 3600, 86400, 7 * 86400];
const MAX_BUCKETS = 48;

export interface Counts {
  silentReclaims: number;
  rateLimited: number;
  blocks: number;
  finished: number;
  lostRuns: number;
  lostSeconds: number;
}

export interface Reclaim {
  cardId: string;
  title: string;
  runId: number;
  profile: string | null;
  at: number;
  cause: Ending;
  exitCode: number | null;
  lostSeconds: number;
  /** Whether Hermes counted it as a failure. */
  counted: boolean;
  spend: Pick<RunSpend, 'tokens' | 'usd' | 'pricing'>;
}

/** What this many runs come to if each is a chat, an agent, or a multi-agent job. */
export interface Estimate {
  runs: number;
  x1: number;
  x4: number;
  x15: number;
}

export interface History extends Window {
  counts: Counts;
  reclaims: Reclaim[];
  estimates: Baseline & { window: Estimate; lost: Estimate };
  measured: { window: Spend; lost: Spend };
  endings: { ending: Ending; exitCode: number | null; runs: number }[];
  bucketSeconds: number;
  buckets: ({ at: number } & Record<EndingGroup, number>)[];
}

export function estimateFor(runs: number, { chatTokens }: Baseline): Estimate {
  const x1 = runs * chatTokens;
  return { runs, x1, x4: x1 * MULTIPLIERS.agent, x15: x1 * MULTIPLIERS.multiAgent };
}

/** A run that made no model call has nothing to estimate. */
export function estimatesOf({ all, lost, counts }: Group, baseline: Baseline): { window: Estimate; lost: Estimate } {
  return {
    window: estimateFor(all.sums.runs - counts.noCallRuns, baseline),
    lost: estimateFor(lost.sums.runs - counts.lostNoCallRuns, baseline),
  };
}

export function toReclaim(run: LedgerRun, tariff: Tariff): Reclaim {
  const { cardId, title, runId, profile, exitCode } = run;
  const { tokens, usd, pricing } = spendOf(run, tariff);
  return {
    cardId,
    title,
    runId,
    profile,
    exitCode,
    at: run.endedAt ?? run.startedAt,
    cause: run.ending ?? 'other',
    lostSeconds: secondsRun(run),
    counted: run.counted === true,
    spend: { tokens, usd, pricing },
  };
}

function emptyBuckets(window: Window, utcOffset: number): Pick<History, 'buckets' | 'bucketSeconds'> {
  const span = window.until - window.since;
  const size =
    BUCKET_SIZES.find((seconds) => span / seconds <= MAX_BUCKETS + 1) ?? Math.ceil(span / MAX_BUCKETS / 86400) * 86400;
  const first = Math.floor((window.since + utcOffset) / size) * size - utcOffset;
  const none = Object.fromEntries(ENDING_GROUPS.map((group) => [group, 0])) as Record<EndingGroup, number>;
  const buckets = Array.from({ length: Math.ceil((window.until - first) / size) }, (_, index) => ({
    at: first + index * size,
    ...none,
  }));

  return { buckets, bucketSeconds: size };
}

/** Sums up a window from its runs and blocks, never from the failure counter, which misses most losses. */
export class HistorySum {
  private readonly group: Group;
  private readonly endings = new Map<string, History['endings'][number]>();
  private readonly chart: Pick<History, 'buckets' | 'bucketSeconds'>;
  private reclaims: LedgerRun[] = [];

  constructor(
    private readonly window: Window,
    private readonly options: { tariff: Tariff; reclaimLimit: number; utcOffset: number },
  ) {
    this.group = new Group(options.tariff);
    this.chart = emptyBuckets(window, options.utcOffset);
  }

  add(runs: LedgerRun[]): this {
    const { buckets, bucketSeconds } = this.chart;
    for (const run of runs) {
      const { ending, exitCode, endedAt } = run;
      this.group.addRun(run);
      if (ending === null || ending === 'swarm_root') continue;
      const key = `${ending} ${exitCode}`;
      this.endings.set(key, { ending, exitCode, runs: (this.endings.get(key)?.runs ?? 0) + 1 });
      const bucket = buckets[Math.floor(((endedAt ?? 0) - (buckets[0]?.at ?? 0)) / bucketSeconds)];
      if (bucket) bucket[groupOf(ending)] += 1;
    }
    this.reclaims = [...this.reclaims, ...runs.filter((run) => isSilentReclaim(run.ending))]
      .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0))
      .slice(0, this.options.reclaimLimit);
    return this;
  }

  result(blocks: number): History {
    const { tariff } = this.options;
    const endings = [...this.endings.values()].sort((a, b) => b.runs - a.runs);
    const count = (group: EndingGroup): number =>
      sumOf(endings, ({ ending, runs }) => (groupOf(ending) === group ? runs : 0));
    const measured = { window: this.group.all.total, lost: this.group.lost.total };
    return {
      ...this.window,
      counts: {
        silentReclaims: count('silent_reclaim'),
        rateLimited: count('rate_limited'),
        blocks,
        finished: count('finished'),
        lostRuns: measured.lost.runs,
        lostSeconds: this.group.counts.lostSeconds,
      },
      reclaims: this.reclaims.map((run) => toReclaim(run, tariff)),
      estimates: { ...tariff.baseline, ...estimatesOf(this.group, tariff.baseline) },
      measured,
      endings,
      ...this.chart,
    };
  }
}
