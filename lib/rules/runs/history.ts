import type { Ending } from '@/lib/hermes/facts';
import type { Window } from '@/lib/rules/spend/calendar';
import {
  MULTIPLIERS,
  spendOf,
  Tally,
  type Baseline,
  type LedgerRun,
  type RunSpend,
  type Spend,
  type Tariff,
} from '@/lib/rules/spend/run-cost';
import { groupBy, sumOf } from '@/lib/util/collections';
import { boughtNothing, ENDING_GROUPS, groupOf, isSilentReclaim, type EndingGroup } from './endings';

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

export const secondsRun = (run: LedgerRun): number => Math.max(0, (run.endedAt ?? run.startedAt) - run.startedAt);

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

function bucketRuns(runs: LedgerRun[], window: Window, utcOffset: number): Pick<History, 'buckets' | 'bucketSeconds'> {
  const span = window.until - window.since;
  const size =
    BUCKET_SIZES.find((seconds) => span / seconds <= MAX_BUCKETS + 1) ?? Math.ceil(span / MAX_BUCKETS / 86400) * 86400;
  const first = Math.floor((window.since + utcOffset) / size) * size - utcOffset;
  const none = Object.fromEntries(ENDING_GROUPS.map((group) => [group, 0])) as Record<EndingGroup, number>;
  const buckets = Array.from({ length: Math.ceil((window.until - first) / size) }, (_, index) => ({
    at: first + index * size,
    ...none,
  }));
  for (const { endedAt, ending } of runs) {
    const bucket = buckets[Math.floor(((endedAt ?? 0) - first) / size)];
    if (bucket && ending) bucket[groupOf(ending)] += 1;
  }
  return { buckets, bucketSeconds: size };
}

/** Sums up a window from its runs and blocks, never from the failure counter, which misses most losses. */
export function summarise(
  { runs, blocks }: { runs: LedgerRun[]; blocks: number },
  window: Window,
  options: { tariff: Tariff; reclaimLimit: number; utcOffset: number },
): History {
  const { tariff } = options;
  const closed = runs.filter((run) => run.ending !== null && run.ending !== 'swarm_root');
  const lost = closed.filter((run) => run.hadWorker && boughtNothing(run));
  const reclaims = closed
    .filter((run) => isSilentReclaim(run.ending))
    .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0));
  const count = (ending: Ending): number => closed.filter((run) => run.ending === ending).length;
  const measured = { window: Tally.of(runs, tariff).total, lost: Tally.of(lost, tariff).total };
  const endings = [...groupBy(closed, (run) => `${run.ending} ${run.exitCode}`).values()];
  return {
    ...window,
    counts: {
      silentReclaims: reclaims.length,
      rateLimited: count('rate_limited'),
      blocks,
      finished: count('completed'),
      lostRuns: lost.length,
      lostSeconds: sumOf(lost, secondsRun),
    },
    reclaims: reclaims.slice(0, options.reclaimLimit).map((run) => toReclaim(run, tariff)),
    estimates: {
      ...tariff.baseline,
      window: estimateFor(measured.window.runs, tariff.baseline),
      lost: estimateFor(lost.length, tariff.baseline),
    },
    measured,
    endings: endings
      .map((same) => ({ ending: same[0].ending ?? 'other', exitCode: same[0].exitCode, runs: same.length }))
      .sort((a, b) => b.runs - a.runs),
    ...bucketRuns(closed, window, options.utcOffset),
  };
}
