import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '@/test/support/launch';
import { bearer, openStream, send } from '@/test/support/network';
import { unixNow } from '@/test/support/site';
import { rejectedKey } from '@/test/support/stories';
import { dump, site } from '@/test/support/world';

const UNBLOCK = '/api/boards/default/unblock';

/** Read from the source, so that a route added later is checked too. */
const EVERY_PATH = readdirSync(join(ROOT, 'app'), { recursive: true })
  .filter((file) => /(?:^|\/)(?:page\.tsx|route\.ts)$/.test(file))
  .map((file) => `/${file}`.replace(/\/\(\w+\)|\/\w+\.tsx?$/g, '').replace(/\[[\w.]+\]/g, 'default') || '/');

describe('on loopback with no token', () => {
  it('refuses a foreign host, a foreign origin, a form post and a proxy, and writes nothing', async () => {
    const s = site();
    const body = { cards: [{ id: rejectedKey(s.board, unixNow()) }] };
    const before = dump(s.board);
    const { url, post } = await s.serve();
    const statuses = [
      (await send(`${url}/api/boards`, { headers: { Host: 'evil.example' } })).statusCode,
      (await post(UNBLOCK, body, { Origin: 'https://evil.example' })).status,
      (await post(UNBLOCK, body, { Origin: 'null' })).status,
      (await post(UNBLOCK, body, { 'Content-Type': 'text/plain' })).status,
      (await post(UNBLOCK, body, { 'X-Forwarded-For': '192.0.2.1' })).status,
    ];
    expect(statuses).toEqual([403, 403, 403, 415, 403]);
    expect(dump(s.board)).toEqual(before);
    expect((await fetch(url)).headers.get('Content-Security-Policy')).toContain("frame-ancestors 'none'");
    expect(await (await post(UNBLOCK, body, { Origin: url })).json()).toMatchObject({
      results: [{ ok: true, status: 'ready' }],
    });
  });

  it('refuses to unblock when read-only', async () => {
    const s = site();
    const id = rejectedKey(s.board, unixNow());
    const response = await (await s.serve(['--read-only'])).post(UNBLOCK, { cards: [{ id }] });
    expect([response.status, (await response.json()).error.code, s.board.row(id).status]).toEqual([
      403,
      'read_only',
      'blocked',
    ]);
  });
});

describe('once a token exists', () => {
  it('every page, route and stream needs one, but for the health check', async () => {
    const s = site();
    rejectedKey(s.board, unixNow(), { title: 'A private title' });
    const { url } = await s.serve();
    const open = await openStream(`${url}/api/stream`);
    s.token('wall', 'viewer');
    await expect.poll(() => open.isClosed).toBe(true);

    expect(EVERY_PATH.length).toBeGreaterThan(20);
    const forged = { 'x-lapsewatch-viewer': encodeURIComponent('{"role":"operator"}') };
    for (const path of EVERY_PATH) {
      const response = await fetch(url + path, { headers: forged });
      expect([path, response.status]).toEqual([path, path === '/api/health' ? 200 : 401]);
      expect(await response.text()).not.toContain('A private title');
    }
  });

  it('a viewer reads, only an operator unblocks, and the audit names the token', async () => {
    const s = site();
    const body = { cards: [{ id: rejectedKey(s.board, unixNow()) }] };
    const [viewer, operator] = [s.token('wall', 'viewer'), s.token('lead', 'operator')];
    const { get, post } = await s.serve();
    expect((await post(UNBLOCK, body, bearer(viewer))).status).toBe(403);
    expect((await post(UNBLOCK, body, bearer(operator))).status).toBe(200);
    expect((await get('/api/audit', bearer(viewer))).entries).toMatchObject([
      { actor: 'lead', result: 'unblocked' },
      { actor: 'wall', result: 'refused' },
    ]);
    expect(readFileSync(join(s.dataDir, 'lapsewatch.db'), 'latin1')).not.toContain(operator);
  });

  it('a link becomes a cookie that outlives a restart, until revoking closes even its stream', async () => {
    const s = site();
    const token = s.token('wall', 'viewer');
    const first = await s.serve();
    const signIn = await fetch(`${first.url}/wall?hide=money&token=${token}`, { redirect: 'manual' });
    expect(signIn.headers.get('Location')).toBe('/wall?hide=money');
    expect(signIn.headers.get('Set-Cookie')).toMatch(/Max-Age=\d{8}.*HttpOnly/);
    const headers = { Cookie: signIn.headers.get('Set-Cookie').split(';')[0] };

    await first.stop();
    const { url } = await s.serve(['--port', first.port]);
    const stream = await openStream(`${url}/api/stream`, { headers });
    expect(stream.status).toBe(200);
    s.run('token', 'revoke', 'wall');
    await expect.poll(() => stream.isClosed).toBe(true);
    expect((await fetch(`${url}/api/boards`, { headers })).status).toBe(401);
    expect(s.run('token', 'list').stdout).toMatch(/^wall\tviewer\t.*revoked/);
  });

  it('wrong tokens are rate-limited, and good ones still work', async () => {
    const s = site();
    const token = s.token('wall', 'viewer');
    const { url } = await s.serve();
    const statusFor = async (tried) => (await fetch(`${url}/api/boards`, { headers: bearer(tried) })).status;
    for (let attempt = 0; attempt < 10; attempt += 1) expect(await statusFor('wrong')).toBe(401);
    expect([await statusFor('wrong'), await statusFor(token)]).toEqual([429, 200]);
  });
});
