import type { Sender } from '@/lib/alerts/channels/send';
import { logFailure } from '@/lib/log/log';
import type { AlertHost } from '@/lib/monitor/handle';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { StoreError } from '@/lib/store/faults';
import type { Channel } from './alert';
import { Alerter } from './alerter';
import { DeadMan } from './dead-man';

const EVALUATE_MS = 1000;

export interface AlertOptions {
  channels: Channel[];
  deadManUrl: string | null;
  /** Minutes after local midnight. */
  digestAt: number | null;
}

export interface RunningAlerts {
  problems: () => RatedProblem[];
  /** Resolves once no message is in flight. */
  sent: () => Promise<unknown>;
}

export function startAlerts(
  monitor: AlertHost,
  { channels, deadManUrl, digestAt }: AlertOptions,
  baseUrl: string,
  send: Sender,
): RunningAlerts {
  const alerter = channels.length > 0 ? new Alerter(monitor, { channels, digestAt, baseUrl, send }) : null;
  const deadMan = deadManUrl ? new DeadMan(monitor, deadManUrl) : null;

  const inFlight = new Set<Promise<unknown>>();
  const noteFailure = (error: unknown): void =>
    void (error instanceof StoreError || logFailure(error, { part: 'alerts' }));
  const track = (task: Promise<unknown> | undefined): void => {
    const tracked = task?.catch(noteFailure).finally(() => tracked && inFlight.delete(tracked));
    if (tracked) inFlight.add(tracked);
  };
  const turn = (): void => {
    if (monitor.store.failure) return;
    let isWhole = false;
    try {
      isWhole = alerter?.evaluate() ?? true;
    } catch (error) {
      noteFailure(error);
    }
    track(alerter?.outbox.flush());
    track(deadMan?.pingIfWell(isWhole && !alerter?.outbox.isCutOff));
  };
  if (alerter || deadMan) setInterval(turn, EVALUATE_MS).unref();
  return {
    problems: () => [...(alerter?.outbox.problems() ?? []), ...(deadMan?.problems() ?? [])],
    sent: () => Promise.all(inFlight),
  };
}
