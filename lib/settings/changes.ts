import { channelName } from '@/lib/alerts/channels/send';
import { unique } from '@/lib/util/collections';
import { isDeepStrictEqual } from 'node:util';
import type { SettingsFile } from './schema';
import { channelsById } from './secrets';
import { byKey, isSection, type Section } from './section';

const SECRET = /^alerts\..*(?:url|token)$/;

function shown(key: string, value: unknown): string {
  if (value === undefined) return 'not set';
  if (SECRET.test(key)) return 'a secret';
  return Array.isArray(value) ? value.join(', ') || 'none' : String(value);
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

function entryChanges<Entry>(
  before: Map<string, Entry>,
  after: Map<string, Entry>,
  keyOf: (entry: Entry) => string,
): string[] {
  return [...new Map([...before, ...after])].flatMap(([id, entry]) => {
    if (!after.has(id)) return `${keyOf(entry)}: removed`;
    return before.has(id) ? differences(keyOf(entry), before.get(id), entry) : `${keyOf(entry)}: added`;
  });
}

/** Each change with its old and new value, for the audit. It holds no secret. */
export function changesBetween(before: SettingsFile, after: SettingsFile): string[] {
  const rest = (settings: SettingsFile): Section => ({
    ...settings,
    alerts: { ...settings.alerts, channels: null },
    chat: { ...settings.chat, senders: null },
  });
  const senders = ({ chat }: SettingsFile): Map<string, Section> => byKey(chat?.senders ?? []);
  return [
    ...differences('', rest(before), rest(after)),
    ...entryChanges(channelsById(before), channelsById(after), (own) => `alerts.channels[${channelName(own)}]`),
    ...entryChanges(
      senders(before),
      senders(after),
      ({ name, role, platform, id }) => `chat.senders[${name}, ${role}, ${platform} ${id}]`,
    ),
  ];
}
