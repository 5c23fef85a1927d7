import { isGateShut } from '@/lib/hermes/host/gate';
import { resolveHome } from '@/lib/hermes/host/home';
import { comeToGate } from '@/lib/demo/sim-gate';
import { unixNow } from '@/lib/monitor/clock';
import { running } from '@/test/support/stories';
import { site } from '@/test/support/world';
import { expect, it } from 'vitest';

it('pauses and resumes from the command line, with a server and with none', async () => {
  const s = site();
  const [coder, writer] = ['coder', 'writer'].map((assignee) => s.board.card('Ready', unixNow(), { assignee }));
  const statuses = () => [coder, writer].map((id) => s.board.row(id).status);
  expect(s.run('pause', '--profile', 'writer', '--for', '2h')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching('1 card is parked'),
  });
  expect(statuses()).toEqual(['ready', 'scheduled']);

  const server = await s.serve();
  await s.runAsync('pause');
  await expect.poll(statuses).toEqual(['scheduled', 'scheduled']);
  const { pauses } = await server.get('/api/pauses');
  expect(pauses).toMatchObject([
    { scope: 'profile', until: expect.any(Number) },
    { scope: 'home', until: null },
  ]);
  expect((await server.post(`/api/pauses/${pauses[0].id}/resume`, {})).status).toBe(200);
  expect([s.run('pause', '--board', 'default').status, s.run('resume', '--board', 'default').status]).toEqual([0, 0]);
  await server.stop('SIGKILL');

  expect(s.run('resume', '--read-only').status).toBe(1);
  expect([s.run('resume').status, statuses()]).toEqual([0, ['ready', 'ready']]);
});

it('lifts a limit’s pause only when it is named, and says the new limit', async () => {
  const s = site();
  s.settings({ budget: { usd: 5 }, guardrails: { run_usd: 5, pause: ['budget', 'run_usd'] } });
  const id = running(s.board, unixNow());
  const state = s.home.state('coder');
  state.spend(state.worker(id, unixNow() - 500), 1_200_000, { name: 'model-large', price: 5 });
  comeToGate(s.home.root, 'default', s.board, id, unixNow());
  const server = await s.serve();
  const inForce = async () => (await server.get('/api/pauses')).pauses.map(({ guardrail }) => guardrail).sort();
  await expect.poll(inForce).toEqual(['budget', 'run_usd']);
  await server.stop('SIGKILL');

  s.run('pause');
  const own = s.run('resume');
  expect(own).toMatchObject({ status: 0, stdout: expect.not.stringMatching('new limit') });
  expect(own.stdout).toMatch(/All work is paused by the budget, and goes on by itself in .*its limit is \$5\.00/);
  const [, number] = /The card “.+” \(t_\w+\) is paused by the limit per run.*resume --id (\d+)/.exec(own.stdout);
  expect([s.run('resume', '--all').status, s.run('resume', '--all', '--more', '1').status]).not.toContain(0);
  expect(s.run('resume', '--more', '4').stdout).toMatch(/no longer paused by the budget.*new limit is \$10\.00/);
  expect(s.run('resume', '--id', number).stdout).toMatch(
    /no longer paused by the limit per run.*new limit is \$11\.00/,
  );
  expect(s.run('resume')).toMatchObject({ status: 1, stdout: 'Nothing is paused.\n' });
});

it('does not call a pause done until the server has shut the gate', async () => {
  const s = site();
  const { child } = await s.serve();
  child.kill('SIGSTOP');
  const stalled = s.run('pause');
  child.kill('SIGCONT');
  expect(stalled).toMatchObject({ status: 1, stdout: expect.stringContaining('has not told running workers yet') });
  expect(s.run('pause').status).toBe(0);
  expect(isGateShut(resolveHome({ home: s.home.root }, {}), unixNow())).toBe(true);
});
