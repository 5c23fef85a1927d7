import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { launch, runCommand } from '@/test/support/launch';
import { openStream, receiver } from '@/test/support/network';
import { unixNow } from '@/test/support/site';
import { rejectedKey, running } from '@/test/support/stories';
import { site } from '@/test/support/world';

it('answers --help and --version', () => {
  expect(site().run('--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('--read-only') });
  expect(site().run('--version')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
});

it.each([
  ['a wrong path', () => ['--home', 'nowhere'], 'There is no Hermes home at'],
  ['a file that is no database', (s) => ['--db', join(s.home.root, 'config.yaml')], 'is not a SQLite database'],
  ['a database that is no board', (s) => ['--db', s.home.state('coder').file], 'is not a Hermes board'],
  ['an open address with no token', (s) => [...s.flags, '--host', '0.0.0.0'], 'needs a token'],
  ['a busy port', async (s) => [...s.flags, '--port', String((await receiver()).port)], 'already in use'],
  [
    'settings with no home',
    (s) => (writeFileSync(join(s.folder, 's.yaml'), 'read_only: true'), ['--config', 's.yaml']),
    'no Hermes home',
  ],
])('gives one line and a failure for %s', async (_, argsFor, words) => {
  const s = site();
  const { status, stdout, stderr } = runCommand(s.folder, ['--port', '0', ...(await argsFor(s))]);
  expect({ status, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    status: 1,
    stdout: '',
    lines: [expect.stringContaining(words)],
  });
});

it('falls back to a labelled demo where there is no Hermes, and stores nothing', async () => {
  const { folder } = site();
  const before = readdirSync(folder);
  const server = await launch(folder, []);
  onTestFinished(() => server.stop('SIGTERM'));
  expect(server.output()).toContain('this is the demo');
  for (const path of ['/', '/spend', '/wall']) expect(await (await fetch(server.url + path)).text()).toContain('Demo');
  expect(readdirSync(folder)).toEqual(before);
});

it('exits cleanly on SIGTERM with streams open', async () => {
  const server = await site().serve();
  const streams = await Promise.all([1, 2, 3].map(() => openStream(`${server.url}/api/stream`)));
  expect(await server.stop('SIGTERM')).toBe(0);
  await expect.poll(() => streams.every(({ isClosed }) => isClosed)).toBe(true);
});

describe('check', () => {
  it('exits 0, 1, 2 or 3 with the verdict', () => {
    const s = site({ journal: 'delete' });
    expect(s.run('check')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^OK +default: All clear/) });
    running(s.board, unixNow(), { age: 900, silent: 700 });
    expect(s.run('check').status).toBe(1);
    rejectedKey(s.board, unixNow());
    const { status, stdout } = s.run('check', '--json');
    expect([status, JSON.parse(stdout).verdict]).toEqual([2, 'act']);
    writeFileSync(s.board.file, 'no longer a database');
    expect(s.run('check').status).toBe(3);
    expect(runCommand(s.folder, ['check']).status, 'a missing home is not the demo').toBe(3);
  });
});

describe('alerts', () => {
  it('sends a test to each kind of channel', async () => {
    const s = site();
    const hook = await receiver();
    s.settings({
      alerts: {
        channels: ['webhook', 'slack', 'discord', 'ntfy'].map((type) => ({
          type,
          url: `${hook.url}/${type}`,
          token: 'secret',
        })),
      },
    });
    const { stdout } = await s.runAsync('alerts', 'test');
    expect(stdout.match(/delivered/g)).toHaveLength(4);
    expect(
      hook.requests.map(({ headers, body }) => [headers.authorization, body.includes('Alerts will arrive here')]),
    ).toEqual(Array(4).fill(['Bearer secret', true]));
  });

  it('link, as a new token does, to the port that the running server took', async () => {
    const s = site();
    const hook = await receiver();
    s.settings({ alerts: { channels: [{ type: 'webhook', url: hook.url }] } });
    const server = await s.serve();
    await s.runAsync('alerts', 'test');
    expect(hook.requests.at(-1).body).toContain(server.url);
    expect(s.run('token', 'add', 'wall').stderr).toContain(`${server.url}/?token=`);
    await server.stop();
    expect(s.run('token', 'add', 'desk').stderr).toContain('http://127.0.0.1:9120/?token=');
  });

  it('are sent by a server with no tab open, which also pings its dead-man address', async () => {
    const s = site();
    const [hook, deadMan] = [await receiver(), await receiver()];
    s.settings({
      budget: { tokens: 1000 },
      alerts: { channels: [{ type: 'webhook', url: hook.url }], dead_man_url: deadMan.url },
    });
    const state = s.home.state('coder');
    state.spend(state.worker(running(s.board, unixNow()), unixNow() - 500), 2000);
    await s.serve();
    await expect.poll(() => hook.alerts(), { timeout: 20_000 }).toMatchObject([{ kind: 'budget' }]);
    expect(deadMan.requests).toHaveLength(1);
  });
});
