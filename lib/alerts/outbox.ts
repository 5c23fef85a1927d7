import { channelName, GONE, type Sender } from '@/lib/alerts/channels/send';
import type { Home } from '@/lib/hermes/host/home';
import { log } from '@/lib/log/log';
import { nowOf, type Clock } from '@/lib/monitor/clock';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { digestOf } from '@/lib/settings/secrets';
import { AlertState } from '@/lib/store/alert-state';
import type { Store } from '@/lib/store/store';
import { isDeepStrictEqual } from 'node:util';
import { addressOfChannel, distinctChannels, takes, type AlertKind, type Channel, type RaisedAlert } from './alert';
import { Batcher, type Batch, type Waiting } from './batches';
import { messageFor } from './message';

const FIRST_RETRY_SECONDS = 2;
const LONGEST_RETRY_SECONDS = 600;
const GIVE_UP_SECONDS = 86400;
const LARGEST_GROUP = 5000;

export const alertStateOf = ({ store, home }: { store: Store; home: Home }): AlertState =>
  new AlertState(store, home.pinnedFile ?? home.kanbanRoot);

/** The address is a secret, so the store knows a channel only by a hash of it. */
const keyOf = (channel: Channel): string => digestOf(addressOfChannel(channel));

/** Names the note of when a message last arrived there. */
export const sentMark = (channel: Channel): string => `sent:${keyOf(channel)}`;
/** And of when one last failed, if none has arrived since. */
export const failedMark = (channel: Channel): string => `failed:${keyOf(channel)}`;

export function noteSend(state: AlertState, channel: Channel, hasArrived: boolean, at: number): void {
  state.moveMark((hasArrived ? sentMark : failedMark)(channel), Math.floor(at));
  if (hasArrived) state.unmark(failedMark(channel));
}

/** One channel's queue. */
class Line {
  failure: string | null = null;
  /** A new alert, or a send that went through, is reason not to wait for the next retry. */
  isWorthTrying = false;
  isRemoved = false;
  readonly key: string;
  private readonly batcher = new Batcher();
  private isSending = false;
  private isGone = false;
  private pausedUntil = -Infinity;

  constructor(
    public channel: Channel,
    private readonly state: AlertState,
    private readonly clock: Clock,
    private readonly send: Sender,
  ) {
    this.key = keyOf(channel);
  }

  async flush(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    try {
      for (let batch = this.due(); batch; batch = this.due()) await this.deliver(batch);
    } finally {
      this.isSending = false;
    }
  }

  private noteArrival(): void {
    this.failure = null;
    this.isGone = false;
    this.isWorthTrying = true;
  }

  private due(): Batch | undefined {
    // A message that could not be crossed off would be sent for ever.
    if (this.isRemoved || this.state.store.failure) return undefined;
    // A test that has arrived since shows that it is back.
    if (this.failure && this.state.markedAt(failedMark(this.channel)) === undefined) this.noteArrival();
    if (this.clock.elapsedMs() < this.pausedUntil) return undefined;
    const now = nowOf(this.clock);
    const isGrouped = this.channel.group ?? this.channel.type !== 'webhook';
    const retry = this.state.lastTry(this.key);
    if (retry && !this.isWorthTrying) {
      if (retry.lastError) this.failure = `${retry.lastError}; trying again`;
      if (retry.dueAt > now) return undefined;
    }
    const waiting = this.state
      .queued(this.key, isGrouped ? LARGEST_GROUP : 1)
      .map(({ id, attempts, message }) => ({ id, attempts, alert: JSON.parse(message) as RaisedAlert }));
    return isGrouped ? this.batcher.next(waiting, now) : waiting[0] && [waiting[0]];
  }

  private async deliver(batch: Batch): Promise<void> {
    const { channel, state } = this;
    const [oldest, ...others] = batch;
    const message = messageFor(
      [oldest.alert, ...others.map(({ alert }) => alert)],
      nowOf(this.clock),
      channel.type !== 'hermes' || channel.titles === true,
    );
    this.isWorthTrying = false;
    const result = this.isGone ? GONE : await this.send(channel, message);
    const now = this.clock.nowMs() / 1000;
    const about = { channel: channelName(channel), kind: message.kind, id: message.id };
    const waitSeconds = Math.min(GIVE_UP_SECONDS, result.waitSeconds);
    this.pausedUntil = this.clock.elapsedMs() + waitSeconds * 1000;
    if (result.ok) {
      log.debug(about, 'An alert was sent');
      this.batcher.noteSent(batch, Math.floor(now));
      this.noteArrival();
      return state.store.write(() => {
        batch.forEach(({ id }) => state.dequeue(id));
        noteSend(state, channel, true, now);
      });
    }
    log.warn({ ...about, error: result.error }, 'An alert could not be sent');
    this.isGone ||= result.fate === 'gone';
    const isDropped = ({ alert }: Waiting): boolean => result.fate !== 'retry' || now - alert.at > GIVE_UP_SECONDS;
    const backoff = Math.min(LONGEST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** oldest.attempts);
    const dueAt = Math.ceil(now + Math.max(backoff, waitSeconds));
    state.store.write(() => {
      batch.forEach((own) => (isDropped(own) ? state.dequeue(own.id) : state.postpone(own.id, dueAt, result.error)));
      noteSend(state, channel, false, now);
    });
    this.failure = `${result.error}; ${isDropped(oldest) ? 'a message was dropped' : 'trying again'}`;
  }
}

/** Delivers saved alerts to each channel, and keeps trying. */
export class Outbox {
  private lines: Line[] = [];

  constructor(
    private readonly state: AlertState,
    channels: Channel[],
    private readonly clock: Clock,
    private readonly send: Sender,
  ) {
    this.setChannels(channels);
  }

  /** A channel that stays keeps its line, so that a message on its way is not sent twice. */
  setChannels(channels: Channel[]): void {
    const before = this.lines;
    this.lines = distinctChannels(channels).map((channel) => {
      const line = before.find(({ key }) => key === keyOf(channel));
      if (!line) return new Line(channel, this.state, this.clock, this.send);
      line.isWorthTrying ||= !isDeepStrictEqual(line.channel, channel);
      return Object.assign(line, { channel });
    });
    for (const line of before) line.isRemoved = !this.lines.includes(line);
  }

  /** Only inside the write that notes the alert as sent, so that a crash can neither lose nor double it. */
  add(alert: RaisedAlert, unlessTaking?: AlertKind): void {
    const wanted = this.lines.filter(
      ({ channel }) => takes(channel, alert.kind) && !(unlessTaking && takes(channel, unlessTaking)),
    );
    for (const line of wanted) {
      this.state.enqueue(line.key, alert, alert.at);
      line.isWorthTrying = true;
    }
  }

  /** The last send failed on every channel. */
  get isCutOff(): boolean {
    return this.lines.length > 0 && this.lines.every(({ failure }) => failure !== null);
  }

  problems(): RatedProblem[] {
    const details = this.lines.flatMap(({ channel, failure }) =>
      failure ? `${channelName(channel)}: ${failure}.` : [],
    );
    return details.length
      ? [problem('alert_delivery', 'watch', 'Alerts are not getting through', details.join(' '))]
      : [];
  }

  async flush(): Promise<void> {
    await Promise.all(this.lines.map((line) => line.flush()));
  }
}
