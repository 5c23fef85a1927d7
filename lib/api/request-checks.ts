import { ApiError, tooLarge } from '@/lib/contract/errors';
import { LIMITS } from '@/lib/contract/limits';
import { isLoopback } from '@/lib/util/loopback';
import type { IncomingMessage } from 'node:http';

export interface AccessOptions {
  host: string;
  publicUrl: string | null;
  frameAncestors: string[];
}

/** Only under `npm run dev`. */
export const IS_DEVELOPMENT = process.env.NODE_ENV === 'development';

const urlOf = (text: string): URL | null => (URL.canParse(text) ? new URL(text) : null);

/** A page on another site can reach a loopback server by pointing its own name at 127.0.0.1. */
export function checkHost(request: IncomingMessage, { host, publicUrl }: AccessOptions): void {
  if (!isLoopback(host)) return;
  const asked = /^(\[[^\]]*\]|[^:]*)(?::\d+)?$/.exec(request.headers.host ?? '')?.[1]?.toLowerCase() ?? '';
  if (isLoopback(asked) || asked === urlOf(publicUrl ?? '')?.hostname) return;
  throw new ApiError(403, 'foreign_host', 'This host name is not Lapsewatch’s. Behind a proxy, set public_url.');
}

export function checkWrite(request: IncomingMessage, { publicUrl }: AccessOptions): void {
  if (request.method === 'GET' || request.method === 'HEAD') return;
  const { origin, host, 'content-type': type = '', 'content-length': length } = request.headers;
  const from = urlOf(origin ?? '');
  const isOwn = from !== null && (from.host === host?.toLowerCase() || from.origin === urlOf(publicUrl ?? '')?.origin);
  if (origin !== undefined && !isOwn) throw new ApiError(403, 'foreign_origin', 'Writes from other sites are refused.');
  if (Number(length) > LIMITS.requestBytes) throw tooLarge();
  if (!/^application\/json\s*(?:;|$)/i.test(type))
    throw new ApiError(415, 'not_json', 'Send the body as application/json.');
}

export function securityHeaders({ frameAncestors }: AccessOptions): Map<string, string> {
  const directives = [
    `default-src 'self'`,
    // Next starts its pages with inline scripts.
    `script-src 'self' 'unsafe-inline'${IS_DEVELOPMENT ? ` 'unsafe-eval'` : ''}`,
    `style-src 'self' 'unsafe-inline'`,
    `img-src 'self' data:`,
    `base-uri 'none'`,
    `form-action 'self'`,
    `frame-ancestors ${frameAncestors.join(' ') || `'none'`}`,
  ];
  const headers = new Map([
    ['Content-Security-Policy', directives.join('; ')],
    ['Referrer-Policy', 'same-origin'],
    ['X-Content-Type-Options', 'nosniff'],
  ]);
  return frameAncestors.length ? headers : headers.set('X-Frame-Options', 'DENY');
}
