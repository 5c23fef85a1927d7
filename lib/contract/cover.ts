import type { Guardrail, HOLDING_GUARDRAILS } from '@/lib/rules/runs/limits';

export type ActCode = `pause_${Guardrail}` | `hold_${(typeof HOLDING_GUARDRAILS)[number]}`;

export type GapCode =
  | 'read_only'
  | 'no_limit'
  | 'no_budget'
  | `warns_${Guardrail}`
  | 'budget_unknown'
  | 'plan_unknown'
  | 'unpriced_model'
  | 'no_gate'
  | 'side_calls'
  | 'lapsewatch_down';

export interface CoverItem<Code> {
  /** Stable. It can occur more than once, for different limits or profiles. */
  code: Code;
  /** Whole sentences, for any viewer. */
  text: string;
  /** The settings key that sets it or mends it; null where no setting does. */
  key: string | null;
  /** The command that mends it, where no setting does. */
  command?: string;
  /** The profiles or models that it is about. */
  names?: string[];
}

/** What stops spending with nobody there, and where nothing would. */
export interface Cover {
  acts: CoverItem<ActCode>[];
  /** The widest first. Those with neither `key` nor `command` cannot be mended. */
  gaps: CoverItem<GapCode>[];
}
