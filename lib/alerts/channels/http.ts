import type { Dispatcher } from 'undici';

const HTTP_SECONDS = 10;
const LONGEST_BODY = 4096;

export interface Reply {
  status: number;
  header: (name: string) => string | null;
  body: string;
}

let dispatcher: Dispatcher | undefined;

/** Honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and follows no redirect. A string says why there was no reply. */
export async function request(
  url: string,
  init: { method: 'GET' | 'POST'; headers?: Record<string, string>; body?: string },
): Promise<Reply | string> {
  const undici = await import('./http-client');
  dispatcher ??= new undici.EnvHttpProxyAgent({ maxResponseSize: 1_000_000 });
  try {
    const response = await undici.fetch(url, {
      ...init,
      dispatcher,
      redirect: 'manual',
      signal: AbortSignal.timeout(HTTP_SECONDS * 1000),
    });
    const body = await response.text().catch(() => '');
    return { status: response.status, header: (name) => response.headers.get(name), body: body.slice(0, LONGEST_BODY) };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return name === 'TimeoutError' ? `no answer in ${HTTP_SECONDS} s` : (cause?.code ?? 'no connection');
  }
}

export const isSuccess = ({ status }: Reply): boolean => status >= 200 && status < 300;

/** Where a redirect points is not shown, since it may repeat the secret part of the address. */
export const refusalIn = ({ status }: Reply): string =>
  status < 400 ? `HTTP ${status}: this address redirects, so give the one that it leads to` : `HTTP ${status}`;
