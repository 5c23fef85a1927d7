import type { UsagePart } from '@/lib/hermes/facts';
import {
  estimatedChats,
  isImplausible,
  multiplierOf,
  tokensOf,
  type CostedRun,
  type PricingState,
  type RunSpend,
  type Spend,
  type SpendDetail,
  type Tariff,
} from './run-cost';

/** Sums of floats drift in the last digits; a billionth of a dollar is below any token's price. */
export const tidy = (usd: number): number => Math.round(usd * 1e9) / 1e9 + 0;

/** Adds runs up. Every total on a page, in the API and in the CSV comes from here. */
export class Tally {
  readonly sums = {
    runs: 0,
    measuredRuns: 0,
    input: 0,
    output: 0,
    cacheRead: 0,
    cacheWrite: 0,
    hermesEstimate: 0,
    billed: 0,
    yourPrices: 0,
    unmeasuredChats: 0,
    unpricedTokens: 0,
    includedTokens: 0,
    floorParts: 0,
    implausibleUsd: 0,
    implausibleTokens: 0,
  };

  constructor(private readonly tariff: Tariff) {}

  static of(runs: Iterable<CostedRun>, tariff: Tariff): Tally {
    const tally = new Tally(tariff);
    for (const run of runs) tally.add(run);
    return tally;
  }

  /** `parts` narrows a measured run to some of its models. */
  add(run: CostedRun, parts: UsagePart[] | null = run.parts): this {
    if (!run.hadWorker && !parts) return this;
    this.sums.runs += 1;
    if (!parts) this.sums.unmeasuredChats += estimatedChats(run);
    else {
      this.sums.measuredRuns += 1;
      for (const part of parts) this.addPart(part);
    }
    return this;
  }

  include({ sums }: Tally): this {
    for (const name of Object.keys(sums) as (keyof typeof sums)[]) this.sums[name] += sums[name];
    return this;
  }

  get total(): Spend {
    const { runs, measuredRuns, unmeasuredChats, billed, hermesEstimate, yourPrices } = this.sums;
    const pricing = this.pricing();
    return {
      runs,
      measuredRuns,
      tokens: pricing === 'unmeasured' ? null : tokensOf(this.sums),
      usd: pricing === 'priced' || pricing === 'partial' ? Math.abs(tidy(billed + hermesEstimate + yourPrices)) : null,
      pricing,
      unmeasuredEstimate: Math.abs(Math.round(unmeasuredChats * this.tariff.baseline.chatTokens)),
    };
  }

  get detail(): SpendDetail {
    const { input, output, cacheRead, cacheWrite, billed, hermesEstimate, yourPrices } = this.sums;
    const { unpricedTokens, includedTokens, implausibleUsd, implausibleTokens } = this.sums;
    // A spread is far slower, and the CSV asks this of every run.
    return Object.assign(this.total, {
      kinds: { input, output, cacheRead, cacheWrite },
      usdBySource: { billed: tidy(billed), hermesEstimate: tidy(hermesEstimate), yourPrices: tidy(yourPrices) },
      unpricedTokens,
      includedTokens,
      implausibleTokens,
      implausibleUsd: tidy(implausibleUsd),
    });
  }

  private addPart(part: UsagePart): void {
    const { sums } = this;
    sums.input += part.input;
    sums.output += part.output;
    sums.cacheRead += part.cacheRead;
    sums.cacheWrite += part.cacheWrite;
    if (isImplausible(part)) {
      sums.implausibleUsd += part.usd;
      sums.implausibleTokens += tokensOf(part);
    }
    const isUnpriced = part.pricing === 'unpriced' || isImplausible(part);
    const price = this.tariff.prices.get(part.model);
    if (price && (isUnpriced || price.overrides)) {
      const perMillion =
        part.input * price.input +
        part.output * price.output +
        part.cacheRead * price.cacheRead +
        part.cacheWrite * price.cacheWrite;
      sums.yourPrices += perMillion / 1e6;
      return;
    }
    if (isUnpriced) sums.unpricedTokens += tokensOf(part);
    else if (part.pricing === 'included') sums.includedTokens += tokensOf(part);
    else if (part.pricing === 'billed') sums.billed += part.usd;
    else sums.hermesEstimate += part.usd;
    sums.floorParts += Number(part.pricing === 'floor');
  }

  private pricing(): PricingState {
    const { runs, measuredRuns, unpricedTokens, includedTokens, floorParts } = this.sums;
    if (runs > 0 && measuredRuns === 0) return 'unmeasured';
    const tokens = tokensOf(this.sums);
    if (tokens > 0 && tokens === unpricedTokens + includedTokens) return unpricedTokens ? 'unpriced' : 'included';
    return unpricedTokens > 0 || floorParts > 0 ? 'partial' : 'priced';
  }
}

/** A run that never had a worker, such as a swarm's root, is known to have cost nothing. */
export function spendOf(run: CostedRun, tariff: Tariff): RunSpend {
  const { tokens, usd, pricing } = new Tally(tariff).add(run).total;

  return {
    tokens,
    usd,
    pricing,
    multiplier: multiplierOf(run),
    estimatedTokens: Math.round(estimatedChats(run) * tariff.baseline.chatTokens),
    measuredMultiplier: tokens === null ? null : tokens / tariff.baseline.chatTokens,
  };
}
