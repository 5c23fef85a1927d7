import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Ending, LinkMethod, TokenKinds, UsagePart } from '@/lib/hermes/facts';
import type { WaveKind } from '@/lib/rules/waves/membership';

/** Anthropic's averages. All three are relative to one chat. */
export const MULTIPLIERS = { chat: 1, agent: 4, multiAgent: 15 } as const;
export const DEFAULT_CHAT_TOKENS = 15_000;

export interface WaveRef {
  id: string;
  kind: WaveKind;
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
  /** How many of its tokens were spent after it had ended. */
  lateTokens: number;
}

/** As much of a run as its cost depends on. */
export type CostedRun = Pick<LedgerRun, 'hadWorker' | 'wave' | 'subagents' | 'parts' | 'endedAt'>;

/** It has ended, and is known to have made no model call. There is nothing to estimate. */
export const madeNoCall = ({ parts, endedAt }: CostedRun): boolean => endedAt !== null && parts?.length === 0;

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
  implausibleTokens: number;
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

/** A wave is one job, so its runs share one estimate. */
export const estimatedChats = (run: CostedRun): number =>
  run.hadWorker && !madeNoCall(run) ? multiplierOf(run) / Math.max(1, run.wave?.runs ?? 1) : 0;

export const secondsRun = (run: LedgerRun): number => Math.max(0, (run.endedAt ?? run.startedAt) - run.startedAt);
