// What Lapsewatch found when it held its forecasts against the board, and the words for it.
import type { Ending } from '@/lib/hermes/facts';
import type { RuleContext } from '@/lib/rules/context';
import { CAUSE_NAMES } from '@/lib/rules/runs/advice';
import type { LossCause } from '@/lib/rules/runs/forecast';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { duration, number, plural } from '@/lib/util/format';

/** A contradiction is a problem for this long. */
export const CONTRADICTION_SECONDS = 86400;
export const CONTRADICTIONS_NAMED = 3;

export interface Finding {
  result: 'inside' | 'early' | 'late' | 'unforeseen' | 'renewed_while_held' | 'unknown_ending';
  runId: number;
  at: number;
  /** How the run ended: our name for it, or Hermes's where we have none. */
  ending: Ending | (string & {}) | null;
  cause: LossCause | null;
  /** How far outside its window the loss fell. */
  seconds: number | null;
}

export interface SelfCheck {
  /** Losses to the dispatcher's rules that happened under a current forecast. */
  watched: number;
  inside: number;
  /** How often the board has contradicted Lapsewatch in the last day. */
  contradictions: number;
}

export interface SelfCheckRecord extends SelfCheck {
  /** The newest few contradictions. */
  latest: Finding[];
}

export function recordText({ watched, inside }: SelfCheck): string {
  return watched === 0
    ? 'no loss has happened while Lapsewatch was watching, so its forecast is untested here'
    : `${number(inside)} of ${plural(watched, 'loss', 'losses')} that Lapsewatch watched fell inside the forecast`;
}

const LOSS_NAMES: Record<string, string> = CAUSE_NAMES;
const lossName = (code: string | null): string => LOSS_NAMES[code ?? ''] ?? 'a reclaim';

function findingText({ result, runId, ending, cause, seconds }: Finding): string {
  const run = `Run ${runId}`;
  if (result === 'renewed_while_held') return `${run} was called held, but the dispatcher renewed its lease.`;
  // Anyone can write to the board, so only what looks like one of Hermes's own names is repeated.
  if (result === 'unknown_ending')
    return `${run} ended with an unknown outcome${/^[a-z_]{1,40}$/.test(ending ?? '') ? `, “${ending}”` : ''}.`;
  if (result === 'unforeseen') return `${run} was lost to ${lossName(ending)}, though no loss was forecast.`;
  const forecast = cause === ending ? 'forecast' : `the loss that was forecast, to ${lossName(cause)}`;
  return `${run} was lost to ${lossName(ending)}, ${duration(seconds ?? 0)} ${result === 'early' ? 'sooner' : 'later'} than ${forecast}.`;
}

/** It holds no card text and no path, so that it can be pasted into a bug report. */
export function contradictionProblem(
  { contradictions, latest }: SelfCheckRecord,
  { release, settings }: RuleContext,
): RatedProblem | null {
  if (contradictions === 0) return null;
  const others = contradictions - latest.length;
  return problem(
    'self_check',
    'watch',
    'Hermes did not do what Lapsewatch expected',
    [
      ...latest.map(findingText),
      ...(others > 0 ? [`The last day had ${number(others)} more.`] : []),
      `Lapsewatch assumes Hermes ${release.label}, a tick every ${settings.intervalSeconds} s, a lease of ${settings.leaseSeconds} s and a stale timeout of ${settings.staleTimeoutSeconds} s.`,
      'If those are right, Hermes may have changed and countdowns may be wrong: please paste this into a bug report.',
    ].join(' '),
  );
}
