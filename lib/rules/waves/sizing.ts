import { measuredTokens } from '@/lib/rules/spend/baseline';
import { Group, type Worth } from '@/lib/rules/spend/group';
import {
  multiplierOf,
  MULTIPLIERS,
  type Baseline,
  type LedgerRun,
  type Spend,
  type Tariff,
} from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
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

/** One piece of work: a finished run, or a whole wave counted once. */
interface Job {
  runs: [LedgerRun, ...LedgerRun[]];
  subagents: number;
}

function finishedJobs(runs: LedgerRun[]): Job[] {
  const jobs = runs
    .filter(({ wave, ending, parts }) => !wave && ending === 'completed' && parts)
    .map((run): Job => ({ runs: [run], subagents: run.subagents }));
  const members = runs.filter((run) => run.wave && run.hadWorker);
  for (const own of groupBy(members, (run) => `${run.board} ${run.wave?.id}`).values()) {
    const { cards = 0, runs: expected = 0 } = own[0].wave ?? {};
    const finishedCards = unique(own.filter((run) => run.ending === 'completed').map((run) => run.cardId)).length;
    const isWhole = own.length === expected && finishedCards >= cards && own.every((run) => run.parts && run.ending);
    if (isWhole) jobs.push({ runs: own, subagents: cards + sumOf(own, (run) => run.subagents) });
  }
  return jobs;
}

/** `runs` are the window's newest, which stand for the rest. */
export function sizeWaves(runs: LedgerRun[], { all, lost, counts }: Group, tariff: Tariff): Sizing {
  const total = all.detail;
  const { chatTokens } = tariff.baseline;
  const pricedTokens = (total.tokens ?? 0) - total.unpricedTokens - total.includedTokens;
  const usdPerToken = total.usd !== null && pricedTokens > 0 ? total.usd / pricedTokens : null;
  const jobs = finishedJobs(runs);
  const medianTokens = (some: Job[]): number | null => median(some.map((job) => sumOf(job.runs, measuredTokens)));

  return {
    usdPerMillionTokens: usdPerToken === null ? null : usdPerToken * 1e6,
    lostShare: counts.endedRuns ? lost.total.runs / counts.endedRuns : null,
    sizes: SIZES.map(({ size, multiplier, fits }) => {
      const past = jobs.filter((job) => fits(job.subagents));
      const tokens = chatTokens * multiplier;
      const totals = past.map((job) => Tally.of(job.runs, tariff).total);
      const pastUsd = median(totals.flatMap(({ usd, pricing }) => (pricing === 'priced' ? (usd ?? []) : [])));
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

/**
 * What this many workers of one profile would use. `cards` is how many finished cards that rests on: 0 for an estimate.
 * With `partial` pricing the dollars are only a lower bound.
 */
export function sizeFor(
  workers: number,
  profile: { worth: Worth; pricing: Spend['pricing'] } | undefined,
  { usdPerMillionTokens }: Sizing,
  { chatTokens }: Baseline,
): Pick<Spend, 'usd' | 'pricing'> & { tokens: number; cards: number } {
  const mean = profile?.worth.perFinishedCard;
  if (mean?.tokens) {
    const { tokens, usd, pricing, measuredCards: cards } = mean;
    return { tokens: tokens * workers, usd: usd === null ? null : usd * workers, pricing, cards };
  }
  const estimate = { tokens: workers * MULTIPLIERS.agent * chatTokens, cards: 0 };
  // Other profiles' prices say nothing of one that has none.
  if (profile?.pricing === 'included' || profile?.pricing === 'unpriced')
    return { ...estimate, usd: null, pricing: profile.pricing };
  return usdPerMillionTokens === null
    ? { ...estimate, usd: null, pricing: 'unmeasured' }
    : { ...estimate, usd: (estimate.tokens * usdPerMillionTokens) / 1e6, pricing: 'priced' };
}
