import { Alerter } from '@/lib/alerts/alerter';
import { DeadMan } from '@/lib/alerts/dead-man';
import { ending } from '@/lib/demo/sim-endings';
import { captureLog } from '@/test/support/log';
import { settingsFor } from '@/test/support/alerting';
import { receiver } from '@/test/support/network';
import { ended, running } from '@/test/support/stories';
import { NOW, world } from '@/test/support/world';
import { rmSync } from 'node:fs';
import { afterEach, expect, it, vi } from 'vitest';

afterEach(() => vi.restoreAllMocks());

/** The same message is logged only once a minute, so each case has its own. */
const bugIn = (where) => () => {
  throw new TypeError(`${where} cannot read x of sk-live-1234567890abcdef`);
};
const bug = bugIn('the monitor');

it.each([
  ['reading', (watcher) => [watcher.source.reader, 'read']],
  ['copying', (watcher) => [watcher.copier, 'step']],
  ['judging', (watcher) => [watcher.figures, 'forSnapshot']],
])('a bug of ours in %s a board is called ours, logged once, and spares the neighbour', (stage, target) => {
  const lines = captureLog('error');
  const w = world();
  const neighbour = w.home.board('neighbour');
  w.look();
  const broken = vi.spyOn(...target(w.monitor.watchers[0])).mockImplementation(bugIn(stage));
  [w.board, neighbour].forEach((board) => running(board, NOW));

  expect(w.look()).toMatchObject({
    verdict: 'unknown',
    headline: 'Lapsewatch failed.',
    problems: [{ code: 'internal' }],
  });
  expect(w.look('neighbour')).toMatchObject({ verdict: 'ok', counts: { running: 1 } });
  expect(lines).toMatchObject([
    { err: { stack: expect.stringMatching(`${stage} cannot read x of \\[redacted]\n +at `) } },
  ]);

  broken.mockRestore();
  expect(w.look()).toMatchObject({ verdict: 'ok', counts: { running: 1 } });
});

it('takes the next turn after an exception, and is unhealthy only while every turn fails', async () => {
  const lines = captureLog('error');
  const w = world();
  const check = vi.spyOn(w.monitor.health, 'check').mockImplementationOnce(bug);
  w.monitor.start();
  await expect.poll(() => check.mock.calls.length).toBeGreaterThan(1);
  expect(lines).toMatchObject([
    { msg: 'Lapsewatch failed', part: 'monitor', err: { stack: expect.stringContaining('TypeError') } },
  ]);
  expect(w.service.isHealthy()).toBe(true);

  check.mockClear().mockImplementation(bug);
  await expect.poll(() => check.mock.calls.length).toBeGreaterThan(0);
  w.elapsedMs += 9999;
  expect(w.service.isHealthy()).toBe(true);
  w.elapsedMs += 1;
  expect([w.service.isHealthy(), w.glance().verdict]).toEqual([false, 'unknown']);

  check.mockRestore();
  await expect.poll(() => w.service.isHealthy()).toBe(true);
});

it('pings the dead-man address only while every board is read and an alert could be sent', async () => {
  const w = world();
  const { url, requests } = await receiver();
  const deadMan = new DeadMan(w.monitor, url);
  const pingsAfter = async (seconds, canAlert = true) => {
    w.pass(seconds);
    await deadMan.pingIfWell(canAlert);
    return requests.length;
  };
  expect([await pingsAfter(1), await pingsAfter(59), await pingsAfter(1)]).toEqual([1, 1, 2]);
  expect(await pingsAfter(60, false)).toBe(2);
  rmSync(w.board.file);
  expect(await pingsAfter(60)).toBe(2);
});

it('alerts on one board while another cannot be judged', async () => {
  const w = world();
  const neighbour = w.home.board('neighbour');
  const hook = await receiver();
  const alerter = new Alerter(w.monitor, settingsFor(hook));
  expect(alerter.evaluate()).toBe(true);
  vi.spyOn(w.monitor.boards[0], 'ledger', 'get').mockImplementation(bug);
  ended(neighbour, NOW, ending.wedged);
  w.look();
  expect(alerter.evaluate()).toBe(false);
  await alerter.outbox.flush();
  expect(hook.alerts()).toMatchObject([{ kind: 'lost', board: 'neighbour' }]);
});
