import type { RateLimitIncident } from '@/lib/rules/dispatch/rate-limits';
import type { Hold, WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import type { StopCause } from '@/lib/rules/stops/cause';
import type { FollowUp } from '@/lib/rules/stops/follow-up';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';

export type TriageCard = StoppedCard & { board: string; boardName?: string };

export interface Recovery extends FollowUp {
  board: string;
  cardId: string;
  title: string;
  at: number;
  group: string;
  /** Who freed it; null if that was done outside Lapsewatch. */
  by: string | null;
}

export interface TriageGroup {
  key: string;
  cause: StopCause;
  profile: string | null;
  sentence: string;
  fix: string;
  inferred: boolean;
  evidence: string[];
  behind: number;
  total: number;
  /** Cards of the same group on boards that were not asked for. */
  elsewhere: number;
  allowsBulk: boolean;
  cards: TriageCard[];
  /** The card of this group that was freed last, while its fate still says something about the rest. */
  trial: Recovery | null;
}

/** Parked from Lapsewatch, until a person releases it. */
export interface HeldCard extends Pick<WaitingCard, 'id' | 'title' | 'profile' | 'holdId'> {
  board: string;
  boardName: string;
  hold: Hold;
  /** What its holder wrote. */
  note: string | null;
  /** What it was doing, and what that had cost. */
  why: string | null;
}

export interface Triage {
  groups: TriageGroup[];
  /** Longest held first. */
  held: HeldCard[];
  recoveries: Recovery[];
  rateLimit: RateLimitIncident | null;
  unreadableBoards: string[];
}

export interface UnblockResult {
  id: string;
  ok: boolean;
  status?: string;
  error?: { code: string; message: string };
}
