import type { MemberCard } from '@/lib/hermes/board/lineage';
import type { Spend } from '@/lib/rules/spend/run-cost';
import type { Blocker } from '@/lib/rules/waves/blockers';
import type { WaveKind } from '@/lib/rules/waves/membership';
import type { Outlook } from '@/lib/rules/waves/outlook';
import type { ListedRun } from './runs';

export interface WaveSummary {
  board: string;
  root: string;
  kind: WaveKind;
  title: string;
  createdAt: number;
  /** Cards that were finished, archived since or not, the root among them. */
  done: number;
  total: number;
  isFinished: boolean;
  /** Members by status. */
  counts: Record<string, number>;
  /** The same, with each archived member under `done` or `dropped`. */
  standings: Record<string, number>;
  /** The same again, with `in trouble`, `to watch`, `stuck`, `paused` or `cannot start` where a status would hide it. */
  states: Record<string, number>;
  usd: number | null;
  tokens: number | null;
  spend: Spend;
  lost: Spend;
  /** Measured tokens divided by one chat. */
  measuredMultiplier: number | null;
  /** The blocker's card, unless a pause or the dispatcher is the cause. */
  blockedBy: string | null;
  blocker: Blocker | null;
}

export interface WaveList {
  waves: WaveSummary[];
  total: number;
  nextCursor: number | null;
  /** False while a board is unreadable, or its history is still being read. */
  isComplete: boolean;
}

export interface WaveCard extends MemberCard {
  /** A member waits for it, but it is none. */
  isOutside: boolean;
  /** What it is counted under in `states`. */
  state: string;
  /** Why it is not moving. */
  why: string | null;
  /** What its worker handed on. Redacted. */
  summary: string | null;
  spend: Spend;
}

export interface WaveView extends WaveSummary {
  /** Oldest first. */
  cards: WaveCard[];
  /** Cards outside the wave that a member waits for. */
  outside: WaveCard[];
  links: { parent: string; child: string }[];
  runs: ListedRun[];
  longestPath: string[];
  outlook: Outlook | null;
  /** Why there is no outlook. */
  noOutlook: 'finished' | 'needs_person' | 'little_history' | null;
}
