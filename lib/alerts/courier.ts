import type { Sender } from '@/lib/alerts/channels/send';
import type { AlertHost } from '@/lib/monitor/handle';
import type { Courier } from '@/lib/settings/view';
import { AlertState } from '@/lib/store/alert-state';
import { randomUUID } from 'node:crypto';
import type { Alert } from './alert';
import { failedMark, noteSend, sentMark } from './outbox';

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

/** `send` is null for the demo and a frozen clock. */
export function courierFor(monitor: AlertHost, baseUrl: string, send: Sender | null): Courier {
  const state = new AlertState(monitor.store, monitor.home.pinnedFile ?? monitor.home.kanbanRoot);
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
