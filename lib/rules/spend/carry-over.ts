/** All that a run had spent by a moment. */
export interface RunTotal {
  at: number;
  tokens: number;
  usd: number;
}

/** A run's total at `at`, taking its spend to be even between two moments when it is known. */
export function totalBetween(before: RunTotal, after: RunTotal, at: number): RunTotal {
  const share = after.at <= at ? 1 : Math.max(0, (at - before.at) / (after.at - before.at));
  const between = (unit: 'tokens' | 'usd'): number => before[unit] + (after[unit] - before[unit]) * share;
  return { at, tokens: Math.round(between('tokens')), usd: between('usd') };
}

/** What a run had spent before `since`: the last total seen by then or, for a run never seen going, its share by time. */
export function spentBefore(since: number, startedAt: number, seen: RunTotal[], whole: RunTotal): RunTotal {
  const nothing = { at: startedAt, tokens: 0, usd: 0 };
  const last =
    seen.length > 0 ? (seen.findLast(({ at }) => at < since) ?? nothing) : totalBetween(nothing, whole, since);
  // Prices may have been corrected since.
  const usd = last.tokens >= whole.tokens ? whole.usd : Math.min(last.usd, whole.usd);
  return { at: since, tokens: Math.min(last.tokens, whole.tokens), usd };
}
