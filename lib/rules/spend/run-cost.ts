import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Ending, LinkMethod, TokenKinds, UsagePart } from '@/lib/hermes/facts';

/** Anthropic's averages. All three are relative to one chat. */
export const MULTIPLIERS = { chat: 1, agent: 4, multiAgent: 15 } as const;
export const DEFAULT_CHAT_TOKENS = 15_000;

export interface WaveRef {
  id: string;
  kind: 'swarm' | 'decomposition';
  cards: number;
  runs: number;
}

/** A run as Lapsewatch's ledger remembers it. */
export interface LedgerRun {
  key: number;
  board: string;
  cardId: string;
  runId: number;
  title: string;
  profile: string | null;
  tenant: string | null;
  startedAt: number;
  endedAt: number | null;
  ending: Ending | null;
  counted: boolean | null;
  exitCode: number | null;
  hadWorker: boolean;
  isRetry: boolean;
  isFreshStart: boolean;
  /** One of a loop of reruns. */
  isRepeat: boolean;
  answered: HandoffQuestion[] | null;
  wave: WaveRef | null;
  /** Null when no session is linked. */
  parts: UsagePart[] | null;
  subagents: number;
}

/** As much of a run as its cost depends on. */
export type CostedRun = Pick<LedgerRun, 'hadWorker' | 'wave' | 'subagents' | 'parts'>;

export interface LinkDetails {
  method: LinkMethod | null;
  isAmbiguous: boolean;
  hasUncountedReasoning: boolean;
  mainCalls: number;
}

/** Dollars per million tokens of each kind, by model. They apply where Hermes knows no price, or always with `overrides`. */
export type Prices = ReadonlyMap<string, TokenKinds & { overrides?: boolean }>;

/** Well above the dearest model's price. Hermes has been known to take a price per million for one per token. */
export const HIGHEST_USD_PER_TOKEN = 0.001;

export const isImplausible = (part: UsagePart): boolean => part.usd > tokensOf(part) * HIGHEST_USD_PER_TOKEN;

export interface Baseline {
  chatTokens: number;
  source: 'chats' | 'setting';
  /** How many of the user's own chats were found. */
  chats: number;
}

export interface Tariff {
  prices: Prices;
  baseline: Baseline;
}

export type PricingState = 'priced' | 'partial' | 'unpriced' | 'included' | 'unmeasured';

/** Any total. `tokens` and `usd` are null when they are not known, which is never the same as 0. */
export interface Spend {
  runs: number;
  measuredRuns: number;
  tokens: number | null;
  usd: number | null;
  pricing: PricingState;
  /** For the runs that could not be measured. Never part of `tokens`. */
  unmeasuredEstimate: number;
}

export interface SpendDetail extends Spend {
  kinds: TokenKinds;
  usdBySource: { billed: number; hermesEstimate: number; yourPrices: number };
  unpricedTokens: number;
  includedTokens: number;
  /** What Hermes recorded for prices that cannot be real. It is in no other figure. */
  implausibleUsd: number;
}

export interface RunSpend extends Pick<Spend, 'tokens' | 'usd' | 'pricing'> {
  multiplier: number;
  estimatedTokens: number;
  /** Measured tokens divided by one chat. */
  measuredMultiplier: number | null;
}

export const tokensOf = (kinds: TokenKinds): number => kinds.input + kinds.output + kinds.cacheRead + kinds.cacheWrite;
export const multiplierOf = (run: CostedRun): number =>
  run.wave || run.subagents > 0 ? MULTIPLIERS.multiAgent : MULTIPLIERS.agent;

/** A swarm or decomposition is one job, so its runs share one estimate. */
export function estimateOf(run: CostedRun, baseline: Baseline): number {
  return run.hadWorker ? Math.round((baseline.chatTokens * multiplierOf(run)) / Math.max(1, run.wave?.runs ?? 1)) : 0;
}

/** Sums of floats drift in the last digits; a billionth of a dollar is below any token's price. */
const tidy = (usd: number): number => Math.round(usd * 1e9) / 1e9;

/** Adds runs up. Every total on a page, in the API and in the CSV comes from here. */
export class Tally {
  private runs = 0;
  private measuredRuns = 0;
  private unmeasuredEstimate = 0;
  private unpricedTokens = 0;
  private includedTokens = 0;
  private implausibleUsd = 0;
  private hasFloor = false;
  private readonly kinds: TokenKinds = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  private readonly usd = { billed: 0, hermesEstimate: 0, yourPrices: 0 };

  constructor(private readonly tariff: Tariff) {}

  static of(runs: Iterable<CostedRun>, tariff: Tariff): Tally {
    const tally = new Tally(tariff);
    for (const run of runs) tally.add(run);
    return tally;
  }

  /** `parts` narrows a measured run to some of its models. */
  add(run: CostedRun, parts: UsagePart[] | null = run.parts): this {
    if (!run.hadWorker && !parts) return this;
    this.runs += 1;
    if (!parts) this.unmeasuredEstimate += estimateOf(run, this.tariff.baseline);
    else {
      this.measuredRuns += 1;
      for (const part of parts) this.addPart(part);
    }
    return this;
  }

  addPart(part: UsagePart): this {
    this.kinds.input += part.input;
    this.kinds.output += part.output;
    this.kinds.cacheRead += part.cacheRead;
    this.kinds.cacheWrite += part.cacheWrite;
    const isUnpriced = part.pricing === 'unpriced' || isImplausible(part);
    if (isImplausible(part)) this.implausibleUsd += part.usd;
    const price = this.tariff.prices.get(part.model);
    if (price && (isUnpriced || price.overrides)) {
      const perMillion =
        part.input * price.input +
        part.output * price.output +
        part.cacheRead * price.cacheRead +
        part.cacheWrite * price.cacheWrite;
      this.usd.yourPrices += perMillion / 1e6;
      return this;
    }
    if (isUnpriced) this.unpricedTokens += tokensOf(part);
    else if (part.pricing === 'included') this.includedTokens += tokensOf(part);
    else if (part.pricing === 'billed') this.usd.billed += part.usd;
    else this.usd.hermesEstimate += part.usd;
    this.hasFloor ||= part.pricing === 'floor';
    return this;
  }

  get total(): Spend {
    const { runs, measuredRuns, unmeasuredEstimate } = this;
    const pricing = this.pricing();
    const hasUsd = pricing === 'priced' || pricing === 'partial';
    return {
      runs,
      measuredRuns,
      tokens: pricing === 'unmeasured' ? null : tokensOf(this.kinds),
      usd: hasUsd ? tidy(this.usd.billed + this.usd.hermesEstimate + this.usd.yourPrices) : null,
      pricing,
      unmeasuredEstimate,
    };
  }

  get detail(): SpendDetail {
    const { billed, hermesEstimate, yourPrices } = this.usd;
    return {
      ...this.total,
      kinds: { ...this.kinds },
      usdBySource: { billed: tidy(billed), hermesEstimate: tidy(hermesEstimate), yourPrices: tidy(yourPrices) },
      unpricedTokens: this.unpricedTokens,
      includedTokens: this.includedTokens,
      implausibleUsd: tidy(this.implausibleUsd),
    };
  }

  private pricing(): PricingState {
    if (this.runs > 0 && this.measuredRuns === 0) return 'unmeasured';
    const tokens = tokensOf(this.kinds);
    if (tokens > 0 && tokens === this.unpricedTokens + this.includedTokens)
      return this.unpricedTokens ? 'unpriced' : 'included';
    return this.unpricedTokens > 0 || this.hasFloor ? 'partial' : 'priced';
  }
}

export function spendOf(run: CostedRun, tariff: Tariff): RunSpend {
  const { tokens, usd, pricing } = new Tally(tariff).add(run).total;
  const measured = run.parts ? { tokens, usd, pricing } : { tokens: null, usd: null, pricing: 'unmeasured' as const };
  return {
    ...measured,
    multiplier: multiplierOf(run),
    estimatedTokens: estimateOf(run, tariff.baseline),
    measuredMultiplier: measured.tokens === null ? null : measured.tokens / tariff.baseline.chatTokens,
  };
}
