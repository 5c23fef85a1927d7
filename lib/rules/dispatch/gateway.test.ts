import { HOUR, NOW, world } from '@/test/support/world';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const UNSEEN_PID = 2 ** 22 + 1;

function withWork(waited = 0) {
  const w = world();
  w.board.card('Waits', NOW - waited);
  return w;
}

it.each([
  ['here', process.pid, 150, 'starting', 'ok'],
  ['here', process.pid, 151, 'hung', 'act'],
  ['in another container', UNSEEN_PID, 150, 'starting', 'ok'],
  ['in another container', UNSEEN_PID, 151, 'dead', 'act'],
])('a gateway that began to start %s (pid %i) %i s ago is %s', (_, pid, ago, state, verdict) => {
  const w = withWork();
  w.home.gateway(NOW - HOUR, { pid });
  w.home.gateway(NOW - ago, { pid, state: 'starting' });
  expect(w.look()).toMatchObject({ verdict, dispatcher: { gateway: { state } } });
});

it('does not take an earlier gateway’s cron file for a new one’s beat', () => {
  const w = withWork();
  mkdirSync(join(w.home.root, 'cron'));
  writeFileSync(join(w.home.root, 'cron/ticker_heartbeat'), '');
  utimesSync(join(w.home.root, 'cron/ticker_heartbeat'), NOW - HOUR, NOW - HOUR);
  writeFileSync(join(w.home.root, 'gateway.pid'), JSON.stringify({ pid: process.pid }));
  expect(w.look().verdict).toBe('ok');
  writeFileSync(
    join(w.home.root, 'gateway_state.json'),
    JSON.stringify({ pid: process.pid, gateway_state: 'running' }),
  );
  expect(w.look().dispatcher.gateway.state).toBe('hung');
});

it.each([
  [60, 'watch'],
  [61, 'act'],
])('%i s after a gateway stopped, with no sign of a new one, is %s', (ago, verdict) => {
  const w = withWork();
  w.home.gateway(NOW - ago, { pid: UNSEEN_PID, state: 'stopped' });
  expect(w.look()).toMatchObject({ verdict, dispatcher: { state: 'down' } });
});

it.each([
  [300, 'idle'],
  [301, 'stalled'],
])('%i s after it started, a gateway that has left an old card waiting is %s', (ago, state) => {
  const w = withWork(HOUR);
  w.home.gateway(NOW, { startedAt: NOW - ago });
  expect(w.look().dispatcher.state).toBe(state);
});

it('does not excuse a gateway that keeps starting again', () => {
  const w = withWork(HOUR);
  w.home.gateway(NOW, { pid: UNSEEN_PID, state: 'starting' });
  expect(w.look().verdict).toBe('ok');
  w.home.gateway(w.pass(10).now, { pid: UNSEEN_PID + 1, state: 'starting' });
  expect(w.look()).toMatchObject({ verdict: 'act', dispatcher: { state: 'stalled' } });
});
