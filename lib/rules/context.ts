import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Release } from '@/lib/hermes/releases';
import type { DispatcherSettings } from '@/lib/rules/dispatch/settings';
import type { Guarded } from '@/lib/rules/runs/limits';

export interface Thresholds {
  quietSeconds: number;
  atRiskSeconds: number;
  rateLimitSeconds: number;
  /** A run is far above its profile's norm at this many times the median. */
  aboveNormFactor: number;
  frozenSeconds: number;
  /** One call is called a wait from `waitSeconds`, is watched from the next, and on the model needs a person from the last. */
  waitSeconds: number;
  longWaitSeconds: number;
  hungModelSeconds: number;
  /** A short cycle is a loop from this many laps, and no loop has fewer replies. */
  loopLaps: number;
  loopReplies: number;
  /** Any other run of repeats is a loop from `loopRepeats`, and any loop is sure from the next. */
  loopRepeats: number;
  sureLoopRepeats: number;
  /** A run is watched once this many new edits have met one failure. */
  sameFailureEdits: number;
}

export const DEFAULT_THRESHOLDS: Thresholds = {
  quietSeconds: 600,
  atRiskSeconds: 1800,
  rateLimitSeconds: 900,
  aboveNormFactor: 5,
  frozenSeconds: 180,
  waitSeconds: 300,
  longWaitSeconds: 600,
  hungModelSeconds: 1800,
  loopLaps: 4,
  loopReplies: 8,
  loopRepeats: 10,
  sureLoopRepeats: 40,
  sameFailureEdits: 10,
};

/** Data this old is no longer evidence of health. */
export const STALE_DATA_SECONDS = 15;

/** What every rule about a live board may depend on. */
export interface RuleContext extends Guarded {
  now: number;
  release: Release;
  settings: DispatcherSettings;
  config: DispatcherConfig;
  thresholds: Thresholds;
}
