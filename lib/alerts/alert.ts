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
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export interface Alert {
  /** The same on every retry, so that a receiver can drop a repeat. */
  id: string;
  /** Shared by an incident's opening and closing messages. */
  incident: string;
  kind: AlertKind | 'test';
  state: 'firing' | 'resolved' | 'event';
  title: string;
  text: string;
  url: string;
  board: string | null;
  cardId: string | null;
  at: number;
}

export const CHANNEL_TYPES = ['webhook', 'slack', 'discord', 'ntfy'] as const;

export interface Channel {
  type: (typeof CHANNEL_TYPES)[number];
  url: string;
  /** Sent as a bearer token. */
  token?: string;
  kinds?: AlertKind[];
}
