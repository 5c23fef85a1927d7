import type { Ending } from '@/lib/hermes/facts';
import type { CardTime, Flow } from '@/lib/rules/report/flow';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Spend } from '@/lib/rules/spend/run-cost';
import type { AuditEntry } from './audit';
import type { Pause } from './pauses';
import type { HeldCard, TriageCard } from './triage';

export interface FinishedCard {
  board: string;
  cardId: string;
  runId: number;
  title: string;
  profile: string | null;
  at: number;
  /** The first line of its result, and of the risk that its worker left open. Both are masked. */
  result: string | null;
  risk: string | null;
  /** Its worker did not say how the work was checked. */
  isUnverified: boolean;
  time: CardTime | null;
  /** Its board was archived or deleted, so it has no page. */
  isArchived?: true;
}

export type Waiter = { since: number | null } & (
  | { kind: 'stopped'; card: TriageCard }
  | { kind: 'held'; card: Omit<HeldCard, 'note' | 'why'> }
  | { kind: 'pause'; pause: Pause }
);

export interface Loss extends Spend {
  ending: Ending;
}

export interface Advice {
  kind: 'runtime_cap' | 'turn_cap' | 'worker_cap' | 'heartbeats' | 'model';
  board: string;
  title: string;
  evidence: string;
  /** The runs that the evidence counts. */
  runIds: number[];
  /** What to do with `change`, which is an exact setting or command. */
  action: string;
  change: string;
}

/** The report's first lines, which are also the digest. */
export interface ReportSummary extends Window {
  finished: number;
  withRisk: number;
  unverified: number;
  lostRuns: number;
  /** They had no worker and cost nothing, so they are not among the lost runs. */
  failedLaunches: number;
  usd: number | null;
  lostUsd: number | null;
  spend: Spend;
  lost: Spend;
  /** Runs that began before the window's end and will count in a later one. Never part of `usd`. */
  stillGoing: Spend;
  /** As of now, whatever the window. */
  waitingForPerson: number;
  unreadableBoards: string[];
  /** History is still being read, so the figures may be too low. */
  isCopying: boolean;
}

export interface Report extends ReportSummary {
  /** Each cause once, the longest wait first, and then the other cards of each. */
  waiting: Waiter[];
  /** Open risks first, then the unverified, and the newest first within each. `cursor` pages this list alone. */
  finishedCards: FinishedCard[];
  nextCursor: number | null;
  losses: Loss[];
  /** What guardrails did, and every pause and resume. The newest first. */
  interventions: AuditEntry[];
  interventionsTotal: number;
  flow: Flow;
  advice: Advice[];
}
