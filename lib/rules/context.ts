import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Release } from '@/lib/hermes/releases';
import type { DispatcherSettings } from '@/lib/rules/dispatch/settings';

export interface Thresholds {
  quietSeconds: number;
  atRiskSeconds: number;
  rateLimitSeconds: number;
  /** A run is far above its profile's norm at this many times the median. */
  runawayFactor: number;
}

export const DEFAULT_THRESHOLDS: Thresholds = {
  quietSeconds: 600,
  atRiskSeconds: 1800,
  rateLimitSeconds: 900,
  runawayFactor: 5,
};

/** Data this old is no longer evidence of health. */
export const STALE_DATA_SECONDS = 15;

/** What every rule about a live board may depend on. */
export interface RuleContext {
  now: number;
  release: Release;
  settings: DispatcherSettings;
  config: DispatcherConfig;
  thresholds: Thresholds;
}
