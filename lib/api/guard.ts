import { ApiError, invalid, isApiError } from '@/lib/contract/errors';
import { SIGN_IN_REASONS, type Viewer } from '@/lib/contract/session';
import { withQuery } from '@/lib/util/paths';
import { parse as parseCookies, serialize as serializeCookie } from 'cookie';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Keyring } from './keyring';
import { checkHost, checkWrite, securityHeaders, type AccessOptions } from './request-checks';
import { isLoopback } from '@/lib/util/loopback';
import { encodeViewer, localViewer, VIEWER_HEADER } from './viewer';

const FAILURES_A_MINUTE = 10;
/** The longest that browsers allow. Each visit renews it. */
const COOKIE_SECONDS = 400 * 86400;
const RECHECK_STREAMS_MS = 250;
/** Nothing here says anything about a board. Escapes are left out, so that no path can climb out of the folder. */
const PUBLIC_PATH = /^\/(?:api\/health|icons\/\w+\.svg|_next\/static\/[\w./~-]+)$/;
const isPage = (path: string): boolean => !/^\/(?:api(?:\/|$)|metrics)/.test(path);

function isDecodable(path: string): boolean {
  try {
    return !decodeURIComponent(path).includes('\0');
  } catch {
    return false;
  }
}

/** The one check that every page, route and stream passes before Next sees it. */
export class AccessGuard {
  private readonly failures = new RateLimiterMemory({ points: FAILURES_A_MINUTE, duration: 60 });
  private readonly streams = new Map<ServerResponse, string | undefined>();
  private readonly localViewer = localViewer();
  private readonly headers: Map<string, string>;

  constructor(
    private readonly keyring: Keyring,
    private readonly options: AccessOptions,
  ) {
    this.headers = securityHeaders(options);
    setInterval(() => this.closeRevokedStreams(), RECHECK_STREAMS_MS).unref();
  }

  /** Returns whether Next should handle the request. If not, it has been answered. */
  async admit(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    response.setHeaders(this.headers);
    request.headers[VIEWER_HEADER] = '';
    try {
      checkHost(request, this.options);
      if (!request.url?.startsWith('/')) throw invalid('The path must start with a slash.');
      const url = new URL(`http://lapsewatch${request.url}`);
      if (PUBLIC_PATH.test(url.pathname) && url.pathname === request.url.split('?')[0]) return true;
      return await this.authorise(request, response, url);
    } catch (error) {
      if (!isApiError(error)) throw error;
      const { status, code, message } = error;
      response.writeHead(status, {
        'Content-Type': 'application/json',
        'Cache-Control': 'no-store',
        Connection: 'close',
      });
      response.end(JSON.stringify({ error: { code, message } }));
      return false;
    }
  }

  private async authorise(request: IncomingMessage, response: ServerResponse, url: URL): Promise<boolean> {
    const wantsPage = request.method === 'GET' && isPage(url.pathname);
    const cookieName = `lapsewatch_${request.socket.localPort}`;
    const linked = wantsPage ? url.searchParams.get('token')?.trim() : undefined;
    const bearer = /^Bearer\s+(\S+)/i.exec(request.headers.authorization ?? '')?.[1];
    const token = linked || bearer || parseCookies(request.headers.cookie ?? '')[cookieName];

    this.keyring.refresh();
    const viewer = this.viewerFor(token);
    const forgetCookie = (): void =>
      void response.setHeader('Set-Cookie', serializeCookie(cookieName, '', { path: '/', maxAge: 0 }));

    if (url.pathname === '/api/sign-out' && request.method === 'POST') {
      checkWrite(request, this.options);
      forgetCookie();
      response.writeHead(200, { 'Content-Type': 'application/json' }).end('{"ok":true}');
      return false;
    }
    if (!viewer) {
      // A revoked token is no guess, and its tabs all ask again at once.
      const isLimited =
        token !== undefined && !this.keyring.knows(token) && (await this.countFailure(request, response));
      response.setHeader('WWW-Authenticate', 'Bearer realm="Lapsewatch"');
      const why = isLimited ? 'too_many' : this.keyring.areTokensLost ? 'lost' : token ? 'refused' : 'none';
      if (!wantsPage)
        throw new ApiError(
          isLimited ? 429 : 401,
          isLimited ? 'too_many_attempts' : 'unauthorized',
          SIGN_IN_REASONS[why],
        );

      if (token && !linked && !bearer) forgetCookie();
      url.searchParams.delete('token');
      response.statusCode = isLimited ? 429 : 401;
      request.url = withQuery('/sign-in', { why, next: url.pathname === '/sign-in' ? '/' : url.pathname + url.search });
      return true;
    }
    if (!viewer.hasToken && (request.headers['x-forwarded-for'] || request.headers.forwarded)) {
      throw new ApiError(403, 'proxied', 'Behind a proxy, Lapsewatch needs public_url and a token.');
    }
    checkWrite(request, this.options);

    if (wantsPage && viewer.hasToken && token && token !== bearer) {
      const secure = this.options.publicUrl?.startsWith('https:') ?? false;
      // A frame on another site gets only cookies that allow it, and browsers take those only over TLS.
      const sameSite = secure && this.options.frameAncestors.length ? 'none' : 'lax';
      response.setHeader(
        'Set-Cookie',
        serializeCookie(cookieName, token, { httpOnly: true, path: '/', maxAge: COOKIE_SECONDS, sameSite, secure }),
      );
    }
    if (linked || (wantsPage && url.pathname === '/sign-in')) {
      if (url.pathname === '/sign-in') url.pathname = '/';
      url.searchParams.delete('token');
      response
        .writeHead(303, { Location: `${url.pathname.replace(/^\/+/, '/')}${url.search}`, 'Cache-Control': 'no-store' })
        .end();
      return false;
    }
    // Next answers such a path with a bare 500.
    if (!isDecodable(url.pathname)) {
      if (!wantsPage) throw invalid('The path has a malformed escape.');
      request.url = '/not-found';
    }
    if (url.pathname.startsWith('/api/stream')) {
      this.streams.set(response, token);
      response.on('close', () => this.streams.delete(response));
    }
    request.headers[VIEWER_HEADER] = encodeViewer(viewer);
    return true;
  }

  private viewerFor(token: string | undefined): Viewer | null {
    if (isLoopback(this.options.host) && !this.options.publicUrl && this.keyring.isEmpty) return this.localViewer;
    const found = token ? this.keyring.find(token) : undefined;
    return found ? { role: found.role, actor: found.name, hasToken: true } : null;
  }

  /** Returns whether there have been too many. Good tokens are never slowed: behind a proxy everyone shares one address, and one stale kiosk would lock all out. */
  private async countFailure(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    return this.failures.consume(request.socket.remoteAddress ?? '').then(
      () => false,
      ({ msBeforeNext }: { msBeforeNext: number }) => {
        response.setHeader('Retry-After', Math.ceil(msBeforeNext / 1000));
        return true;
      },
    );
  }

  private closeRevokedStreams(): void {
    this.keyring.refresh();
    const refused = new Set([...new Set(this.streams.values())].filter((token) => !this.viewerFor(token)));
    for (const [response, token] of this.streams) if (refused.has(token)) response.destroy();
  }
}
