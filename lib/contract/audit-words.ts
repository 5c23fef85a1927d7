import { GUARDRAIL_NAMES } from '@/lib/rules/runs/limits';
import { GUARDRAIL_ACTOR, WITHDRAWN, type AuditAction, type AuditEntry } from './audit';

export const VERBS: Record<AuditAction, [asked: string, did: string]> = {
  unblock: ['unblock it', 'unblocked it'],
  acknowledge: ['acknowledge it', 'acknowledged it'],
  pause: ['pause it', 'paused it'],
  resume: ['resume it', 'resumed it'],
  keep: ['keep it', 'kept it'],
  install_gate: ['install the gate', 'installed the gate'],
  uninstall_gate: ['remove the gate', 'removed the gate'],
  change_settings: ['change the settings', 'changed the settings'],
  test_channel: ['send a test', 'sent a test'],
  nudge: ['nudge it', 'nudged it'],
  retry: ['retry it', 'retried it'],
  hold: ['hold it', 'held it'],
  release: ['release it', 'released it'],
  reassign: ['reassign it', 'reassigned it'],
  end_worker: ['end its stray worker', 'ended its stray worker'],
};

export function whoIs({
  actor,
  name,
  guardrail,
}: Pick<AuditEntry, 'actor' | 'name'> & Partial<Pick<AuditEntry, 'guardrail'>>): string {
  if (actor === GUARDRAIL_ACTOR) return guardrail ? GUARDRAIL_NAMES[guardrail].replace('the', 'The') : 'A guardrail';
  return name ? `${name} (${actor})` : (actor ?? 'Someone in Hermes');
}

/** As the audit shows it, and as its search reads it. */
export function whatHappened(entry: AuditEntry): string {
  const { action, result, detail } = entry;
  const who = whoIs(entry);
  if (action === 'acknowledge' && detail === WITHDRAWN) return `${who} withdrew an acknowledgement.`;
  // A pause can be about more than a card, and its entry says what.
  const [asked, did] =
    entry.cardId || !['pause', 'resume'].includes(action) ? VERBS[action] : [`${action} work`, `${action}d work`];
  const sentences: Record<AuditEntry['result'], string> = {
    unblocked: `${who} ${did}, and it went to ${detail}.`,
    done: `${who} ${did}. ${detail}`,
    pending: `${who} asked to ${asked}. ${detail ?? `That has not yet been ${action === 'nudge' ? 'delivered' : 'confirmed'}.`}`,
    refused: `${who} asked to ${asked}, and was refused. ${detail}`,
    overtaken: `${who} asked to ${asked}. ${detail}`,
    failed: `${who} asked to ${asked}, and that failed. ${detail}`,
    not_applied: `${who} asked to ${asked}, but the write never reached the board.`,
    elsewhere: 'Unblocked outside Lapsewatch. Hermes does not record by whom.',
  };
  return sentences[result];
}
