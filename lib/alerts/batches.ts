// Which of a channel's waiting alerts go next, and together.
import { groupBy } from '@/lib/util/collections';
import type { Alert, RaisedAlert } from './alert';

/** Runs that one sweep takes reach the ledger over a moment. */
const LOSS_WAIT_SECONDS = 5;
/** One cause gets this many messages in this long. What comes later waits, and goes as one. */
const BURST = { messages: 2, seconds: 300 };
/** Each of these alerts is a cause of its own. */
const UNGROUPED: Alert['kind'][] = ['credentials', 'budget', 'digest', 'rate_limit'];

export interface Waiting {
  id: number;
  attempts: number;
  alert: RaisedAlert;
}

export type Batch = [Waiting, ...Waiting[]];

const causeOf = ({ alert }: Waiting): string =>
  UNGROUPED.includes(alert.kind) ? alert.id : `${alert.kind} ${alert.state} ${alert.facts?.topic}`;

/** What is still being lost goes first, then what has stopped, and last what only informs. */
const urgency = ([{ alert }]: Batch): number =>
  alert.isLosing ? 0 : alert.state !== 'firing' ? 3 : alert.kind === 'credentials' ? 1 : 2;

export class Batcher {
  private sent: { cause: string; at: number }[] = [];

  next(waiting: Waiting[], now: number): Batch | undefined {
    this.sent = this.sent.filter(({ at }) => at <= now && now - at < BURST.seconds);
    // An incident's messages keep their order, so that it never seems over while it lasts.
    const heads = [...groupBy(waiting, ({ alert }) => alert.incident).values()].map(([oldest]) => oldest);
    const isReady = ([oldest]: Batch): boolean =>
      this.sent.filter(({ cause }) => cause === causeOf(oldest)).length < BURST.messages &&
      (oldest.alert.kind !== 'lost' || Math.abs(now - oldest.alert.at) >= LOSS_WAIT_SECONDS);
    return [...groupBy(heads, causeOf).values()].filter(isReady).sort((a, b) => urgency(a) - urgency(b))[0];
  }

  noteSent([oldest]: Batch, now: number): void {
    this.sent.push({ cause: causeOf(oldest), at: now });
  }
}
