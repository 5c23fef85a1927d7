import { groupBy, unique } from '@/lib/util/collections';

export const ALERT_KINDS = [
  'at_risk',
  'lost',
  'credentials',
  'stopped',
  'rate_limit',
  'stalled',
  'unreadable',
  'budget',
  'runaway',
  'stuck',
  'guardrail',
  'pause',
  'problem',
  'digest',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

/** How many cards a message names before it counts the rest. */
export const NAMED_CARDS = 3;

/** What to send after `/lapsewatch` in a chat. */
export interface ChatReply {
  verb: 'pause' | 'resume' | 'keep' | 'hold' | 'unblock';
  code: string;
  /** Where it is about one card. */
  cardId: string | null;
}

/** As a webhook gets it. */
export interface Alert {
  /** The same on every retry, so that a receiver can drop a repeat. */
  id: string;
  /** Shared by an incident's opening and closing messages. */
  incident: string;
  /** Like `incident`, but never used again once that incident is over. */
  incidentId?: string;
  kind: AlertKind | 'test';
  state: 'firing' | 'resolved' | 'event';
  title: string;
  text: string;
  url: string;
  board: string | null;
  cardId: string | null;
  at: number;
  /** Money or work is still being lost. */
  isLosing?: boolean;
  /** How many alerts it stands for, if more than one. */
  count?: number;
  replies?: ChatReply[];
}

export type Outcome = 'lost' | 'stopped' | 'finished' | 'ended' | 'recovered';

/** What a message is worded from when it is sent, which may be long after it was raised. */
export interface Facts {
  /** Where its kind has alerts about more than one thing. Each topic has its own words and groups. */
  topic?: 'paused' | 'resumed' | 'kept';
  /** Names it in a list of its group. */
  line?: string;
  cardIds?: string[];
  /** Where `cardIds` may be only the first of them. */
  cardsTotal?: number;
  profile?: string | null;
  /** Why its cards stopped, in our own words and numbers. */
  cause?: string;
  usd?: number | null;
  /** When its run can be taken. */
  deadline?: number;
  /** What became of the run that a closed alert was about. */
  outcome?: Outcome;
  /** Its title and text hold only our own words and numbers. */
  isOurOwn?: boolean;
}

export type RaisedAlert = Alert & { facts?: Facts };

export const WEB_CHANNELS = ['webhook', 'slack', 'discord', 'ntfy'] as const;

export interface WebChannel {
  type: (typeof WEB_CHANNELS)[number];
  url: string;
  /** Sent as a bearer token. */
  token?: string;
}

export interface HermesChannel {
  type: 'hermes';
  /** A target of `hermes send`, such as `telegram`. */
  to: string;
  profile?: string;
  /** Sends cards' own text too, which then reaches the chat's model. */
  titles?: boolean;
}

export type Channel = (WebChannel | HermesChannel) & { kinds?: AlertKind[]; group?: boolean };

/** What makes two channels the same one. */
export const addressOfChannel = (channel: Channel): string =>
  channel.type === 'hermes' ? `hermes ${channel.profile ?? ''} ${channel.to}` : `${channel.type} ${channel.url}`;

/** A channel that is listed twice gets each message once. */
export function distinctChannels(channels: Channel[]): Channel[] {
  const same = groupBy(channels, (channel) =>
    channel.type === 'hermes' ? addressOfChannel(channel) : new URL(channel.url).href,
  );
  return [...same.values()].map((own) => ({
    ...own[0],
    kinds: own.every(({ kinds }) => kinds) ? unique(own.flatMap(({ kinds }) => kinds ?? [])) : undefined,
  }));
}

export const takes = ({ kinds }: Channel, kind: Alert['kind']): boolean =>
  !kinds || kinds.some((wanted) => wanted === kind);

/** `waitSeconds` is how long the service wants to be left alone. A channel that is `gone` must not be tried again. */
export type SendResult =
  | { ok: true; waitSeconds: number }
  | { ok: false; error: string; fate: 'retry' | 'drop' | 'gone'; waitSeconds: number };
