import type { Unit } from '@/lib/settings/numbers';
import type { SettingsFile } from '@/lib/settings/schema';
import * as z from 'zod';
import { name } from './inputs';

/** What decides who gets in, or what gets run. Only the file or a flag can change these. */
export const FIXED_KEYS = [
  'host',
  'port',
  'home',
  'db',
  'data_dir',
  'public_url',
  'frame_ancestors',
  'read_only',
  'hermes_command',
] as const;

type Alerts = NonNullable<SettingsFile['alerts']>;

/** A saved channel without its secrets. A patch that gives the `id` back keeps them. */
export type ShownChannel = Omit<NonNullable<Alerts['channels']>[number], 'url' | 'token'> & { id: string };

export type ShownSettings = Omit<SettingsFile, 'alerts'> & {
  alerts?: Omit<Alerts, 'channels' | 'dead_man_url'> & { channels?: ShownChannel[] };
};

export interface ChannelStatus {
  id: string;
  /** Such as "slack at hooks.slack.com". */
  name: string;
  hasToken: boolean;
  /** When an alert or a test last arrived there. */
  lastSentAt: number | null;
  /** When one last failed, if none has arrived since. */
  failedAt: number | null;
}

export interface KeyInfo {
  description: string;
  /** Null where leaving it out sets nothing, or Lapsewatch works the value out. */
  default: string | number | boolean | null;
  unit: Unit;
}

export interface SettingsView {
  /** Only what the file sets. While it has an `error`, the last good settings. */
  settings: ShownSettings;
  version: string;
  /** Where it is, or where the first save makes it. */
  file: string;
  exists: boolean;
  /** By dotted key. `*` stands for a name or a place in a list, as in `prices.*.input`. */
  keys: Record<string, KeyInfo>;
  /** Keys that a flag overrides, each with its flag. */
  overridden: Record<string, string>;
  /** Keys that cannot be changed over HTTP. */
  fixed: string[];
  /** Keys whose value in the file takes effect only after a restart. */
  awaitingRestart: string[];
  /** What is wrong with the file now. Nothing can be saved until an editor mends it. */
  error: { message: string; line: number | null } | null;
  /** In the order of `settings.alerts.channels`. */
  channels: ChannelStatus[];
  /** False for the demo and a frozen clock, which send nothing. */
  canSend: boolean;
  /** All that is shown of `alerts.dead_man_url`. */
  deadManHost: string | null;
}

export interface TestAnswer {
  ok: boolean;
  /** Why not, in our own words. */
  error: string | null;
}

export interface GateAnswer {
  profiles: { profile: string; isChanged: boolean; trouble: string | null }[];
}

export const settingsPatchBody = z.object({
  /**
   * Only the keys to change, nested as in the file. Null removes one, and a list replaces a list. Numbers may be text.
   * A channel with an `id` keeps the `url` and `token` that it leaves out.
   */
  settings: z.record(z.string(), z.unknown(), 'must be an object'),
  version: z.string('must be the version that GET /api/settings gave'),
  name: name.nullish(),
});

export const settingsTestBody = z.object({ id: z.string('must be a saved channel’s id'), name: name.nullish() });
export const settingsGateBody = z.object({ name: name.nullish() });

export type SettingsPatchBody = z.infer<typeof settingsPatchBody>;
export type SettingsTestBody = z.infer<typeof settingsTestBody>;
