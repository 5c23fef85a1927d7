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
  /** A loop has at least this many laps and this many replies. */
  loopLaps: number;
  loopReplies: number;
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
