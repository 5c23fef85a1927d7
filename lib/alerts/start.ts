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
  holder: { readonly alerts: AlertOptions },
  baseUrl: string,
  send: Sender,
): RunningAlerts {
  let inForce: AlertOptions = { channels: [], deadManUrl: null, digestAt: null };
  let deadMan: DeadMan | null = null;
  const alerter = new Alerter(monitor, {
    channels: [],
    get digestAt() {
      return inForce.digestAt;
    },
    baseUrl,
    send,
  });
  const follow = (next: AlertOptions): void => {
    if (next === inForce) return;
    if (next.deadManUrl !== inForce.deadManUrl)
      deadMan = next.deadManUrl ? new DeadMan(monitor, next.deadManUrl) : null;
    alerter.outbox.setChannels(next.channels);
    inForce = next;
  };

  const inFlight = new Set<Promise<unknown>>();
  const noteFailure = (error: unknown): void =>
    void (error instanceof StoreError || logFailure(error, { part: 'alerts' }));
  const track = (task: Promise<unknown> | undefined): void => {
    const tracked = task?.catch(noteFailure).finally(() => tracked && inFlight.delete(tracked));
    if (tracked) inFlight.add(tracked);
  };
  const turn = (): void => {
    follow(holder.alerts);
    if (monitor.store.failure) return;
    let isWhole = false;
    try {
      // With nobody to tell, an incident must not be noted as announced.
      isWhole = inForce.channels.length === 0 || alerter.evaluate();
    } catch (error) {
      noteFailure(error);
    }
    track(alerter.outbox.flush());
    track(deadMan?.pingIfWell(isWhole && !alerter.outbox.isCutOff));
  };
  setInterval(turn, EVALUATE_MS).unref();
  return {
    problems: () => [...alerter.outbox.problems(), ...(deadMan?.problems() ?? [])],
    sent: () => Promise.all(inFlight),
  };
}
