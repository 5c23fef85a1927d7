import type { LedgerRun, Spend } from '@/lib/rules/spend/run-cost';
import type { Cost } from '@/lib/rules/verdict/verdict';

/** A run, or a block that closed none. */
export interface ListedRun extends Pick<
  LedgerRun,
  'board' | 'cardId' | 'title' | 'profile' | 'startedAt' | 'endedAt' | 'ending' | 'exitCode' | 'counted' | 'isRepeat'
> {
  runId: number | null;
  /** Under a `model` filter, only that model's part. */
  spend: Cost | null;
  /** Its board was archived or deleted, so its card has no page. */
  isArchived?: true;
}

export interface RunList {
  /** Newest first, or dearest first if asked. */
  runs: ListedRun[];
  total: number;
  /** Of all of them, on every page. */
  spend: Spend;
  nextCursor: number | null;
}

/** In a filter, it stands for runs with no profile, tenant, model or wave. */
export const NONE = '(none)';
