import { boughtNothing } from '@/lib/rules/runs/endings';
import { measuredTokens } from '@/lib/rules/spend/baseline';
import {
  multiplierOf,
  MULTIPLIERS,
  Tally,
  type LedgerRun,
  type SpendDetail,
  type Tariff,
} from '@/lib/rules/spend/run-cost';
import { groupBy, median, sumOf, unique } from '@/lib/util/collections';

const SIZES = [
  { size: 'fact', multiplier: MULTIPLIERS.agent, fits: (subagents: number): boolean => subagents === 0 },
  {
    size: 'comparison',
    multiplier: MULTIPLIERS.multiAgent,
    fits: (subagents: number): boolean => subagents >= 2 && subagents <= 4,
  },
  { size: 'research', multiplier: MULTIPLIERS.multiAgent, fits: (subagents: number): boolean => subagents > 10 },
] as const;

export interface WaveSize {
  size: (typeof SIZES)[number]['size'];
  multiplier: number;
  tokens: number;
  usd: number | null;
  /** Medians of finished, fully measured jobs of this size. */
  past: { jobs: number; tokens: number | null; usd: number | null };
}

export interface Sizing {
  sizes: WaveSize[];
  usdPerMillionTokens: number | null;
  /** The share of ended runs that were lost. */
  lostShare: number | null;
  /** Each class's nominal multiplier beside what its finished jobs really used. */
  classes: { multiplier: number; jobs: number; measuredMultiplier: number | null }[];
}

/** One piece of work: a finished run, or a whole swarm or decomposition counted once. */
interface Job {
  runs: [LedgerRun, ...LedgerRun[]];
  subagents: number;
}

function finishedJobs(runs: LedgerRun[]): Job[] {
  const jobs: Job[] = [];
  for (const run of runs) {
    if (run.wave || run.ending !== 'completed' || !run.parts) continue;
    jobs.push({ runs: [run], subagents: run.subagents });
  }
  const members = runs.filter((run) => run.wave && run.hadWorker);
  for (const own of groupBy(members, (run) => `${run.board} ${run.wave?.id}`).values()) {
    const { cards = 0, runs: expected = 0 } = own[0].wave ?? {};
    const finishedCards = unique(own.filter((run) => run.ending === 'completed').map((run) => run.cardId)).length;
    const isWhole = own.length === expected && finishedCards >= cards && own.every((run) => run.parts && run.ending);
    if (isWhole)
      jobs.push({
        runs: own,
        subagents: cards + sumOf(own, (run) => run.subagents),
      });
  }
  return jobs;
}

/** At most this many jobs, evenly spread over the window, stand for the rest in a median. */
const MEDIAN_SAMPLE = 1000;

function sampleOf(jobs: Job[]): Job[] {
  const step = Math.ceil(jobs.length / MEDIAN_SAMPLE);
  return jobs.filter((_, index) => index % step === 0);
}

export function sizeWaves(runs: LedgerRun[], total: SpendDetail, tariff: Tariff): Sizing {
  const { chatTokens } = tariff.baseline;
  const pricedTokens = (total.tokens ?? 0) - total.unpricedTokens - total.includedTokens;
  const usdPerToken = total.usd !== null && pricedTokens > 0 ? total.usd / pricedTokens : null;
  const jobs = finishedJobs(runs);
  const medianTokens = (some: Job[]): number | null =>
    median(sampleOf(some).map((job) => sumOf(job.runs, measuredTokens)));
  const ended = runs.filter((run) => run.hadWorker && run.ending !== null);
  return {
    usdPerMillionTokens: usdPerToken === null ? null : usdPerToken * 1e6,
    lostShare: ended.length ? ended.filter((run) => boughtNothing(run)).length / ended.length : null,
    sizes: SIZES.map(({ size, multiplier, fits }) => {
      const past = jobs.filter((job) => fits(job.subagents));
      const tokens = chatTokens * multiplier;
      const pastUsd = median(sampleOf(past).flatMap((job) => Tally.of(job.runs, tariff).total.usd ?? []));
      return {
        size,
        multiplier,
        tokens,
        usd: usdPerToken === null ? null : tokens * usdPerToken,
        past: { jobs: past.length, tokens: medianTokens(past), usd: pastUsd },
      };
    }),
    classes: [MULTIPLIERS.agent, MULTIPLIERS.multiAgent].map((multiplier) => {
      const own = jobs.filter((job) => multiplierOf(job.runs[0]) === multiplier);
      const tokens = medianTokens(own);
      return { multiplier, jobs: own.length, measuredMultiplier: tokens === null ? null : tokens / chatTokens };
    }),
  };
}
