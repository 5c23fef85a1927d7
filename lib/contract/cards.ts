import type { CardRecord } from '@/lib/hermes/board/card-record';
import type { CardSummary } from '@/lib/hermes/board/card-search';
import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Run } from '@/lib/hermes/facts';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { Baseline, LedgerRun, LinkDetails, RunSpend, SpendDetail } from '@/lib/rules/spend/run-cost';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';
import type { WaveName } from '@/lib/rules/waves/membership';
import type { Overlap } from '@/lib/rules/waves/overlaps';
import type { AuditEntry } from './audit';

export interface CardList {
  cards: (CardSummary & { why: string | null })[];
  nextCursor: string | null;
  profiles: string[];
  tenants: string[];
}

export interface FoundCard extends CardSummary {
  board: string;
  boardName: string;
}

export interface CommentList {
  /** Newest first. */
  comments: CardRecord['comments'];
  nextCursor: number | null;
}

export interface Attempt extends Pick<
  Run,
  'id' | 'profile' | 'startedAt' | 'endedAt' | 'outcome' | 'ending' | 'exitCode' | 'counted' | 'hadWorker'
> {
  lastHeartbeatAt: number | null;
  beats: number[];
  summary: string | null;
  /** Redacted, and for operators only. */
  errorLines: string[];
  spend: RunSpend & Partial<LinkDetails> & Pick<LedgerRun, 'wave' | 'subagents' | 'lateTokens'>;
}

export interface CardView extends Omit<CardRecord, 'runs'> {
  board: string;
  /** Oldest first. */
  runs: Attempt[];
  spend: SpendDetail;
  baseline: Baseline;
  wave: WaveName | null;
  running: RunningCard | null;
  stopped: StoppedCard | null;
  waiting: WaitingCard | null;
  handoff: { answered: HandoffQuestion[]; metadata: string | null } | null;
  overlaps: Overlap[];
  /** Newest first. */
  audit: AuditEntry[];
  hasOlderAudit: boolean;
  usageProblems: string[];
}

/** What a card can have had in a window, as a filter. */
export const HAD = ['silent_reclaim', 'rate_limited', 'block', 'finished'] as const;
