import { groupBy, sumOf } from '@/lib/util/collections';
import type { LedgerRun, Tariff } from './run-cost';
import { spendOf } from './tally';

export const BURN_WINDOW_SECONDS = 3600;

/** A running worker's total at one moment. Hermes keeps no history of calls. */
export interface Sample {
  at: number;
  tokens: number;
}

export interface Burn {
  tokens: number | null;
  usd: number | null;
  runs: number;
  measuredRuns: number;
  top: { board: string; cardId: string; title: string; tokens: number; usd: number | null }[];
}

/** The run's total at `at`, taking spend to be even between the moments when it is known. */
function tokensAt(at: number, known: Sample[]): number {
  const after = known.find((sample) => sample.at > at);
  const before = known.findLast((sample) => sample.at <= at);
  if (!before || !after) return before?.tokens ?? 0;
  return before.tokens + ((after.tokens - before.tokens) * (at - before.at)) / (after.at - before.at);
}

/** What was spent in the last hour, by runs that were going during it. */
export function burnRate(
  runs: LedgerRun[],
  samplesOf: (run: LedgerRun) => Sample[],
  tariff: Tariff,
  now: number,
): Burn {
  const worked = runs.filter((run) => run.hadWorker);
  const shares = worked.flatMap((run) => {
    const { tokens, usd } = spendOf(run, tariff);
    if (tokens === null) return [];
    const endedAt = run.endedAt ?? now;
    const samples = samplesOf(run).filter((sample) => sample.at < endedAt);
    const known = [{ at: run.startedAt, tokens: 0 }, ...samples, { at: endedAt, tokens }];
    const recent = Math.max(0, Math.round(tokens - tokensAt(now - BURN_WINDOW_SECONDS, known)));
    const { board, cardId, title } = run;
    return [{ board, cardId, title, tokens: recent, usd: usd === null ? null : (usd * recent) / (tokens || 1) }];
  });
  const isKnown = worked.length === 0 || shares.length > 0;
  const usdOf = (some: typeof shares): number | null =>
    some.some(({ usd }) => usd !== null) ? sumOf(some, ({ usd }) => usd ?? 0) : null;
  return {
    tokens: isKnown ? sumOf(shares, (share) => share.tokens) : null,
    usd: worked.length === 0 ? 0 : usdOf(shares),
    runs: worked.length,
    measuredRuns: shares.length,
    top: [...groupBy(shares, ({ board, cardId }) => `${board} ${cardId}`).values()]
      .map((own) => ({ ...own[0], tokens: sumOf(own, ({ tokens }) => tokens), usd: usdOf(own) }))
      .filter((share) => share.tokens > 0)
      .sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.tokens - a.tokens)
      .slice(0, 3),
  };
}

const RUN_PACE_SECONDS = { window: 600, least: 60 };

/**
 * What a run that is going would cost in an hour, at the pace of its last ten minutes. One that has given no sign of life
 * in them has no pace, unless its total was seen to grow.
 */
export function usdPerHour(
  run: LedgerRun,
  samples: Sample[],
  tariff: Tariff,
  now: number,
  lastSignAt: number | null,
): number | null {
  const { tokens, usd } = spendOf(run, tariff);
  const from = Math.max(run.startedAt, now - RUN_PACE_SECONDS.window);
  if (!tokens || usd === null || now - from < RUN_PACE_SECONDS.least) return null;
  const isSilent = lastSignAt !== null && now - Math.max(lastSignAt, run.startedAt) > RUN_PACE_SECONDS.window;
  if (isSilent && !samples.some((sample) => sample.at >= from && sample.tokens < tokens)) return null;
  const known = [{ at: run.startedAt, tokens: 0 }, ...samples.filter(({ at }) => at < now), { at: now, tokens }];
  return Math.round((((tokens - tokensAt(from, known)) / tokens) * usd * 360_000) / (now - from)) / 100;
}
