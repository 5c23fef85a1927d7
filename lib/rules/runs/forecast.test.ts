import { running } from '@/test/support/stories';
import { HOUR, MINUTE, NOW, world } from '@/test/support/world';
import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';

const exitedPid = () => spawnSync(process.execPath, ['-e', '']).pid;

function only(story, options = {}) {
  const w = world(options);
  running(w.board, NOW, story);
  return w.look().running[0];
}

describe('a live worker that falls silent', () => {
  it('is wedged an hour after its last beat, or up to one lease and one tick later', () => {
    const { risk, lastHeartbeatAt } = only({ age: 600, silent: 100 }, { release: '0.20' });
    expect(lastHeartbeatAt).toBe(NOW - 100);
    expect(risk).toEqual({
      level: 'ok',
      cause: 'wedged',
      earliestAt: NOW + 3501,
      latestAt: NOW + 3501 + 900 + 60,
      countsAsFailure: false,
    });
  });

  it('has an exact forecast once its lease reaches past the hour', () => {
    const { risk } = only({ age: 3000, silent: 2800 });
    expect(risk.earliestAt).toBe(NOW - 2800 + 4 * 901);
    expect(risk.latestAt).toBe(risk.earliestAt + 60);
  });

  it.each([
    [599, 'ok'],
    [600, 'quiet'],
    [1800, 'quiet'],
    [1801, 'at_risk'],
  ])('after %i s is %s', (silent, level) => {
    expect(only({ age: 2000, silent }).risk.level).toBe(level);
  });

  it('goes to the stale sweep, uncounted, late in a long run', () => {
    expect(only({ age: 5 * HOUR, silent: 100 }).risk).toMatchObject({
      cause: 'stale',
      earliestAt: NOW + 3500,
      countsAsFailure: false,
    });
  });

  it('is counted as a failure from 0.21 on, with a warning when that would block the card', () => {
    expect(only({ silent: 100 })).toMatchObject({ risk: { cause: 'wedged', countsAsFailure: true }, notes: [] });
    expect(only({ silent: 100, consecutive_failures: 1 }).notes).toEqual(['blocks_card']);
  });

  it('is overdue exactly two ticks after its latest moment', () => {
    const w = world();
    running(w.board, NOW, { age: 3000, silent: 2800 });
    w.now = w.look().running[0].risk.latestAt + 119;
    expect(w.look().running[0].risk.level).toBe('at_risk');
    w.now += 1;
    expect(w.look().running[0].risk.level).toBe('overdue');
  });

  it.each([
    ['0.13', null],
    ['0.15', 'stale'],
    ['0.16', 'wedged'],
  ])('on %s is lost to %s', (release, cause) => {
    expect(only({ silent: 100 }, { release }).risk.cause).toBe(cause);
  });
});

it('judges a new run by the heartbeat it inherited, as Hermes does', () => {
  const w = world();
  const id = w.board.card('Retried', NOW - 3 * HOUR, { last_heartbeat_at: NOW - 2 * HOUR });
  w.board.claim(id, NOW - 16 * MINUTE);
  w.board.set(id, { claim_expires: NOW - 5 });
  expect(w.look().running[0]).toMatchObject({
    lastHeartbeatAt: null,
    inheritedHeartbeatAt: NOW - 2 * HOUR,
    notes: expect.arrayContaining(['inherited_heartbeat']),
    risk: { level: 'at_risk', cause: 'wedged', earliestAt: NOW - 4 },
  });
});

it('says within minutes that a worker has never beaten, and counts down to four hours', () => {
  expect(only({ age: 179, silent: null }).notes).toEqual([]);
  expect(only({ age: 180, silent: null })).toMatchObject({
    notes: ['never_beat'],
    risk: { cause: 'stale', earliestAt: NOW - 180 + 4 * HOUR },
  });
});

it('names no loss when the stale sweep is off and the worker never beat', () => {
  const { risk } = only({ age: HOUR, silent: null }, { kanban: { dispatch_stale_timeout_seconds: 0 } });
  expect(risk).toMatchObject({ level: 'quiet', cause: null, earliestAt: null, latestAt: null });
});

it.each([
  [450, 'ok'],
  [451, 'at_risk'],
])('gives a claim with no pid one lease: at %i s it is %s', (age, level) => {
  const card = only({ age, silent: null, claimer: { pid: null } });
  expect(card.risk).toMatchObject({ level, cause: 'claim_expired', earliestAt: NOW - age + 901 });
  expect(card.notes).toContain('no_pid');
});

it('takes a pid on another host to be alive, and says so', () => {
  expect(only({ claimer: { host: 'elsewhere', pid: exitedPid() } })).toMatchObject({
    notes: ['pid_unchecked'],
    risk: { cause: 'wedged' },
  });
});

it('treats a dead pid as an ordinary exit for two ticks', () => {
  const w = world();
  running(w.board, NOW, { claimer: { pid: exitedPid() } });
  expect(w.look().running[0]).toMatchObject({
    notes: ['dead_pid'],
    risk: { level: 'ok', cause: 'dead_worker', earliestAt: NOW },
  });
  w.now = NOW + 119;
  expect(w.look().running[0].risk.level).toBe('ok');
  w.now = NOW + 120;
  expect(w.look().running[0].risk.level).toBe('at_risk');
});

it.each([
  [799, 'ok'],
  [800, 'quiet'],
])('warns a beating worker in the last fifth of its cap: at %i s it is %s', (age, level) => {
  const { risk } = only({ age, max_runtime_seconds: 1000 });
  expect(risk).toMatchObject({ level, cause: 'max_runtime', earliestAt: NOW - age + 1000, countsAsFailure: true });
});

it.each([
  ['0.18', 'stale'],
  ['0.20', 'orphaned'],
])('on %s loses a card with no claim to %s', (release, cause) => {
  const w = world({ release });
  w.board.set(running(w.board, NOW), { claim_lock: null, claim_expires: null, worker_pid: null });
  expect(w.look().running[0].risk.cause).toBe(cause);
});

describe('the 0.23 gateway hold', () => {
  function admitted(admission, gatewayPid = process.pid) {
    const w = world();
    const id = running(w.board, NOW - 2 * HOUR, {});
    const state = w.home.state('coder');
    if (admission) state.insert('session_admissions', { target_session_id: 's', request_id: 'r', ...admission });
    const payload = { db: state.file, session_id: 's', request_id: 'r', pid: gatewayPid };
    w.board.event(id, 'owner_admitted', NOW - 2 * HOUR, payload, w.board.row(id).current_run_id);
    return w.look();
  }

  it.each([[{ status: 'queued' }], [{ status: 'unknown' }], [{ status: 'terminal', outcome: 'interrupted' }], [null]])(
    'suspends the countdown for admission %j, and its lapsed lease is no stall',
    (admission) => {
      const {
        running: [card],
        dispatcher,
        verdict,
      } = admitted(admission);
      expect(card.risk).toMatchObject({ level: 'held', cause: null, earliestAt: null, latestAt: null });
      expect([dispatcher.state, verdict]).toEqual(['idle', 'watch']);
    },
  );

  it('applies to a started run only when its gateway is gone', () => {
    expect(admitted({ status: 'started' }).running[0].risk.level).toBe('overdue');
    expect(admitted({ status: 'started' }, exitedPid()).running[0].risk.level).toBe('held');
  });
});

it('takes the lease from the board, the interval from Hermes’s file, and an override over both', () => {
  const w = world({
    kanban: { dispatch_interval_seconds: 20, dispatch_stale_timeout_seconds: 100 },
    policy: { overrides: { staleTimeoutSeconds: 7200 } },
  });
  const id = running(w.board, NOW);
  w.board.event(id, 'claim_extended', NOW, { claim_expires_now: NOW + 300 });
  expect(w.look().hermes).toMatchObject({
    values: { leaseSeconds: 300, intervalSeconds: 20, staleTimeoutSeconds: 7200, cooldownSeconds: 300 },
    sources: {
      leaseSeconds: 'board',
      intervalSeconds: 'config',
      staleTimeoutSeconds: 'override',
      cooldownSeconds: 'default',
    },
  });
});

it('lists the most endangered first, in windows no wider than a lease and a tick', () => {
  const w = world();
  const story = fc.record({
    age: fc.integer({ min: 1, max: 6 * HOUR }),
    share: fc.option(fc.double({ min: 0, max: 1, noNaN: true })),
    cap: fc.option(fc.integer({ min: 60, max: 8 * HOUR })),
  });
  for (const { age, share, cap } of fc.sample(story, { seed: 11, numRuns: 300 })) {
    running(w.board, NOW, { age, silent: share === null ? null : Math.floor(age * share), max_runtime_seconds: cap });
  }
  const risks = w.look().running.map(({ risk }) => risk);
  expect(risks).toHaveLength(300);
  for (const { earliestAt, latestAt } of risks)
    expect(latestAt - earliestAt).toSatisfy((width) => width >= 60 && width <= 960);
  const order = risks.map(({ level }) => ['overdue', 'at_risk', 'quiet', 'ok'].indexOf(level));
  expect(order).toEqual(order.toSorted());
});
