import type { LiveBoard } from '@/lib/hermes/facts';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { HERMES_DEFAULTS } from '@/lib/hermes/pure/constants';
import { workersAllowed, type CapName } from './in-force';

export type SettingSource = 'override' | 'config' | 'gateway' | 'board' | 'environment' | 'default' | 'era' | 'memory';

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

/** A setting that the running dispatcher has shown to differ from config.yaml. */
export interface Disproof {
  name: CapName | 'staleTimeoutSeconds';
  inFile: number;
  seen: number;
}

/** A claim's expiry and its event's time come from two readings of the clock. */
const LEASE_JITTER_SECONDS = 2;

export function resolveSettings(
  config: DispatcherConfig,
  board: LiveBoard,
  overrides: Overrides,
): ResolvedSettings & { disproofs: Disproof[] } {
  const { activity, release } = board;
  const sources = {} as ResolvedSettings['sources'];
  const pick = <Fallback extends number | null>(
    name: SettingName,
    fallback: Fallback,
    ...candidates: [SettingSource, number | null | undefined][]
  ): number | Fallback => {
    const known: [SettingSource, number | null | undefined][] = [['override', overrides[name]], ...candidates];
    const [source, value] = known.find(([, candidate]) => typeof candidate === 'number') ?? ['default', fallback];
    sources[name] =
      config.awaitingRestart.some((edited) => edited === name) && source !== 'override' ? 'gateway' : source;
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
      ['board', config.file && !config.backend ? null : activity.staleTimeoutSeconds],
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

  const disproofs: Disproof[] = [];
  const believe = (name: Disproof['name'], seen: number): void => {
    if (sources[name] === 'override') return;
    if (sources[name] === 'config') disproofs.push({ name, inFile: values[name] ?? 0, seen });
    values[name] = seen;
    sources[name] = 'board';
  };
  for (const [name, seen] of Object.entries(workersAllowed(board, config)) as [CapName, number][])
    if (seen > (values[name] ?? Infinity)) believe(name, seen);
  const isSweepItsOwn = (activity.latest.staleAt ?? 0) > (config.dispatching?.startedAt ?? Infinity);
  const swept = isSweepItsOwn ? activity.staleTimeoutSeconds : null;
  if (swept !== null && swept !== values.staleTimeoutSeconds) believe('staleTimeoutSeconds', swept);
  return { values, sources, disproofs };
}
