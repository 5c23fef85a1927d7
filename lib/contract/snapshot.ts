import type { DispatcherState } from '@/lib/rules/dispatch/dispatcher-state';
import type { RateLimitIncident } from '@/lib/rules/dispatch/rate-limits';
import type { ResolvedSettings } from '@/lib/rules/dispatch/settings';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import type { Counts, Estimate, History, Reclaim } from '@/lib/rules/runs/history';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { SelfCheck } from '@/lib/rules/self-check/findings';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { PlanStatus } from '@/lib/rules/spend/plans';
import type { Spend } from '@/lib/rules/spend/run-cost';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';
import type { Problem } from '@/lib/rules/verdict/conditions';
import type { Condition, Verdict } from '@/lib/rules/verdict/verdict';
import type { Cover } from './cover';
import type { Pause } from './pauses';

/** Every viewer gets the same snapshot, so it holds no error text. */
export type BlockedCard = Omit<StoppedCard, 'evidence' | 'warnings'>;

export interface Backfill {
  /** History is still being copied, so counts may be too low. */
  isCopying: boolean;
  /** Runs whose usage has not been looked for yet. */
  runsLeft: number;
  runs: number;
}

/** One board at one moment: what pages, the wall, alerts, metrics and `check` all read. */
export interface Snapshot {
  slug: string;
  name: string;
  now: number;
  /** The last good read; null if there has been none. */
  readAt: number | null;
  /** Changes with every commit to the board. */
  revision: number;
  verdict: Verdict;
  headline: string;
  conditions: Condition[];
  conditionsTotal: number;
  problems: Problem[];
  counts: Record<string, number>;
  running: RunningCard[];
  blocked: BlockedCard[];
  blockedTotal: number;
  waiting: WaitingCard[];
  waitingTotal: number;
  /** Those in force that reach this board. */
  pauses: Pause[];
  dispatcher: DispatcherState | null;
  rateLimit: RateLimitIncident | null;
  recent: Counts | null;
  reclaims: Reclaim[];
  estimates: (History['estimates'] & { atRisk: Estimate }) | null;
  /** Since midnight in the server's time zone. */
  today: (Spend & { finished: number }) | null;
  budgets: BudgetStatus[];
  /** The home's, and so the same on every board. */
  plans: PlanStatus[];
  /** Null only when the board could not be judged at all. */
  cover: Cover | null;
  backfill: Backfill;
  /** Profiles whose usage cannot be read. They cost only their own figures. */
  usageProblems: (Problem & { profile: string })[];
  /** How the forecast has fared on this board. Null while the record cannot be read. */
  selfCheck: SelfCheck | null;
  hermes:
    | (ResolvedSettings & {
        era: string;
        configFile: string | null;
        configBackend: string | null;
        journalMode: string;
        fileSystem: string | null;
      })
    | null;
}

/** Sent every few seconds, so that a page can tell a quiet board from a dead stream. */
export interface Pulse {
  now: number;
  nowMs: number;
  isFrozen: boolean;
  build: string;
  boards: { slug: string; name: string; ageSeconds: number | null }[];
}

export type BoardSummary = Pick<Snapshot, 'slug' | 'name' | 'verdict' | 'headline'>;

export type BoardHistory = History & { isComplete: boolean };
