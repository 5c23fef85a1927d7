import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { BIN, envIn } from '@/test/support/launch';
import { managedInstall } from '@/test/support/managed-install';
import { freePort } from '@/test/support/network';
import { ended, paidRun, running } from '@/test/support/stories';
import { dump, site } from '@/test/support/world';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

it('doctor passes a healthy home, names what to fix in another, and changes nothing', () => {
  const s = site();
  s.settings({ hermes_command: 'true', alerts: { channels: [{ type: 'hermes', to: 'telegram:42' }] } });
  s.home.gateway(unixNow());
  paidRun(s, unixNow() - 600, ending.completed(), 1000);
  s.board.claim(s.board.card('Has no session yet', unixNow()), unixNow());
  expect(s.run('doctor')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Gateway: up[^]*100% of 1 run measured[^]*hermes to telegram\./),
  });

  s.home.gateway(unixNow() - 3600, { pid: 2 ** 22 + 1 });
  ended(s.board, unixNow() - 600, ending.completed(), { assignee: 'writer' });
  const before = dump(s.board);
  expect(s.run('doctor')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/FIX +Gateway: dead.*\n.*hermes gateway restart\nFIX +Spend: 50%.*\n.*“writer”/),
  });
  expect([dump(s.board), existsSync(s.dataDir)]).toEqual([before, false]);
});

it('doctor names a price whose model no run used, and not one that is in use', () => {
  const s = site();
  paidRun(s, unixNow() - 600, ending.completed(), 1000, { model: { name: 'local-7b', price: null } });
  const price = { input: 1, output: 2 };
  s.settings({ prices: { 'local-7b': price } });
  expect(s.run('doctor').stdout).not.toContain('Prices');
  s.settings({ prices: { 'local-7b': price, 'local-7B': price } });
  expect(s.run('doctor').stdout).toContain('Prices: no run of the last 30 days used local-7B. They used local-7b\n');
});

it('doctor takes a price as in use when only a run that is still going has its model', () => {
  const s = site();
  const { state } = paidRun(s, unixNow() - 900, ending.completed(), 1000);
  const session = state.worker(running(s.board, unixNow(), { age: 600 }), unixNow() - 595);
  state.spend(session, 1000, { name: 'local-7b', price: null });
  s.settings({ prices: { 'local-7b': { input: 1, output: 2 } } });
  const { stdout } = s.run('doctor');
  expect(stdout).toContain('Spend');
  expect(stdout).not.toContain('Prices');
});

it('on a managed install, doctor names the command that works, and alerts test sends through it', async () => {
  const s = site();
  const { script, calls } = await managedInstall(s);
  s.settings({ alerts: { channels: [{ type: 'hermes', to: 'telegram' }] } });
  const env = { ...envIn(s.folder), PATH: dirname(script) };
  const run = (...args) => spawnSync(process.execPath, [BIN, ...args, ...s.flags], { env, encoding: 'utf8' }).stdout;
  expect(run('doctor')).toContain(`ok    hermes command: ${script}\n`);
  expect(run('alerts', 'test')).toBe('hermes to telegram: delivered\n');
  expect(calls().at(-1)).toMatch(/^send --to telegram/);

  s.settings({ hermes_command: './mistyped' });
  expect(run('doctor')).toMatch(/FIX +hermes command: .*hermes, since .*mistyped/);
  rmSync(script);
  expect(run('doctor')).toMatch(/FIX +hermes command: .*ModuleNotFoundError/);
});

it('warns of a second --home, and not of one', () => {
  const s = site();
  expect(s.run('check', '--home', s.folder).stderr).toContain('"Fleets" in docs/metrics.md');
  expect(s.run('check').stderr).toBe('');
});

it('sends through HTTPS_PROXY', async () => {
  const asked = [];
  const proxy = createServer().on(
    'connect',
    ({ url }, socket) => (asked.push(url), socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close());
  const s = site();
  const target = `127.0.0.1:${await freePort()}`;
  s.settings({ alerts: { channels: [{ type: 'slack', url: `https://${target}/hook` }] } });
  const env = { ...envIn(s.folder), HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` };
  await once(spawn(process.execPath, [BIN, 'alerts', 'test', ...s.flags], { env, stdio: 'ignore' }), 'exit');
  expect(asked).toEqual([target]);
});
