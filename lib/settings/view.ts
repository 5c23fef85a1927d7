import type { Channel } from '@/lib/alerts/alert';
import { channelName } from '@/lib/alerts/channels/send';
import { FIXED_KEYS, type SettingsView, type TestAnswer } from '@/lib/contract/settings';
import { KEYS } from './keys';
import type { LiveSettings } from './live';
import { channelsById, withoutSecrets } from './secrets';

/** What the settings need of the alerts. */
export interface Courier {
  test: (channel: Channel) => Promise<TestAnswer>;
  lastSentAt: (channel: Channel) => number | null;
  failedAt: (channel: Channel) => number | null;
  canSend: boolean;
}

const KEY_INFOS = Object.fromEntries(
  [...KEYS].map(([key, { description, default: usual = null, unit = null }]) => [
    key,
    { description, default: usual, unit },
  ]),
);

export function viewOf(live: LiveSettings, courier: Courier): SettingsView {
  const { settings, version, file, exists, overridden, awaitingRestart, error, alerts } = live;
  return {
    settings: withoutSecrets(settings),
    version,
    file,
    exists,
    keys: KEY_INFOS,
    overridden,
    fixed: [...FIXED_KEYS],
    awaitingRestart,
    error,
    channels: [...channelsById(settings)].map(([id, channel]) => ({
      id,
      name: channelName(channel),
      hasToken: 'token' in channel,
      lastSentAt: courier.lastSentAt(channel),
      failedAt: courier.failedAt(channel),
    })),
    canSend: courier.canSend,
    deadManHost: alerts.deadManUrl && new URL(alerts.deadManUrl).host,
  };
}
