import type { LossCause } from './forecast';
import type { RunningCard, RunNote } from './running-cards';

export const CAUSE_NAMES: Record<LossCause, string> = {
  wedged: 'an hour of silence',
  stale: 'the stale sweep',
  claim_expired: 'claim expiry',
  max_runtime: 'its runtime cap',
  dead_worker: 'a dead worker',
  orphaned: 'a broken claim',
};

const CHECK_WORKER = 'Check the worker; if it is hung, retry it now instead of waiting.';

const CAUSE_ADVICE: Record<LossCause, string> = {
  wedged: CHECK_WORKER,
  stale: CHECK_WORKER,
  claim_expired: 'Whoever holds this claim must renew it or finish before the lease ends.',
  max_runtime:
    'Heartbeats do not move a runtime cap. Save what the workspace holds, then split the card or allow it longer.',
  dead_worker: 'The worker has exited without finishing. The next tick books its exit and requeues the card.',
  orphaned: 'The claim’s bookkeeping is broken. The next tick requeues the card.',
};

export const NOTE_TEXTS: Record<RunNote, string> = {
  inherited_heartbeat: 'Hermes is judging this run by a heartbeat inherited from an earlier one.',
  never_beat:
    'It has never sent a heartbeat. It may be hung at start-up, or running as a delegated child, which Hermes fences off from the board.',
  no_pid: 'The claim has no worker pid, so Hermes will not extend its lease.',
  dead_pid: 'Its worker process is gone.',
  pid_unchecked: 'The worker’s pid could not be checked from this host, so it is taken to be alive.',
  hold_unverified:
    'Its gateway may be holding it, which cannot be proved from here. If so, the loss will come later than shown.',
  never_ends: 'Hermes cannot take it, so it will stay running until a person ends it.',
  near_cap: 'It is near its runtime cap.',
  near_turn_cap:
    'If it has not finished by its last model call, Hermes counts a failure. Tell it to wrap up, or raise agent.max_turns for the next run.',
  no_claim: 'It has no claim and no worker.',
  unverified_pid: 'Hermes could not identify its process, and so will never signal it.',
  blocks_card: 'That failure would block the card.',
};

/** What a person can do about a run, or null when nothing is called for. */
export function adviceFor({
  risk,
  notes,
  pid,
  keepBar,
}: Pick<RunningCard, 'risk' | 'notes' | 'pid' | 'keepBar'>): string | null {
  if (notes.includes('never_ends')) {
    return notes.includes('unverified_pid')
      ? `End process ${pid} on the host, and the next tick requeues the card. A reclaim alone would leave it running.`
      : 'Reclaim it in Hermes, and the next tick starts it again.';
  }
  if (risk.level === 'ok') return null;
  if (risk.level === 'held') {
    return 'Its gateway holds it, so no reclaim rule applies. If that lasts, check the profile’s gateway or reclaim the card.';
  }
  if (risk.level === 'overdue') return 'Check that Hermes’s dispatcher is running.';
  if (risk.level === 'at_risk' && keepBar === null)
    return 'Keep it for another hour while you check the worker; if it is hung, retry it now instead of waiting.';
  return risk.cause ? CAUSE_ADVICE[risk.cause] : 'No rule will ever take this run. If it is hung, reclaim it yourself.';
}
