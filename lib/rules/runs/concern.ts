import type { RuleContext } from '@/lib/rules/context';
import { bySeverity } from '@/lib/rules/verdict/verdict';
import { isPresent } from '@/lib/util/collections';
import { number } from '@/lib/util/format';
import { CAUSE_NAMES } from './advice';
import { isEndangered } from './forecast';
import { loopPredicate } from './progress-text';
import type { RunningCard, Concern } from './running-cards';
import { turnsSpentAt } from './turns';

type Judged = Omit<RunningCard, 'concern'>;

function fromRisk({ risk, notes, lastHeartbeatAt, startedAt, capAt }: Judged, { config }: RuleContext): Concern | null {
  const { level, cause, earliestAt } = risk;
  const silentSince = lastHeartbeatAt ?? startedAt ?? undefined;
  if (notes.includes('never_ends'))
    return {
      kind: 'stuck',
      severity: 'act',
      predicate: 'will never end, since Hermes cannot take it',
      since: silentSince,
    };

  const deadline = config.isPaused ? undefined : (earliestAt ?? undefined);
  if (level === 'overdue' && !config.isPaused)
    return { kind: 'at_risk', severity: 'act', predicate: 'is overdue for reclaim', deadline };
  if (isEndangered(risk) && config.isPaused)
    return { kind: 'at_risk', severity: 'act', predicate: 'can be lost once Hermes resumes' };
  if (level === 'at_risk' && cause === 'max_runtime')
    return { kind: 'near_cap', severity: 'act', predicate: 'is near its runtime cap', deadline };
  if (level === 'at_risk')
    return {
      kind: 'at_risk',
      severity: 'act',
      predicate: `is about to be lost to ${cause ? CAUSE_NAMES[cause] : 'a reclaim'}`,
      deadline,
    };
  if (level === 'held') return { kind: 'quiet', severity: 'watch', predicate: 'is held by its gateway' };
  if (notes.includes('near_cap'))
    return {
      kind: 'near_cap',
      severity: 'watch',
      predicate: 'is near its runtime cap',
      deadline: config.isPaused ? undefined : (capAt ?? deadline),
    };
  return level === 'quiet' ? { kind: 'quiet', severity: 'watch', predicate: 'has gone quiet', deadline } : null;
}

function fromProgress({ progress }: Judged, { now, thresholds }: RuleContext): Concern | null {
  const { state, since, isSubagent, sameFailure, isResumed } = progress;
  const lasted = now - (since ?? now);
  const found = (kind: Concern['kind'], severity: Concern['severity'], predicate: string): Concern => ({
    kind,
    severity,
    predicate,
    since: since ?? undefined,
  });
  if (sameFailure)
    return {
      ...found('same_failure', 'watch', `has made ${number(sameFailure.edits)} edits that met the same failure`),
      since: sameFailure.since,
    };
  // A person has just seen it and let it go on, so it calls nobody yet.
  if (state === 'looping' && isResumed) return found('looping', 'watch', loopPredicate(progress));
  if (state === 'frozen') return found('frozen', 'watch', 'is frozen: its heartbeats and calls have stopped');
  if ((state !== 'waiting_on_model' && state !== 'waiting_on_tool') || lasted < thresholds.longWaitSeconds) return null;
  const predicate = `${isSubagent ? 'has a subagent that is' : 'is'} still waiting on ${state === 'waiting_on_model' ? 'the model' : 'one tool call'}`;
  return found(
    'hung',
    state === 'waiting_on_model' && lasted >= thresholds.hungModelSeconds ? 'act' : 'watch',
    predicate,
  );
}

function fromSpend({ breaches: [breach], timesNorm, progress, gate, pauseIds }: Judged): Concern | null {
  // It spends no more, and the pause is the incident.
  if (pauseIds.length > 0 && gate !== 'none' && (gate === 'waiting' || breach?.pauses)) return null;
  if (breach?.guardrail === 'loop')
    return { kind: 'looping', severity: 'act', predicate: breach.predicate, since: progress.since ?? undefined };
  if (breach) return { kind: 'over_limit', severity: 'act', predicate: breach.predicate };
  return timesNorm === null
    ? null
    : { kind: 'runaway', severity: 'watch', predicate: `has used ${timesNorm}× its profile’s usual tokens` };
}

function fromTurns({ turns, notes, gate }: Judged, { now }: RuleContext): Concern | null {
  if (!turns || gate === 'waiting') return null;
  const wouldBlock = notes.includes('blocks_card');
  const stake = wouldBlock ? ', and running out would block the card' : '';
  return {
    kind: 'near_cap',
    severity: wouldBlock ? 'act' : 'watch',
    predicate: `has used ${number(turns.used)} of its ${number(turns.limit)} model calls${stake}`,
    deadline: turnsSpentAt(turns, now),
    isAtPace: true,
  };
}

/** One run is one incident, named for the worst that is wrong with it. */
export function concernOf(card: Judged, context: RuleContext): Concern | null {
  return (
    [fromRisk(card, context), fromProgress(card, context), fromSpend(card), fromTurns(card, context)]
      .filter(isPresent)
      .sort(bySeverity)[0] ?? null
  );
}
