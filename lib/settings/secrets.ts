// Tokens and addresses go into the file and never come out.
import { addressOfChannel, type Channel, type WebChannel } from '@/lib/alerts/alert';
import type { ShownSettings } from '@/lib/contract/settings';
import { omit } from '@/lib/util/collections';
import { createHash } from 'node:crypto';
import type { SettingsFile } from './schema';
import { isSection, type Section } from './section';
import { faultAt, type Fault } from './validate';

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** An id follows its channel through edits of the others. */
export function channelsById({ alerts }: SettingsFile): Map<string, Channel> {
  const found = new Map<string, Channel>();
  // The schema has checked that each has the keys of its type.
  for (const channel of (alerts?.channels ?? []) as Channel[]) {
    let id = digestOf(addressOfChannel(channel));
    while (found.has(id)) id = digestOf(id);
    found.set(id, channel);
  }
  return found;
}

export function withoutSecrets(settings: SettingsFile): ShownSettings {
  const { alerts, ...rest } = settings;
  if (!alerts) return rest;
  const channels = [...channelsById(settings)].map(([id, channel]) => ({
    id,
    ...omit(channel as WebChannel, 'url', 'token'),
  }));
  return {
    ...rest,
    alerts: { ...omit(alerts, 'dead_man_url'), ...(alerts.channels && { channels }) },
  } as ShownSettings;
}

/** Gives each of a patch's channels the saved secrets that it leaves out. */
export function withSecrets(patch: Section, settings: SettingsFile): { patch: Section; faults: Fault[] } {
  const { alerts } = patch;
  if (!isSection(alerts) || !Array.isArray(alerts.channels)) return { patch, faults: [] };
  const known = channelsById(settings);
  const faults: Fault[] = [];
  const channels = alerts.channels.map((entry: unknown, index) => {
    if (!isSection(entry)) return entry;
    const refuse = (key: string, message: string): number =>
      faults.push(faultAt(['alerts', 'channels', index, key], message));
    const { id, ...given } = entry;
    const saved = id ? known.get(String(id)) : [...known.values()].find((own) => 'url' in own && own.url === given.url);
    if (id && !saved) refuse('id', 'is not that of a saved channel');
    if (!saved || saved.type === 'hermes' || given.type === 'hermes') return { type: saved?.type, ...given };
    const isMoved = given.url !== undefined && given.url !== saved.url;
    if (isMoved && saved.token && given.token === undefined)
      refuse('token', 'must be given again, or removed, when the address changes');
    return { type: saved.type, url: saved.url, token: isMoved ? null : saved.token, ...given };
  });
  return { patch: { ...patch, alerts: { ...alerts, channels } }, faults };
}
