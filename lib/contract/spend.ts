import type { Estimate } from '@/lib/rules/runs/history';
import type { HandoffRate, NamedSlice, RatedSlice, Waste } from '@/lib/rules/spend/breakdown';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Burn } from '@/lib/rules/spend/burn-rate';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Change } from '@/lib/rules/spend/change';
import type { CostPerCard, Slice } from '@/lib/rules/spend/group';
import type { Baseline, LedgerRun, RunSpend, Spend, SpendDetail } from '@/lib/rules/spend/run-cost';
import type { Trends } from '@/lib/rules/spend/trend';
import type { Overlap } from '@/lib/rules/waves/overlaps';
import type { Sizing } from '@/lib/rules/waves/sizing';
import type { Snapshot } from './snapshot';

export interface RunAboveNorm extends Pick<LedgerRun, 'board' | 'cardId' | 'runId' | 'title' | 'profile' | 'ending'> {
  spend: RunSpend;
  timesNorm: number;
}

export interface Totals {
  tokens: number | null;
  usd: number | null;
  lostTokens: number | null;
  lostUsd: number | null;
  perFinishedCard: CostPerCard;
}

export interface SpendReport extends Window, Totals {
  /** The window of equal length just before. */
  previous: Window & Totals & { runs: number };
  /** What `changes` compares with. For an unfinished day or month, it is the same part of the one before. */
  compared: SpendReport['previous'] & { obstacle: string | null };
  /** Empty if the periods are alike, or if `compared.obstacle` says why they cannot be compared. */
  changes: Change[];
  /** The headline figures against `compared`. Null if the periods cannot be compared. */
  trends: Trends | null;
  /** When the first run on record began, if that is after the start of `compared`. */
  historyFrom: number | null;
  total: SpendDetail;
  byDay: (Slice & Window)[];
  byBoard: RatedSlice[];
  byProfile: RatedSlice[];
  byModel: RatedSlice[];
  byTenant: RatedSlice[];
  /** Only the dearest few. */
  byWave: NamedSlice[];
  byCard: NamedSlice[];
  coverage: { runs: number; measuredRuns: number; share: number | null };
  timeZone: string;
  baseline: Baseline;
  /** Tokens at 1×, 4× and 15× a chat, for the window's runs and for those that bought nothing. In no other figure. */
  estimates: { window: Estimate; lost: Estimate };
  waste: Waste;
  burn: Burn;
  runaways: RunAboveNorm[];
  budgets: BudgetStatus[];
  sizing: Sizing;
  handoffs: HandoffRate[];
  overlaps: Overlap[];
  /** Worker sessions of this home that no run accounts for. They are in no other figure. */
  unattributed: Spend;
  backfill: Snapshot['backfill'];
  problems: Snapshot['problems'];
}
