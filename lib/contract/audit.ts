import type { ProviderFault } from '@/lib/hermes/facts';
import type { StopCause } from '@/lib/rules/stops/cause';
import type { Guardrail } from '@/lib/rules/runs/limits';

/**
 * `pending` is saved before the board is touched. An unblock that succeeds becomes `unblocked`, and any other action `done`.
 * `overtaken`: the card moved on before the action could be finished.
 */
export type AuditResult = 'pending' | 'unblocked' | 'done' | 'refused' | 'overtaken' | 'failed' | 'not_applied';

export const CARD_ACTIONS = ['nudge', 'retry', 'hold', 'release', 'reassign', 'end_worker', 'keep'] as const;
export type CardAction = (typeof CARD_ACTIONS)[number];

export type AuditAction =
  | 'unblock'
  | 'acknowledge'
  | 'pause'
  | 'resume'
  | 'install_gate'
  | 'uninstall_gate'
  | 'change_settings'
  | 'test_channel'
  | CardAction;

/** The actor of an automatic hold. No token can have this name. */
export const GUARDRAIL_ACTOR = '(guardrail)';

export interface AuditRecord {
  action: AuditAction;
  cardId: string;
  title: string | null;
  at: number;
  /** The token's name, or the system user where there is no login. */
  actor: string;
  /** The name that the person gave. */
  name: string | null;
  note: string | null;
  result: AuditResult;
  /** The status that the card landed in, or why it was refused. */
  detail: string | null;
  eventId: number | null;
  cause: StopCause | null;
  fault: ProviderFault | null;
  profile: string | null;
  priorReason: string | null;
  /** Redacted, and for operators only: the error that an unblock erased, or what `hermes` said when it failed. */
  priorError: string | null;
  priorRunId: number | null;
  guardrail: Guardrail | null;
}

export interface AuditEntry extends Omit<AuditRecord, 'actor' | 'result'> {
  id: number | null;
  board: string;
  /** Null for an unblock made outside Lapsewatch, since Hermes records no actor. */
  actor: string | null;
  result: AuditResult | 'elsewhere';
}

/** The `detail` of an acknowledgement that was taken back. */
export const WITHDRAWN = 'Withdrawn.';
