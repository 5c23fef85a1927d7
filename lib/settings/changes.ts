import type { Channel } from '@/lib/alerts/alert';
import { channelName } from '@/lib/alerts/channels/send';
import { unique } from '@/lib/util/collections';
import { isDeepStrictEqual } from 'node:util';
import type { SettingsFile } from './schema';
import { channelsById } from './secrets';
import { isSection, type Section } from './section';

const SECRET = /^alerts\..*(?:url|token)$/;

function shown(key: string, value: unknown): string {
  if (value === undefined) return 'not set';
  if (SECRET.test(key)) return 'a secret';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function differences(key: string, before: unknown, after: unknown): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isSection(before) && !isSection(after)) {
    const isSwapped = SECRET.test(key) && before !== undefined && after !== undefined;
    return [`${key}: ${shown(key, before)} → ${isSwapped ? 'another' : shown(key, after)}`];
  }
  const [old, now] = [before ?? {}, after ?? {}] as [Section, Section];
  return unique([...Object.keys(old), ...Object.keys(now)]).flatMap((name) =>
    differences(key ? `${key}.${name}` : name, old[name], now[name]),
  );
}

function channelChanges(before: Map<string, Channel>, after: Map<string, Channel>): string[] {
  return [...new Map([...before, ...after])].flatMap(([id, channel]) => {
    const key = `alerts.channels[${channelName(channel)}]`;
    if (!after.has(id)) return `${key}: removed`;
    return before.has(id) ? differences(key, before.get(id), channel) : `${key}: added`;
  });
}

/** Each change with its old and new value, for the audit. It holds no secret. */
export function changesBetween(before: SettingsFile, after: SettingsFile): string[] {
  const rest = (settings: SettingsFile): Section => ({ ...settings, alerts: { ...settings.alerts, channels: null } });
  return [...differences('', rest(before), rest(after)), ...channelChanges(channelsById(before), channelsById(after))];
}
