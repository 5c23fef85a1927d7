import { request } from '@/lib/alerts/channels/send';
import type { AlertHost } from '@/lib/monitor/handle';
import { problem } from '@/lib/rules/verdict/conditions';
import { StoreError } from '@/lib/store/store';
import type { Channel } from './alert';
import { Alerter } from './alerter';

const EVALUATE_MS = 1000;
const DEAD_MAN_MS = 60_000;

export interface AlertOptions {
  channels: Channel[];
  deadManUrl: string | null;
}

function startDeadMan(monitor: AlertHost, url: string): void {
  let failure: string | null = null;
  monitor.problemSources.push(() =>
    failure ? [problem('dead_man', 'watch', 'The dead-man ping is failing', `${new URL(url).host}: ${failure}.`)] : [],
  );
  const ping = async (): Promise<void> => {
    // With no store there can be no alerts, which is just what the ping's silence should report.
    if (monitor.store.failure) return;
    const result = await request(url, { method: 'GET' });
    failure = result.ok ? null : result.error;
  };
  void ping();
  setInterval(ping, DEAD_MAN_MS).unref();
}

/** Returns a function that resolves once no message is in flight. */
export function startAlerts(
  monitor: AlertHost,
  { channels, deadManUrl }: AlertOptions,
  baseUrl: string,
): () => Promise<unknown> {
  if (deadManUrl) startDeadMan(monitor, deadManUrl);
  const turns = new Set<Promise<void>>();
  if (channels.length > 0) {
    const alerter = new Alerter(monitor, channels, baseUrl);
    monitor.problemSources.push(() => alerter.outbox.problems());
    const turn = async (): Promise<void> => {
      try {
        alerter.evaluate();
        await alerter.outbox.flush();
      } catch (error) {
        // The store shows its own problem on every page.
        if (!(error instanceof StoreError)) console.error(error);
      }
    };
    setInterval(() => {
      if (monitor.store.failure) return;
      const running = turn().finally(() => turns.delete(running));
      turns.add(running);
    }, EVALUATE_MS).unref();
  }
  return () => Promise.all(turns);
}
