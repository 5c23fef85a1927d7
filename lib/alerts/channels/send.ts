import type { Alert, Channel, WebChannel, SendResult } from '@/lib/alerts/alert';
import { json, real } from '@/lib/hermes/cells';
import { formatAlert } from './formats';
import { sendThroughHermes, type HermesHost } from './hermes';
import { isSuccess, refusalIn, request, type Reply } from './http';

const NTFY = { quotaCode: 42908, quotaWaitSeconds: 3600, refillSeconds: 5 };
const SLACK_GAP_SECONDS = 1;

export type Sender = (channel: Channel, alert: Alert) => Promise<SendResult>;

export const GONE: SendResult = {
  ok: false,
  error: 'HTTP 404: this webhook was deleted, so give another',
  fate: 'gone',
  waitSeconds: 0,
};

/** A webhook's path is its password, so only the host is ever shown. */
export const channelName = (channel: Channel): string =>
  channel.type === 'hermes'
    ? `hermes to ${channel.to.split(':')[0]}`
    : `${channel.type} at ${new URL(channel.url).host}`;

function secondsIn(header: string | null): number {
  const seconds = Number(header ?? 0);
  return (Number.isNaN(seconds) ? (Date.parse(header ?? '') - Date.now()) / 1000 : seconds) || 0;
}

function waitAfter(type: WebChannel['type'], { status, header, body }: Reply): number {
  const asked = secondsIn(header('Retry-After'));
  if (type === 'slack') return Math.max(asked, SLACK_GAP_SECONDS);
  if (type === 'ntfy' && status === 429)
    return asked || (json(body).code === NTFY.quotaCode ? NTFY.quotaWaitSeconds : NTFY.refillSeconds);
  if (type !== 'discord') return asked;
  // The body's figure is in milliseconds in old versions of the API, so the header comes first.
  return (
    asked ||
    (real(json(body).retry_after) ??
      (header('X-RateLimit-Remaining') === '0' ? secondsIn(header('X-RateLimit-Reset-After')) : 0))
  );
}

async function post(channel: WebChannel, alert: Alert): Promise<SendResult> {
  const { url, contentType, body } = formatAlert(channel, alert);
  const headers = { 'Content-Type': contentType, ...(channel.token && { Authorization: `Bearer ${channel.token}` }) };
  const reply = await request(url, { method: 'POST', headers, body });
  if (typeof reply === 'string') return { ok: false, error: reply, fate: 'retry', waitSeconds: 0 };
  const { status } = reply;
  const waitSeconds = waitAfter(channel.type, reply);
  if (isSuccess(reply)) return { ok: true, waitSeconds };
  if (channel.type === 'discord' && status === 404) return GONE;
  const isFinal = status < 500 && status !== 408 && status !== 429;
  return { ok: false, error: refusalIn(reply), fate: isFinal ? 'drop' : 'retry', waitSeconds };
}

export function senderWith(hermes: HermesHost): Sender {
  return (channel, alert) =>
    channel.type === 'hermes' ? sendThroughHermes(hermes, channel, alert) : post(channel, alert);
}
