/** Those that may hold a card. The rest may only pause. */
export const HOLDING_GUARDRAILS = ['loop', 'run_usd', 'card_usd'] as const;
export const GUARDRAILS = [...HOLDING_GUARDRAILS, 'wave_usd', 'budget', 'plan'] as const;
export type Guardrail = (typeof GUARDRAILS)[number];

/** As a sentence names each. */
export const GUARDRAIL_NAMES: Record<Guardrail, string> = {
  loop: 'the loop rule',
  run_usd: 'the limit per run',
  card_usd: 'the limit per card',
  wave_usd: 'the limit per wave',
  budget: 'the budget',
  plan: 'the plan limit',
};

export interface Limits {
  runUsd?: number;
  cardUsd?: number;
  waveUsd?: number;
  /** Those that hold the card by themselves, and those that pause. The rest only warn. */
  holds?: Guardrail[];
  pauses?: Guardrail[];
  /** Keeps a run whose session advances while its heartbeats do not land. */
  keeps?: boolean;
}

export interface Guardrails extends Limits {
  /** How much of a subscription's window may be used. */
  planPercent?: number;
  profiles: ReadonlyMap<string, Limits>;
}

export interface Breach {
  guardrail: Guardrail;
  /** Finishes a sentence that starts with the card's title. */
  predicate: string;
  holds: boolean;
  pauses: boolean;
  /** Null for a loop. */
  limit: Limit | null;
}

/** A guardrail's limit, and how much of it is used. */
export interface Limit {
  guardrail: Guardrail;
  /** Names this limit on this run, card, wave or period. */
  key: string;
  unit: 'usd' | 'tokens' | 'percent';
  limit: number;
  spent: number;
  /** How much more a resume allows, unless the person names another amount. */
  step: number;
}

/** The limits that people have named on resuming, by the key of the limit that each replaces. */
export type Allowances = ReadonlyMap<string, number>;

export interface Guarded {
  guardrails: Guardrails;
  allowances: Allowances;
  board: string;
}
