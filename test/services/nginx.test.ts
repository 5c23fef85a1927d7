import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { freePort, lastSnapshot, openStream, send } from '@/test/support/network';
import { unixNow } from '@/test/support/site';
import { rejectedKey } from '@/test/support/stories';
import { site } from '@/test/support/world';
import { runUntilTestEnds, shipped } from './programs';

async function startNginx(folder, port, upstreamPort) {
  const certificate = '-x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `req ${certificate} -keyout key.pem -out certificate.pem`.split(' '), {
    cwd: folder,
    stdio: 'ignore',
  });
  const server = shipped('nginx.conf', {
    'listen 443': `listen 127.0.0.1:${port}`,
    '127.0.0.1:9120': `127.0.0.1:${upstreamPort}`,
    '/etc/ssl/lapsewatch': folder,
    '/var/log/nginx': folder,
  });
  const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`);
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { ${tempPaths.join(' ')}\n${server}}`;
  writeFileSync(join(folder, 'nginx.conf'), config);
  await runUntilTestEnds('nginx', ['-p', folder, '-e', 'stderr', '-c', 'nginx.conf']);
  return { via: request, ca: readFileSync(join(folder, 'certificate.pem')) };
}

it('through the shipped nginx settings, a link signs in, the stream is live, an unblock works and revoking bites', async () => {
  const ours = site();
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  ours.settings({ public_url: url });
  const token = ours.token('lead', 'operator');
  const tls = await startNginx(ours.folder, port, (await ours.serve()).port);
  await expect.poll(async () => (await send(`${url}/api/boards`, tls)).statusCode).toBe(401);

  const [cookie] = (await send(`${url}/?token=${token}`, tls)).headers['set-cookie'];
  expect(cookie).toContain('Secure');
  const headers = { Cookie: cookie.split(';')[0] };
  const stream = await openStream(`${url}/api/stream`, { ...tls, headers });
  await expect.poll(() => lastSnapshot(stream)?.verdict).toBe('ok');

  const id = rejectedKey(ours.board, unixNow());
  await expect.poll(() => lastSnapshot(stream).blocked).toMatchObject([{ id }]);
  await send(`${url}/api/boards/default/unblock`, {
    ...tls,
    method: 'POST',
    headers: { ...headers, Origin: url, 'Content-Type': 'application/json' },
    body: JSON.stringify({ cards: [{ id }] }),
  });
  await expect.poll(() => lastSnapshot(stream).counts).toEqual({ ready: 1 });
  // A buffering proxy would hold back anything as small as a pulse.
  await expect.poll(() => stream.events.at(-1).event).toBe('pulse');

  ours.run('token', 'revoke', 'lead');
  await expect.poll(() => stream.isClosed).toBe(true);
  const log = readFileSync(join(ours.folder, 'lapsewatch.log'), 'utf8');
  expect(log).toContain('GET / 303');
  expect(log).not.toContain(token);
});
