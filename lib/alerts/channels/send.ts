import type { Alert, Channel } from '@/lib/alerts/alert';
import { formatAlert } from './formats';

const TIMEOUT_MS = 10_000;
/** The receiver objects to this message itself, so sending it again cannot help. */
const REJECTED_STATUSES = [400, 413, 422];

export type SendResult = { ok: true } | { ok: false; error: string; isFinal: boolean; retryAfterSeconds: number };

/** A webhook's path is its password, so only the host is ever shown. */
export const channelName = ({ type, url }: Channel): string => `${type} at ${new URL(url).host}`;

function retryAfter(header: string | null): number {
  const seconds = Number(header ?? 0);
  return (Number.isNaN(seconds) ? (Date.parse(header ?? '') - Date.now()) / 1000 : seconds) || 0;
}

export async function request(url: string, init: RequestInit): Promise<SendResult> {
  try {
    const response = await fetch(url, { ...init, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
    await response.body?.cancel();
    if (response.ok) return { ok: true };
    const retryAfterSeconds = retryAfter(response.headers.get('Retry-After'));
    return {
      ok: false,
      error: `HTTP ${response.status}`,
      isFinal: REJECTED_STATUSES.includes(response.status),
      retryAfterSeconds,
    };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return {
      ok: false,
      error: name === 'TimeoutError' ? 'no answer in 10 s' : (cause?.code ?? 'no connection'),
      isFinal: false,
      retryAfterSeconds: 0,
    };
  }
}

export function send(channel: Channel, alert: Alert): Promise<SendResult> {
  const { url, contentType, body } = formatAlert(channel, alert);
  const headers = { 'Content-Type': contentType, ...(channel.token && { Authorization: `Bearer ${channel.token}` }) };
  return request(url, { method: 'POST', headers, body });
}
