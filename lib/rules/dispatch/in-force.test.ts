import { ending } from '@/lib/demo/sim-endings';
import { ended, running } from '@/test/support/stories';
import { codesOf, HOUR, NOW, world } from '@/test/support/world';
import { utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';

const UNSEEN_PID = 2 ** 22 + 1;
const date = (w, file, at) => utimesSync(join(w.home.root, file), at, at);

function writeConfig(w, text, at = NOW) {
  writeFileSync(join(w.home.root, 'config.yaml'), text);
  date(w, 'config.yaml', at);
}

/** A gateway that started at `startedAt`, after its config.yaml was written. */
function startGateway(w, startedAt = NOW - HOUR, more = {}) {
  const folder = more.profile ? `profiles/${more.profile}` : '';
  w.home.gateway(NOW, { startedAt, ...more });
  date(w, join(folder, 'config.yaml'), startedAt - 1);
  date(w, join(folder, 'gateway.pid'), startedAt);
}

function workers(w, count, { pid = process.pid, ...cells } = {}) {
  return Array.from({ length: count }, () => {
    const id = running(w.board, NOW, cells);
    w.board.set(id, { claim_lock: `${hostname()}:${pid}` });
    return id;
  });
}

describe('a key given twice in config.yaml', () => {
  const TWICE = 'kanban:\n  failure_limit: 5\nmodel: large\nkanban:\n  failure_limit: 7\n';

  it('stops a release that refuses it, and the line is named', () => {
    const w = world();
    writeConfig(w, TWICE);
    expect(w.look()).toMatchObject({
      verdict: 'act',
      dispatcher: { state: 'bad_config' },
      problems: [{ code: 'hermes_config', message: expect.stringMatching(/twice, at line 4.*config\.yaml/) }],
    });
  });

  it('is no fault on 0.19, where the last block counts', () => {
    const w = world({ release: '0.18' });
    writeConfig(w, TWICE);
    expect(w.look()).toMatchObject({ verdict: 'ok', problems: [], hermes: { values: { failureLimit: 7 } } });
  });

  it.each([
    [60, 'act'],
    [61, 'ok'],
  ])('with a worker started %i s after the edit is %s', (after, verdict) => {
    const w = world();
    writeConfig(w, TWICE, NOW - 600 - after);
    running(w.board, NOW);
    expect(w.look().verdict).toBe(verdict);
  });

  it('is not the same key in two blocks', () => {
    const w = world();
    writeConfig(w, 'kanban:\n  enabled: true\ncron:\n  enabled: true\n');
    expect(w.look().problems).toEqual([]);
  });
});

it.each([
  ['remote', 60, 'remote'],
  [' File ', 5, null],
])('with HERMES_CONFIG_BACKEND=%j the tick is %i s', (backend, intervalSeconds, configBackend) => {
  const w = world({ kanban: { dispatch_interval_seconds: 5 }, env: { HERMES_CONFIG_BACKEND: backend } });
  expect(w.look().hermes).toMatchObject({ values: { intervalSeconds }, configBackend });
});

describe('a cap in config.yaml', () => {
  it.each(['max_in_progress_per_profile', 'max_in_progress', 'max_spawn'])(
    'is disproved by one worker over %s',
    (key) => {
      const w = world({ kanban: { [key]: 2 } });
      workers(w, 2);
      w.board.card('Queued', NOW - HOUR);
      expect(w.look().verdict).toBe('ok');
      workers(w, 1);
      expect(w.look()).toMatchObject({
        verdict: 'watch',
        problems: [{ code: 'config_not_in_force', message: expect.stringContaining(`${key} is 2, but 3 workers`) }],
        waiting: [{ reason: 'capacity', sentence: expect.stringContaining('3 workers') }],
      });
    },
  );

  it.each([
    ['this gateway’s workers', (w) => workers(w, 1), ['config_not_in_force']],
    ['another process’s', (w) => workers(w, 1, { pid: UNSEEN_PID }), []],
    ['another profile’s', (w) => workers(w, 1, { assignee: 'writer' }), []],
    ['a claim made by hand', (w) => workers(w, 1, { claimer: { pid: null } }), []],
    [
      'a review',
      (w) =>
        w.board.run(
          `UPDATE task_events SET payload = json_set(payload, '$.source_status', 'review') WHERE kind = 'claimed' AND task_id = ?`,
          ...workers(w, 1),
        ),
      [],
    ],
  ])('exceeded by %s', (_, add, codes) => {
    const w = world({ kanban: { max_in_progress_per_profile: 1 } });
    startGateway(w);
    workers(w, 1, { age: 700 });
    add(w);
    expect(codesOf(w.look())).toEqual(codes);
  });

  it('is not disproved by workers that outlived a restart', () => {
    const w = world({ kanban: { max_in_progress: 1 } });
    workers(w, 3);
    startGateway(w, NOW - 60);
    expect(w.look().problems).toEqual([]);
  });
});

describe('an edit to config.yaml', () => {
  it('changes nothing until the gateway restarts, and says so', () => {
    const w = world({ kanban: { dispatch_stale_timeout_seconds: 7200 } });
    startGateway(w);
    expect(w.look().verdict).toBe('ok');
    writeConfig(w, 'kanban: {max_in_progress: 1000, dispatch_stale_timeout_seconds: 0, dispatch_in_gateway: false}');
    expect(w.look()).toMatchObject({
      dispatcher: { state: 'idle', gateway: { state: 'up' } },
      hermes: { values: { staleTimeoutSeconds: 7200 }, sources: { staleTimeoutSeconds: 'gateway' } },
      problems: [{ code: 'config_not_in_force', message: expect.stringContaining('dispatch_in_gateway was changed') }],
    });
    startGateway(w, NOW, { pid: process.ppid });
    expect(w.look()).toMatchObject({ problems: [], dispatcher: { state: 'off' } });
  });

  it.each([
    ['the same gateway', process.pid, 7200, ['config_not_in_force']],
    ['another gateway', process.ppid, 600, []],
  ])('is judged by a restarted Lapsewatch under %s', (_, pid, staleTimeoutSeconds, codes) => {
    const w = world({ kanban: { dispatch_stale_timeout_seconds: 7200 } });
    startGateway(w);
    w.look();
    w.shutDown();
    startGateway(w, NOW - HOUR, { pid });
    writeConfig(w, 'kanban: {max_in_progress: 1000, dispatch_stale_timeout_seconds: 600}');
    expect(w.look().hermes.values.staleTimeoutSeconds).toBe(staleTimeoutSeconds);
    expect(codesOf(w.glance())).toEqual(codes);
  });

  it('is no problem when it writes out a default, or a key that each tick reads', () => {
    const w = world();
    startGateway(w);
    w.look();
    writeConfig(w, 'kanban: {max_in_progress: 1000, dispatch_interval_seconds: 60, dispatch_profiles: [writer]}');
    w.board.card('Barred', NOW);
    expect(w.look()).toMatchObject({ problems: [], waiting: [{ reason: 'unknown_profile' }] });
  });

  it.each([
    [NOW - HOUR + 1, 7200],
    [NOW - HOUR, 14400],
  ])('yields to a sweep at %i only if the running gateway made it', (at, staleTimeoutSeconds) => {
    const w = world({ kanban: { dispatch_stale_timeout_seconds: 14400 } });
    startGateway(w);
    ended(w.board, at, { ...ending.stale, payload: { timeout_seconds: 7200 } });
    expect(w.look().hermes.values.staleTimeoutSeconds).toBe(staleTimeoutSeconds);
  });
});

describe('a gateway started from a profile', () => {
  function twoConfigs() {
    const w = world({ kanban: { failure_limit: 3 } });
    w.home.configure({ failure_limit: 9 }, 'writer');
    return w;
  }

  it.each([
    ['here', process.pid, NOW, 9],
    ['in another container', UNSEEN_PID, NOW, 9],
    ['long ago', UNSEEN_PID, NOW - HOUR, 3],
  ])('%s', (_, pid, beatAt, failureLimit) => {
    const w = twoConfigs();
    w.home.gateway(beatAt, { profile: 'writer', pid });
    expect(w.look().hermes.values.failureLimit).toBe(failureLimit);
  });

  it('dispatches if it started before the other, unless the board’s claims say otherwise', () => {
    const w = twoConfigs();
    startGateway(w, NOW - 2 * HOUR, { profile: 'writer', pid: process.ppid });
    startGateway(w);
    expect(w.look().hermes.values.failureLimit).toBe(9);
    workers(w, 1);
    expect(w.look().hermes.values.failureLimit).toBe(3);
  });
});

describe('a pause file', () => {
  const pause = (w) => writeFileSync(join(w.home.root, 'ESTOP'), '');

  it.each([
    ['0.18', 'stalled'],
    ['0.20', 'paused'],
  ])('on %s leaves a dispatcher that starts nothing %s', (release, state) => {
    const w = world({ release });
    w.board.card('Waits', NOW - HOUR);
    pause(w);
    expect(w.look().dispatcher.state).toBe(state);
  });

  it.each([
    [60, 'paused'],
    [61, 'working'],
  ])('with a card started %i s later is %s', (later, state) => {
    const w = world();
    pause(w);
    w.look();
    running(w.board, w.pass(later).now, { age: 0 });
    expect(w.look().dispatcher.state).toBe(state);
  });
});
