import type { Breakdown, CostPerCard, HandoffRate, Waste } from '@/lib/rules/spend/breakdown';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Burn } from '@/lib/rules/spend/burn-rate';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Baseline, LedgerRun, RunSpend, Spend } from '@/lib/rules/spend/run-cost';
import type { Overlap } from '@/lib/rules/waves/overlaps';
import type { Sizing } from '@/lib/rules/waves/sizing';
import type { Snapshot } from './snapshot';

export interface Runaway extends Pick<LedgerRun, 'board' | 'cardId' | 'runId' | 'title' | 'profile' | 'ending'> {
  spend: RunSpend;
  timesNorm: number;
}

export interface SpendReport extends Window, Breakdown {
  tokens: number | null;
  usd: number | null;
  lostTokens: number | null;
  lostUsd: number | null;
  coverage: { runs: number; measuredRuns: number; share: number | null };
  timeZone: string;
  baseline: Baseline;
  waste: Waste;
  perFinishedCard: CostPerCard;
  burn: Burn;
  runaways: Runaway[];
  budgets: BudgetStatus[];
  sizing: Sizing;
  handoffs: HandoffRate[];
  overlaps: Overlap[];
  /** Worker sessions of this home that no run accounts for. They are in no other figure. */
  unattributed: Spend;
  backfill: Snapshot['backfill'];
  problems: Snapshot['problems'];
}
