import type { Ending, Run, EndingEvidence } from '@/lib/hermes/facts';

const PLAIN_ENDINGS = new Map<string, Ending>([
  ['completed', 'completed'],
  ['review_requested', 'review'],
  ['changes_requested', 'review'],
  ['blocked', 'blocked'],
  ['scheduled', 'scheduled'],
  ['stale', 'stale'],
  ['rate_limited', 'rate_limited'],
  ['spawn_failed', 'spawn_failed'],
  ['owner_unavailable', 'gateway_fault'],
  ['owner_refused', 'gateway_fault'],
  ['owner_restarted', 'gateway_fault'],
]);

const COUNTED_OUTCOMES = new Set(['crashed', 'timed_out', 'spawn_failed', 'gave_up']);

const IMPLIED_EXIT_CODES: Partial<Record<Ending, number>> = {
  protocol_violation: 0,
  rate_limited: 75,
  credentials: 78,
};

/** Raise it when `classifyEnding` changes, and the ledger classifies its runs again. */
export const ENDING_RULES = 2;

export type Classification = Pick<Run, 'exitCode' | 'counted' | 'hadWorker'> & { ending: Ending };

function crashEnding(evidence: EndingEvidence): Ending {
  const { error = '' } = evidence;
  if (evidence.terminal_provider || evidence.exit_code === 78) return 'credentials';
  if (evidence.isGatewayRefusal) return 'gateway_fault';
  if (evidence.protocol_violation || error.includes('protocol violation')) return 'protocol_violation';
  // A frozen worker outlives its kill by a moment, so Hermes defers the reclaim and then books a crash.
  if (evidence.killedFor) return evidence.killedFor.startsWith('heartbeat_stale') ? 'stale' : 'wedged';
  if (evidence.exit_kind === 'signaled' || error.includes('killed by signal')) return 'killed';
  return error.includes('not alive') ? 'vanished' : 'crashed';
}

function endingOf(evidence: EndingEvidence): Ending {
  const { error = '' } = evidence;
  const outcome = evidence.outcome === 'gave_up' ? (evidence.trigger_outcome ?? 'crashed') : evidence.outcome;
  if (evidence.kind === 'kanban_swarm_v1' && evidence.isPlaceholder) return 'swarm_root';
  if (error.startsWith('Iteration budget exhausted')) return 'iteration_budget';
  if (evidence.wasStopped) return evidence.byGuardrail ? 'guardrail' : 'operator';
  if (outcome === 'timed_out') return 'max_runtime';
  if (outcome === 'crashed') return crashEnding(evidence);
  if (outcome !== 'reclaimed') return PLAIN_ENDINGS.get(outcome ?? '') ?? 'other';
  if (error.startsWith('orphaned')) return 'orphaned';
  if (!error.startsWith('stale_lock=')) return 'operator';
  return evidence.wasSilent ? 'wedged' : 'claim_expired';
}

export function classifyEnding(evidence: EndingEvidence): Classification {
  const ending = endingOf(evidence);
  const hadWorker = ending !== 'spawn_failed' && !evidence.isPlaceholder;
  if (evidence.outcome === 'reclaimed' && (ending === 'wedged' || ending === 'claim_expired')) {
    return { ending, hadWorker, exitCode: evidence.lateExitCode ?? null, counted: Boolean(evidence.isExpiryCounted) };
  }
  return {
    ending,
    hadWorker,
    exitCode: IMPLIED_EXIT_CODES[ending] ?? (ending === 'crashed' ? (evidence.exit_code ?? null) : null),
    // Violations have a budget of their own, and the run does not show whether this one used it up.
    counted:
      ending === 'protocol_violation' ? null : COUNTED_OUTCOMES.has(evidence.outcome ?? '') && !evidence.infrastructure,
  };
}
