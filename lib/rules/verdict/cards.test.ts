import { ending } from '@/lib/demo/sim-endings';
import { ownPidSpace, startTicksOf } from '@/lib/hermes/host/processes';
import { attempt, ended, running } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';

/** No process can have it. */
const DEAD_PID = 2 ** 22 + 1;

describe('cards that will never move', () => {
  it.each([
    [2, 'ok'],
    [3, 'act'],
  ])('%i refused launches are %s', (count, verdict) => {
    const w = world();
    const id = w.board.card('Refused', NOW - HOUR);
    const refused = {
      ...ending.spawnFailed('cannot create a scope'),
      isFailure: false,
      payload: { infrastructure: true },
    };
    for (let left = count; left > 0; left -= 1) attempt(w.board, id, NOW - left * 100, refused, 0);
    expect(w.look()).toMatchObject({ verdict, waiting: [{ reason: 'infrastructure_cooldown' }] });
  });

  it.each([
    ['0.20', [{ cause: 'guard', canUnblock: false }]],
    ['0.18', []],
  ])('old quota text on a review card of %s stops %j', (release, blocked) => {
    const w = world({ release });
    attempt(w.board, ended(w.board, NOW - 500, ending.exit(75)), NOW - 50, ending.review);
    expect(w.look().blocked).toMatchObject(blocked);
  });

  it('a running card with no claim needs a person, unless Hermes frees orphans', () => {
    const w = world({ release: '0.18' });
    for (const board of [w.board, w.home.board('later')]) board.card('Ghost', NOW - DAY, { status: 'running' });
    expect(w.look()).toMatchObject({
      verdict: 'act',
      conditions: [{ kind: 'stuck' }],
      running: [{ risk: { earliestAt: null } }],
    });
    expect(w.look('later').running[0].risk.cause).toBe('orphaned');
  });

  it.each([
    [0, 'ok'],
    [HOUR, 'watch'],
    [HOUR + 1, 'act'],
  ])('a worker that Hermes could not identify, silent for %i s, is %s with no countdown', (silent, verdict) => {
    const w = world();
    running(w.board, NOW, { age: 2 * HOUR, silent, worker_started_at: 'unverified' });
    expect(w.look()).toMatchObject({ verdict, running: [{ risk: { cause: null, earliestAt: null } }] });
  });

  it.each([
    ['triage', {}, HOUR - 1, 'ok'],
    ['triage', {}, HOUR, 'watch'],
    ['triage', { auto_decompose: false }, DAY - 1, 'ok'],
    ['triage', { auto_decompose: false }, DAY, 'watch'],
    ['scheduled', {}, 9 * DAY, 'ok'],
  ])('a card in %s, with %j, for %i s is listed and %s', (status, kanban, age, verdict) => {
    const w = world({ kanban });
    w.board.card('Parked', NOW - age, { status });
    expect(w.look()).toMatchObject({
      verdict,
      waiting: [{ reason: status, sentence: expect.stringMatching(/only an unblock|triage/) }],
    });
  });
});

describe('the gateway', () => {
  it.each([
    ['alive and beating', 150, {}, 'up', 'ok'],
    ['alive and silent', 151, {}, 'hung', 'watch'],
    ['beating with a pid that we cannot see', 150, { pid: DEAD_PID }, 'up', 'ok'],
    ['gone', 151, { pid: DEAD_PID }, 'dead', 'watch'],
    ['gone, with its pid reused', 151, { start_time: 1 }, 'dead', 'watch'],
    ['stopped', 5, { pid: DEAD_PID, state: 'stopped' }, 'stopped', 'watch'],
  ])('%s on an idle board', (_, age, record, state, verdict) => {
    const w = world();
    w.home.gateway(NOW - age, record);
    expect(w.look()).toMatchObject({ verdict, dispatcher: { gateway: { state, lastBeatAt: NOW - age } } });
  });

  it('is dead as soon as a pid that we have seen goes, and that is act once work waits', async () => {
    const w = world();
    const child = spawn(process.execPath, ['-e', 'setInterval(() => 0, 1000)']);
    w.home.gateway(NOW, { pid: child.pid });
    expect(w.look().verdict).toBe('ok');
    child.kill();
    await once(child, 'exit');
    expect(w.look().verdict).toBe('watch');
    w.board.card('New', NOW);
    expect(w.pass(61).look()).toMatchObject({ verdict: 'act', waiting: [{ reason: 'no_dispatcher' }] });
  });

  it('is not missed when something else has ticked since', () => {
    const w = world();
    w.home.gateway(NOW - DAY, { pid: DEAD_PID });
    running(w.board, NOW);
    expect(w.look()).toMatchObject({ verdict: 'ok', dispatcher: { gateway: null } });
  });
});

describe('a card that has waited for an hour', () => {
  const memory = (gibibytes, freeShare) => (w) =>
    w.home.gateway(NOW, {
      mem: { mem_total_kib: gibibytes * 2 ** 20, mem_available_kib: Math.ceil(gibibytes * 2 ** 20 * freeShare) },
    });
  const beside = (w, path) => join(w.home.root, path);
  const withTwoRunning = (gibibytes) => (w) => {
    w.home.configure({});
    memory(gibibytes, 0.5)(w);
    [1, 2].forEach(() => running(w.board, NOW, { age: 850 }));
  };

  it.each([
    ['the default cap', '0.21', withTwoRunning(1), 'capacity', 'ok'],
    ['room under the default cap', '0.21', withTwoRunning(1.5), 'no_dispatcher', 'act'],
    ['too little memory', '0.23', memory(8, 0.049), 'memory_pressure', 'watch'],
    ['just enough memory', '0.23', memory(8, 0.05), 'no_dispatcher', 'act'],
    [
      'a deleted profile',
      '0.23',
      (w) => cpSync(beside(w, 'config.yaml'), beside(w, 'profiles/.deleted/coder')),
      'unknown_profile',
      'watch',
    ],
    ['an empty profile', '0.23', (w) => rmSync(beside(w, 'profiles/coder/config.yaml')), 'unknown_profile', 'watch'],
    [
      'an empty profile, which this release runs',
      '0.21',
      (w) => rmSync(beside(w, 'profiles/coder/config.yaml')),
      'no_dispatcher',
      'act',
    ],
    ['dispatch switched off', '0.23', (w) => w.home.configure({ dispatch_in_gateway: false }), 'dispatch_off', 'watch'],
  ])('with %s, on %s', (_, release, arrange, reason, verdict) => {
    const w = world({ release });
    w.board.card('Waits', NOW - HOUR);
    arrange(w);
    expect(w.look()).toMatchObject({ verdict, waiting: [{ reason }] });
  });
});

it.each([
  ['0.23', 'act'],
  ['0.21', 'ok'],
])('names the line of a config.yaml that does not parse, which on %s is %s', (release, verdict) => {
  const w = world({ release });
  writeFileSync(join(w.home.root, 'config.yaml'), 'model: large\nkanban: [oops\n');
  expect(w.look()).toMatchObject({
    verdict,
    problems: [{ code: 'hermes_config', message: expect.stringContaining('line 2') }],
  });
});

describe.runIf(process.platform === 'linux')('pids', () => {
  it.each([
    ['its own fingerprint', process.pid, () => `${ownPidSpace()}|${startTicksOf(process.pid)}`, []],
    ['a reused pid', process.pid, () => `${ownPidSpace()}|1`, ['dead_pid']],
    ['another container’s fingerprint', DEAD_PID, () => `${ownPidSpace()}0|1`, ['pid_unchecked']],
  ])('a worker with %s', (_, pid, fingerprint, notes) => {
    const w = world();
    running(w.board, NOW, { claimer: { pid }, worker_started_at: fingerprint() });
    expect(w.look().running[0].notes).toEqual(notes);
  });

  it('a worker that beats after its pid was gone is alive, and no pid is trusted from then on', () => {
    const w = world({ release: '0.20' });
    const id = running(w.board, NOW, { claimer: { pid: DEAD_PID } });
    expect(w.look().running[0].risk.cause).toBe('dead_worker');
    w.board.beat(id, (w.now += 20));
    w.look();
    running(w.board, w.now, { claimer: { pid: DEAD_PID + 1 } });
    expect(w.look().running).toMatchObject(Array(2).fill({ risk: { cause: 'wedged' }, notes: ['pid_unchecked'] }));
  });

  it.each([
    [75, false],
    [1, true],
  ])('a dead worker whose log ends with exit %i counts as a failure: %s', (code, countsAsFailure) => {
    const w = world();
    w.board.log(running(w.board, NOW, { claimer: { pid: DEAD_PID } }), `[kanban-worker-exit] rc=${code}`);
    expect(w.look().running[0].risk).toMatchObject({ cause: 'dead_worker', countsAsFailure });
  });
});
