import type { Activity } from '@/lib/hermes/facts';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { HERMES_DEFAULTS } from '@/lib/hermes/pure/constants';
import type { Release } from '@/lib/hermes/releases';

export type SettingSource = 'override' | 'config' | 'board' | 'environment' | 'default' | 'era' | 'memory';

export interface DispatcherSettings {
  intervalSeconds: number;
  /** 0 means that the stale sweep is off. */
  staleTimeoutSeconds: number;
  leaseSeconds: number;
  cooldownSeconds: number;
  crashGraceSeconds: number;
  failureLimit: number;
  maxSpawn: number | null;
  maxInProgress: number | null;
  maxPerProfile: number | null;
}

export type SettingName = keyof DispatcherSettings;
export type Overrides = Partial<Record<SettingName, number>>;

export interface ResolvedSettings {
  values: DispatcherSettings;
  sources: Record<SettingName, SettingSource>;
}

/** A claim's expiry and its event's time come from two readings of the clock. */
const LEASE_JITTER_SECONDS = 2;

export function resolveSettings(
  config: DispatcherConfig,
  activity: Activity,
  release: Release,
  overrides: Overrides,
): ResolvedSettings {
  const sources = {} as ResolvedSettings['sources'];
  const pick = <Fallback extends number | null>(
    name: SettingName,
    fallback: Fallback,
    ...candidates: [SettingSource, number | null | undefined][]
  ): number | Fallback => {
    const known: [SettingSource, number | null | undefined][] = [['override', overrides[name]], ...candidates];
    const [source, value] = known.find(([, candidate]) => typeof candidate === 'number') ?? ['default', fallback];
    sources[name] = source;
    return value ?? fallback;
  };
  const usualLease = config.leaseSeconds ?? HERMES_DEFAULTS.leaseSeconds;
  const seenLease = activity.leaseSeconds;
  const isUsualLease = seenLease !== null && Math.abs(seenLease - usualLease) <= LEASE_JITTER_SECONDS;

  const values: DispatcherSettings = {
    intervalSeconds: pick('intervalSeconds', HERMES_DEFAULTS.intervalSeconds, ['config', config.intervalSeconds]),
    staleTimeoutSeconds: pick(
      'staleTimeoutSeconds',
      HERMES_DEFAULTS.staleTimeoutSeconds,
      ['era', release.hasStaleSweep ? null : 0],
      // Only the gateway runs the sweep.
      ['config', config.dispatchesInGateway ? config.staleTimeoutSeconds : 0],
      ['board', config.file ? null : activity.staleTimeoutSeconds],
    ),
    leaseSeconds: pick(
      'leaseSeconds',
      HERMES_DEFAULTS.leaseSeconds,
      ['board', isUsualLease ? usualLease : seenLease],
      ['environment', config.leaseSeconds],
    ),
    cooldownSeconds: pick('cooldownSeconds', HERMES_DEFAULTS.cooldownSeconds, ['environment', config.cooldownSeconds]),
    crashGraceSeconds: pick('crashGraceSeconds', HERMES_DEFAULTS.crashGraceSeconds, [
      'environment',
      config.crashGraceSeconds,
    ]),
    failureLimit: pick('failureLimit', HERMES_DEFAULTS.failureLimit, ['config', config.failureLimit]),
    maxSpawn: pick('maxSpawn', null, ['config', config.maxSpawn]),
    maxInProgress: pick(
      'maxInProgress',
      null,
      ['config', config.maxInProgress],
      ['memory', release.hasDefaultCap ? config.memoryCap : null],
    ),
    maxPerProfile: pick('maxPerProfile', null, ['config', config.maxPerProfile]),
  };
  return { values, sources };
}
