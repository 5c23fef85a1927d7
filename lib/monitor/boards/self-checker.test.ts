import { forecastCheck } from '@/lib/cli/forecast-check';
import { ending } from '@/lib/demo/sim-endings';
import { ended, running } from '@/test/support/stories';
import { codesOf, DAY, HOUR, NOW, world } from '@/test/support/world';
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';

const UNJUDGED = { watched: 0, inside: 0, contradictions: 0 };
const INSIDE = { watched: 1, inside: 1, contradictions: 0 };
const OUTSIDE = { watched: 1, inside: 0, contradictions: 1 };
const TITLE = 'Secret merger plan';

const messageOf = (w) => w.glance().problems.find(({ code }) => code === 'self_check')?.message;

/** A beating run whose window is from `capIn` seconds from now to 60 s after that. */
function capped(w, capIn) {
  const id = running(w.board, NOW, { title: TITLE, max_runtime_seconds: 600 + capIn });
  w.look();
  return id;
}

function watchFor(w, seconds, eachLook = () => undefined) {
  for (const end = w.now + seconds; w.now < end;) {
    w.now = Math.min(end, w.now + 15);
    eachLook();
    w.look();
  }
}

function lose(w, id, how = ending.timedOut) {
  w.board.end(id, w.now, how);
  return w.look().selfCheck;
}

const tick = (w) => w.board.event('t_other', 'respawn_guarded', w.now);

describe('a loss', () => {
  it.each([
    [5, INSIDE],
    [6, OUTSIDE],
  ])('%i s before its window', (early, record) => {
    const w = world();
    expect(lose(w, capped(w, early))).toEqual(record);
    expect(codesOf(w.glance())).toEqual(record.contradictions ? ['self_check'] : []);
  });

  it.each([
    [120, INSIDE],
    [150, OUTSIDE],
  ])('%i s after its window, under a ticking dispatcher', (late, record) => {
    const w = world();
    const id = capped(w, 0);
    watchFor(w, 60 + late, () => tick(w));
    expect(lose(w, id)).toEqual(record);
  });

  it('is late by the first forecast, though each renewed lease moved the window on', () => {
    const w = world();
    const id = running(w.board, NOW, { age: 3600, silent: 3500 });
    w.look();
    watchFor(w, 2000, () => w.board.renewLease(id, w.now));
    expect(lose(w, id, ending.wedged)).toEqual(OUTSIDE);
    expect(messageOf(w)).toMatch(/Run 1 was lost to an hour of silence, \d+m later than forecast/);
  });

  it.each([
    ['nothing ticked', () => undefined],
    ['Hermes was paused', (w) => writeFileSync(join(w.home.root, 'ESTOP'), '')],
    ['the gateway was down', (w) => (w.home.gateway(w.now, { pid: 2 ** 22 + 1, state: 'stopped' }), tick(w))],
    ['its worker outlived the kill', (w, id) => w.board.event(id, 'reclaim_deferred', w.now, {}, 1)],
  ])('is not judged late when %s', (_, eachLook) => {
    const w = world();
    const id = capped(w, 0);
    watchFor(w, 400, () => eachLook(w, id));
    rmSync(join(w.home.root, 'ESTOP'), { force: true });
    watchFor(w, 5, () => tick(w));
    expect(lose(w, id)).toEqual(UNJUDGED);
  });

  it('is not early for a heartbeat that crossed with the reclaim', () => {
    const w = world();
    const id = running(w.board, NOW - 3601, { age: 0 });
    w.look();
    w.board.beat(id, NOW);
    watchFor(w, 5);
    expect(lose(w, id, ending.wedged)).toEqual(INSIDE);
  });

  it('that was never forecast is a contradiction', () => {
    const w = world({ kanban: { dispatch_stale_timeout_seconds: 0 } });
    const id = running(w.board, NOW, { silent: null });
    w.look();
    expect(lose(w, id, ending.stale)).toEqual(OUTSIDE);
    expect(messageOf(w)).toContain('no loss was forecast');
  });

  it.each([
    ['a finish', ending.completed(), {}],
    ['a crash', ending.exit(1), {}],
    ['the expiry of a worker whose death could not be seen', ending.claimExpired, { claimer: { host: 'elsewhere' } }],
  ])('is not %s', (_, how, options) => {
    const w = world();
    const id = running(w.board, NOW, options);
    w.look();
    expect(lose(w, id, how)).toEqual(UNJUDGED);
  });

  it.each([
    ['15 s after the last look', (w) => (w.now += 15), OUTSIDE],
    ['16 s after it', (w) => (w.now += 16), UNJUDGED],
    ['while Lapsewatch was down', (w) => w.shutDown(), UNJUDGED],
    [
      'while the board was unreadable',
      (w) => {
        renameSync(w.board.file, `${w.board.file}.away`);
        writeFileSync(w.board.file, 'not a database, though long enough to have the header of one'.repeat(9));
        watchFor(w, 60);
        renameSync(`${w.board.file}.away`, w.board.file);
      },
      UNJUDGED,
    ],
  ])('%s', (_, meanwhile, record) => {
    const w = world({ journal: 'delete' });
    const id = capped(w, HOUR);
    meanwhile(w);
    expect(lose(w, id)).toEqual(record);
  });
});

it.each([
  ['its own heartbeat', (w, id) => w.board.beat(id, w.now), 0],
  ['the dispatcher', (w, id) => w.board.renewLease(id, w.now), 1],
])('a held run whose lease is renewed by %s', (_, renew, contradictions) => {
  const w = world();
  const id = running(w.board, NOW, { age: 2000, silent: 1790 });
  const state = w.home.state('coder');
  state.insert('session_admissions', { target_session_id: 's', request_id: 'r', status: 'queued' });
  w.board.event(id, 'owner_admitted', NOW, { db: state.file, session_id: 's', request_id: 'r', pid: process.pid }, 1);
  expect(w.look()).toMatchObject({ running: [{ risk: { level: 'held' } }], selfCheck: UNJUDGED });
  watchFor(w, 45, () => renew(w, id));
  expect(w.glance().selfCheck).toEqual({ ...UNJUDGED, contradictions });
  const expected = contradictions
    ? { risk: { cause: 'wedged', earliestAt: NOW + 1811 }, notes: ['hold_unverified'] }
    : { risk: { level: 'held', earliestAt: null }, notes: [] };
  expect(w.glance().running).toMatchObject([expected]);
  w.shutDown();
  expect(w.look().running).toMatchObject([expected]);
});

it('a hold that begins after a renewal is not disproved by it', () => {
  const w = world();
  const id = running(w.board, NOW, { age: 2000, silent: 1790 });
  const state = w.home.state('coder');
  state.insert('session_admissions', { target_session_id: 's', request_id: 'r', status: 'started' });
  w.board.event(id, 'owner_admitted', NOW, { db: state.file, session_id: 's', request_id: 'r', pid: process.pid }, 1);
  watchFor(w, 30, () => w.board.renewLease(id, w.now));
  state.run(`UPDATE session_admissions SET status = 'unknown'`);
  watchFor(w, 30);
  expect(w.glance()).toMatchObject({ running: [{ risk: { level: 'held' } }], selfCheck: UNJUDGED });
});

it.each([
  ['evicted', /unknown outcome, “evicted”/],
  [TITLE, /unknown outcome\. /],
])('an ending called %j is a problem for a day', (outcome, text) => {
  const w = world();
  ended(w.board, NOW - DAY + 1, { outcome, event: 'status', status: 'done' });
  expect(w.look().verdict).toBe('watch');
  expect(messageOf(w)).toMatch(text);
  expect(w.pass(1).look()).toMatchObject({ verdict: 'ok', selfCheck: UNJUDGED });
});

it('keeps its record across a restart and a move, for the metrics and doctor, after the problem has aged out', async () => {
  const w = world();
  const doctor = (dataDir = w.dataDir) => forecastCheck(w.monitor.board('default'), w.monitor.store, dataDir)[0];
  lose(w, capped(w, 0));
  lose(w, capped(w, HOUR));
  expect(messageOf(w)).toContain('Run 2 was lost to its runtime cap, 1h sooner than forecast');
  expect(messageOf(w)).not.toMatch(new RegExp(`${TITLE}|t_[0-9a-f]{8}|${w.folder}`));
  expect(doctor()).toMatchObject({ found: expect.stringContaining('1 of 2 losses'), fix: messageOf(w) });
  expect(doctor(join(w.folder, 'none')).fix).toBe(messageOf(w));
  expect(existsSync(join(w.folder, 'none'))).toBe(false);

  w.shutDown();
  w.home.close();
  renameSync(w.home.root, (w.home.root += '-moved'));
  w.now += DAY;
  expect(w.look()).toMatchObject({ problems: [], selfCheck: { watched: 2, inside: 1, contradictions: 0 } });
  expect((await w.service.metrics()).text.split('\n')).toEqual(
    expect.arrayContaining([
      'lapsewatch_watched_losses_total{board="default",forecast="inside"} 1',
      'lapsewatch_watched_losses_total{board="default",forecast="outside"} 1',
      'lapsewatch_contradictions{board="default"} 0',
    ]),
  );
});
