import type { Sender } from '@/lib/alerts/channels/send';
import type { Home } from '@/lib/hermes/host/home';
import type { AlertHost } from '@/lib/monitor/handle';
import type { Courier } from '@/lib/settings/view';
import { unlessStoreFails } from '@/lib/store/faults';
import { Store, storeFile } from '@/lib/store/store';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Alert, Channel } from './alert';
import { alertStateOf, failedMark, noteSend, sentMark } from './outbox';

export const testAlert = (baseUrl: string, at: number): Alert => ({
  id: randomUUID(),
  incident: 'test',
  kind: 'test',
  state: 'event',
  title: 'A test from Lapsewatch',
  text: 'Alerts will arrive here.',
  url: `${baseUrl}/`,
  board: null,
  cardId: null,
  at,
});

/** Tells the server how a test from the command line went. With no store there is no server to tell. */
export function noteTest(dataDir: string, home: Home, channel: Channel, hasArrived: boolean, at: number): void {
  if (!existsSync(storeFile(dataDir))) return;
  unlessStoreFails(() => {
    const store = new Store(dataDir);
    store.write(() => noteSend(alertStateOf({ store, home }), channel, hasArrived, at));
    store.close();
  }, undefined);
}

/** `send` is null for the demo and a frozen clock. */
export function courierFor(monitor: AlertHost, baseUrl: string, send: Sender | null): Courier {
  const state = alertStateOf(monitor);
  return {
    lastSentAt: (channel) => state.markedAt(sentMark(channel)) ?? null,
    failedAt: (channel) => state.markedAt(failedMark(channel)) ?? null,
    canSend: send !== null,
    async test(channel) {
      if (!send) return { ok: false, error: 'nothing is sent from the demo, or while the clock is frozen' };
      const result = await send(channel, testAlert(baseUrl, monitor.now));
      state.store.write(() => noteSend(state, channel, result.ok, monitor.now));
      if (result.ok) return { ok: true, error: null };
      // Hermes's complaint can quote what the chat's server answered.
      const isOurOwn = channel.type !== 'hermes';
      return {
        ok: false,
        error: isOurOwn ? result.error : 'Hermes could not send it; lapsewatch alerts test says why',
      };
    },
  };
}
