import { launch, runCommand } from '@/test/support/launch';
import { receiver } from '@/test/support/network';
import { site } from '@/test/support/world';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

async function serving(folder, args) {
  const server = await launch(folder, args);
  onTestFinished(() => server.stop());
  const ask = async (path, method = 'GET', body = undefined, headers = {}) => {
    const init = { method, body: JSON.stringify(body), headers: { 'Content-Type': 'application/json', ...headers } };
    const response = await fetch(`${server.url}/api${path}`, init);
    return { status: response.status, ...(await response.json()) };
  };
  const save = async (settings, headers = {}) =>
    ask('/settings', 'PATCH', { settings, version: (await ask('/settings')).version }, headers);
  return { ask, save };
}

it('goes from no file to a tested channel and the gate, follows an editor, and tells doctor', async () => {
  const { folder, home } = site();
  const hook = await receiver();
  const { ask, save } = await serving(folder, ['--home', home.root]);
  expect((await save({ previews: false }, { Origin: 'https://other.example' })).error.code).toBe('foreign_origin');
  expect((await save({ budget: { usd: '1.200' } })).error.fields).toEqual([
    { path: ['budget', 'usd'], message: 'is ambiguous: write 1200 or 1.2' },
  ]);
  const { file, channels } = await save({ alerts: { channels: [{ type: 'webhook', url: hook.url }] } });
  expect(await ask('/settings/test', 'POST', { id: channels[0].id })).toMatchObject({ ok: true });
  expect(hook.alerts()).toMatchObject([{ kind: 'test' }]);
  expect((await ask('/settings/gate', 'POST', {})).profiles).toContainEqual({
    profile: 'default',
    isChanged: true,
    trouble: null,
  });

  appendFileSync(file, 'log_level: debug\n');
  const codes = async () => (await ask('/boards/default')).problems.map(({ code }) => code);
  await expect.poll(codes, { timeout: 20_000 }).toContain('settings_restart');
  const { stdout } = runCommand(folder, ['doctor', '--home', home.root]);
  expect(stdout).toMatch(/Running server: process \d+ follows .*\n.*needs a restart/);
  expect(stdout).toContain(`Channels: webhook at 127.0.0.1:${hook.port}`);
});

it('saves nothing outside the demo, and sends nothing from it', async () => {
  const { folder } = site();
  const hook = await receiver();
  const config = join(folder, 'mine.yaml');
  writeFileSync(config, 'previews: false\n');
  const { ask, save } = await serving(folder, ['--demo', '--config', config]);
  const saved = await save({ budget: { usd: 7 }, alerts: { channels: [{ type: 'webhook', url: hook.url }] } });
  expect(saved.settings).toMatchObject({ previews: false, budget: { usd: 7 } });
  expect((await ask('/settings/test', 'POST', { id: saved.channels[0].id })).ok).toBe(false);
  expect((await ask('/settings/gate', 'POST', {})).status).toBe(200);
  expect([readFileSync(config, 'utf8'), hook.requests]).toEqual(['previews: false\n', []]);
  expect(['.config', '.hermes'].filter((name) => existsSync(join(folder, name)))).toEqual([]);
});
