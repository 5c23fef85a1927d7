import type { Spend } from '@/lib/rules/spend/run-cost';
import type { WaveName } from '@/lib/rules/waves/membership';

/** Best first. A verdict's index is the exit code of `lapsewatch check`. */
export const VERDICTS = ['ok', 'watch', 'act', 'unknown'] as const;
export type Verdict = (typeof VERDICTS)[number];

export function worstVerdict(verdicts: Verdict[]): Verdict {
  return VERDICTS.findLast((verdict) => verdicts.includes(verdict)) ?? 'unknown';
}

function worstFirst(a: Verdict, b: Verdict): number {
  return VERDICTS.indexOf(b) - VERDICTS.indexOf(a);
}

/** Within one severity, what is still being lost comes before what has already stopped. */
export const CONDITION_KINDS = [
  'unreadable',
  'stalled',
  'unfinished_action',
  'looping',
  'over_limit',
  'leftover_worker',
  'at_risk',
  'near_cap',
  'rerun',
  'budget',
  'hung',
  'credentials',
  'paused',
  'guardrail_hold',
  'launch_refused',
  'stuck',
  'leftover_claim',
  'stopped',
  'frozen',
  'runaway',
  'same_failure',
  'problem',
  'rate_limit',
  'lost_together',
  'silent_reclaim',
  'quiet',
  'unassigned',
  'forgotten',
] as const;
export type ConditionKind = (typeof CONDITION_KINDS)[number];

export interface Acknowledgement {
  by: string;
  until: number;
}

export type Cost = Pick<Spend, 'tokens' | 'usd' | 'pricing'>;

/** One reason for a verdict. Its text holds no card title, money or error text, so a wall can always show it. */
export interface Condition {
  key: string;
  kind: ConditionKind;
  severity: Exclude<Verdict, 'ok'>;
  text: string;
  card?: { id: string; title: string };
  /** For a worker that has outlived its run, that run. */
  runId?: number;
  /** Exactly the runs that its text counts, none of which ended before `since`. */
  runs?: { ids: number[]; since: number };
  /** The cards that its text counts, or the first of very many. Stopped cards are listed by triage instead. */
  cards?: { listed: { id: string; title: string }[]; total: number };
  pauseId?: number;
  /** Finishes a sentence that starts with the card's title. */
  predicate?: string;
  /** What it has cost, or has at stake. */
  cost?: Cost;
  usdPerHour?: number;
  /** For stopped cards: how many, why, and how many others wait behind them. */
  stop?: { cards: number; phrase: string; behind: number };
  /** Its text in parts, where that counts cards which add up over boards. */
  tally?: { lead: string; cards: number; one: string; many: string };
  /** The wave that its cards are in, where they are in just one. */
  wave?: WaveName;
  /** How many other cards wait for its card. */
  behind?: number;
  since?: number;
  deadline?: number;
  /** When the provider's limit that causes it resets. */
  resetsAt?: number;
  acknowledged?: Acknowledgement;
  mark?: string; // In a snapshot: changes when what it is about does.
}

/** Orders boards by their worst condition. */
export function worstBoardFirst(a: { conditions: Condition[] }, b: { conditions: Condition[] }): number {
  const [[first], [second]] = [a.conditions, b.conditions];
  return first && second ? bySeverity(first, second) : Number(!first) - Number(!second);
}

type Ranked = Pick<Condition, 'kind' | 'severity' | 'acknowledged' | 'deadline' | 'since' | 'cost'>;

export function bySeverity(a: Ranked, b: Ranked): number {
  // In whole dollars, so that rows do not keep changing places.
  const burnt = ({ kind, cost }: Ranked): number =>
    kind === 'looping' || kind === 'over_limit' ? Math.floor(cost?.usd ?? 0) : 0;
  const age = (condition: Ranked): number => condition.deadline ?? condition.since ?? Number.MAX_SAFE_INTEGER;
  return (
    worstFirst(a.severity, b.severity) ||
    Number(Boolean(a.acknowledged)) - Number(Boolean(b.acknowledged)) ||
    CONDITION_KINDS.indexOf(a.kind) - CONDITION_KINDS.indexOf(b.kind) ||
    burnt(b) - burnt(a) ||
    age(a) - age(b)
  );
}
