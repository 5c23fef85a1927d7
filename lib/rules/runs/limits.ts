export const GUARDRAILS = ['loop', 'run_usd', 'card_usd'] as const;

export type Guardrail = (typeof GUARDRAILS)[number];

export interface Limits {
  runUsd?: number;
  cardUsd?: number;
  /** Those that hold the card by themselves. The rest only warn. */
  holds?: Guardrail[];
}

export interface Guardrails extends Limits {
  profiles: ReadonlyMap<string, Limits>;
}

export interface Breach {
  guardrail: Guardrail;
  /** Finishes a sentence that starts with the card's title. */
  predicate: string;
  holds: boolean;
}
