import type { RunSpend } from '@/lib/rules/spend/run-cost';
import type { Condition } from '@/lib/rules/verdict/verdict';
import type { Risk } from './forecast';
import type { Breach } from './limits';
import type { Progress } from './progress';
import type { Turns } from './turns';

export const STRIP_MINUTES = 60;

export type RunNote =
  | 'inherited_heartbeat'
  | 'never_beat'
  | 'no_pid'
  | 'dead_pid'
  | 'pid_unchecked'
  | 'hold_unverified'
  | 'blocks_card'
  | 'no_claim'
  | 'unverified_pid'
  | 'never_ends'
  | 'near_cap'
  | 'near_turn_cap';

export interface RunningCard {
  id: string;
  title: string;
  profile: string | null;
  runId: number | null;
  startedAt: number | null;
  lastHeartbeatAt: number | null;
  /** An earlier run's heartbeat, by which the dispatcher still judges this one. */
  inheritedHeartbeatAt: number | null;
  risk: Risk;
  /** If it sends nothing more, it can be lost within the at-risk threshold. */
  isDueSoon: boolean;
  /** Set while a heartbeat of ours is what holds its loss off. */
  kept: { by: string; at: number; until: number | null } | null;
  /** Why Keep would not help; null where it would. */
  keepBar: string | null;
  pid: number | null;
  /** When it reaches its runtime cap. */
  capAt: number | null;
  /** Set in the last fifth of its model calls. */
  turns: Turns | null;
  notes: RunNote[];
  /** One character a minute, oldest first, `1` where the worker beat. The last is the minute of `lastHeartbeatAt`. */
  beats: string;
  /** Null until the run is in the ledger. */
  spend: Pick<RunSpend, 'tokens' | 'usd' | 'pricing' | 'multiplier' | 'estimatedTokens'> | null;
  /** Set when the run has used far more tokens than its profile's median. */
  timesNorm: number | null;
  /** What the run has lately been spending. */
  usdPerHour: number | null;
  /** All the card's runs, or those since a guardrail last held it. */
  cardUsd: number | null;
  /** Its wave and all that this has cost, where waves have a limit. */
  wave: { root: string; usd: number | null } | null;
  /** `expected`: its profile has the plugin, and the worker is still starting. `none`: it cannot be made to wait. */
  gate: 'waiting' | 'present' | 'expected' | 'none';
  /** The pauses that cover it. */
  pauseIds: number[];
  progress: Progress;
  breaches: Breach[];
  /** The worst that is wrong with it, by its risk or its progress. */
  concern: Concern | null;
}

export type Concern = Pick<Condition, 'kind' | 'severity' | 'deadline' | 'since'> & {
  predicate: string;
  /** Its deadline comes of working on, not of silence. */
  isAtPace?: true;
};
