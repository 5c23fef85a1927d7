import { channelName, send } from '@/lib/alerts/channels/send';
import { log } from '@/lib/log/log';
import { nowOf, type Clock } from '@/lib/monitor/clock';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import type { AlertState } from '@/lib/store/alert-state';
import { createHash } from 'node:crypto';
import type { Alert, Channel } from './alert';

const FIRST_RETRY_SECONDS = 2;
const LONGEST_RETRY_SECONDS = 600;
const GIVE_UP_SECONDS = 86400;

/** The address is a secret, so the store knows a channel only by a hash of it. */
const keyOf = ({ type, url }: Channel): string =>
  createHash('sha256').update(`${type} ${url}`).digest('hex').slice(0, 16);

/** Delivers saved alerts to each channel in order, and keeps trying. */
export class Outbox {
  private readonly sending = new Set<Channel>();
  private readonly failures = new Map<Channel, string>();

  constructor(
    private readonly state: AlertState,
    private readonly channels: Channel[],
    private readonly clock: Clock,
  ) {}

  /** Only inside the write that notes the alert as sent, so that a crash can neither lose nor double it. */
  add(alert: Alert): void {
    const wanted = this.channels.filter(({ kinds }) => !kinds || kinds.some((kind) => kind === alert.kind));
    for (const channel of wanted) this.state.enqueue(keyOf(channel), alert, alert.at);
  }

  /** The last send failed on every channel. */
  get isCutOff(): boolean {
    return this.channels.every((channel) => this.failures.has(channel));
  }

  problems(): RatedProblem[] {
    const details = [...this.failures].map(([channel, failure]) => `${channelName(channel)}: ${failure}.`);
    return details.length
      ? [problem('alert_delivery', 'watch', 'Alerts are not getting through', details.join(' '))]
      : [];
  }

  async flush(): Promise<void> {
    await Promise.all(
      this.channels.map(async (channel) => {
        if (this.sending.has(channel)) return;
        this.sending.add(channel);
        try {
          while (await this.sendOldest(channel));
        } finally {
          this.sending.delete(channel);
        }
      }),
    );
  }

  /** Returns whether the next message may follow at once. */
  private async sendOldest(channel: Channel): Promise<boolean> {
    const { state } = this;
    const queued = state.oldestQueued(keyOf(channel));
    if (queued?.lastError) this.failures.set(channel, `${queued.lastError}; trying again`);
    // A message that could not be crossed off would be sent for ever.
    if (!queued || (queued.attempts > 0 && queued.dueAt > nowOf(this.clock)) || state.store.failure) return false;

    const alert = JSON.parse(queued.message) as Alert;
    const result = await send(channel, alert);
    const now = this.clock.nowMs() / 1000;
    const about = { channel: channelName(channel), kind: alert.kind, id: alert.id };
    if (result.ok) log.debug(about, 'An alert was sent');
    else log.warn({ ...about, error: result.error }, 'An alert could not be sent');
    if (result.ok || result.isFinal || now - alert.at > GIVE_UP_SECONDS) {
      state.store.write(() => state.dequeue(queued.id));
      if (result.ok) this.failures.delete(channel);
      else this.failures.set(channel, `${result.error}; a message was dropped`);
      return true;
    }
    const backoff = Math.min(LONGEST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** queued.attempts);
    const wait = Math.max(backoff, Math.min(GIVE_UP_SECONDS, result.retryAfterSeconds));
    state.store.write(() => state.postpone(queued.id, Math.ceil(now + wait), result.error));
    this.failures.set(channel, `${result.error}; trying again`);
    return false;
  }
}
