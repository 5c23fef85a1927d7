// The settings that a gateway reads once, as it starts. A later edit does nothing until it is restarted.
import { integer, real, word, type Row } from '@/lib/hermes/cells';
import { HERMES_DEFAULTS } from '@/lib/hermes/pure/constants';

/** Undefined means that the file is silent. */
export interface StartSettings {
  intervalSeconds?: number;
  staleTimeoutSeconds?: number;
  failureLimit?: number;
  maxSpawn?: number;
  maxInProgress?: number;
  maxPerProfile?: number;
  defaultAssignee: string | null;
  dispatchesInGateway: boolean;
  reconcilesOrphans: boolean;
}

/** Their names under `kanban` in config.yaml. */
export const CONFIG_KEYS: Record<keyof StartSettings, string> = {
  intervalSeconds: 'dispatch_interval_seconds',
  staleTimeoutSeconds: 'dispatch_stale_timeout_seconds',
  failureLimit: 'failure_limit',
  maxSpawn: 'max_spawn',
  maxInProgress: 'max_in_progress',
  maxPerProfile: 'max_in_progress_per_profile',
  defaultAssignee: 'default_assignee',
  dispatchesInGateway: 'dispatch_in_gateway',
  reconcilesOrphans: 'reconcile_orphans',
};

/** Python's `int()`: it truncates a float, but refuses "1.5" and "4h". */
function pythonInt(value: unknown): number | null {
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'string' && !/^\s*[+-]?\d+\s*$/.test(value) ? null : integer(value);
}

export function atLeast(minimum: number, value: unknown): number | undefined {
  const number = pythonInt(value);
  return number !== null && number >= minimum ? number : undefined;
}

export const isOn = (value: unknown): boolean => value === undefined || Boolean(value);

export function startSettingsIn(kanban: Row): StartSettings {
  const given = (name: keyof StartSettings): unknown => kanban[CONFIG_KEYS[name]];
  const [interval, staleTimeout] = [given('intervalSeconds'), given('staleTimeoutSeconds')];
  return {
    intervalSeconds: interval === undefined ? undefined : Math.max(1, real(interval) || 60),
    staleTimeoutSeconds: staleTimeout === undefined ? undefined : (atLeast(1, staleTimeout) ?? 0),
    failureLimit: atLeast(1, given('failureLimit')),
    maxSpawn: atLeast(0, given('maxSpawn')),
    maxInProgress: atLeast(1, given('maxInProgress')),
    maxPerProfile: atLeast(1, given('maxPerProfile')),
    defaultAssignee: word(given('defaultAssignee'))?.trim().toLowerCase() ?? null,
    dispatchesInGateway: isOn(given('dispatchesInGateway')),
    reconcilesOrphans: isOn(given('reconcilesOrphans')),
  };
}

/** Writing a default out changes nothing. */
export function differences(a: StartSettings, b: StartSettings): (keyof StartSettings)[] {
  const defaults: Partial<StartSettings> = HERMES_DEFAULTS;
  const names = Object.keys(CONFIG_KEYS) as (keyof StartSettings)[];
  return names.filter((name) => (a[name] ?? defaults[name]) !== (b[name] ?? defaults[name]));
}
