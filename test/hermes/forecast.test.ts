import { HOUR, NOW, world } from '@/test/support/world';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { inOrder, realHermes, ticks } from './hermes';

const DISPATCHERS = [
  { name: 'its defaults', cards: 1600, atLeast: 1000, share: 0.95, interval: 60, lease: 900, stale: 4 * HOUR },
  // Here a renewed lease lapses in the very tick that makes a run stale, and Hermes books whichever it checks first.
  { name: 'a short lease and sweep', cards: 400, atLeast: 200, share: 0.8, interval: 30, lease: 300, stale: 2 * HOUR },
  {
    name: 'a long lease and slow ticks',
    cards: 400,
    atLeast: 200,
    share: 0.95,
    interval: 120,
    lease: 5400,
    stale: 4 * HOUR,
  },
];

/** A tick falls on NOW, so these offsets put each deadline just before, on and just after some tick. */
function workers({ interval, lease, stale }) {
  const around = (...thresholds) =>
    fc
      .tuple(fc.constantFrom(...thresholds), fc.integer({ min: 0, max: 3 }), fc.integer({ min: -2, max: 2 }))
      .map(([threshold, ticksToGo, seconds]) => Math.max(1, threshold - ticksToGo * interval + seconds));
  const upTo = (max) => fc.noBias(fc.integer({ min: 1, max }));
  const rarely = fc.constantFrom(true, ...Array(9).fill(false));
  return fc.record({
    age: fc.oneof(around(30, lease, 1800, HOUR, stale - HOUR, stale), upTo(stale + HOUR)),
    silence: fc.option(fc.oneof(around(lease, HOUR - lease, HOUR), upTo(HOUR)), { freq: 6 }),
    cap: fc.option(fc.constantFrom(1800, HOUR, 2 * HOUR, 6 * HOUR), { freq: 2 }),
    inheritsHeartbeat: rarely,
    hasNoPid: rarely,
    isDead: rarely,
  });
}

function lifeOf({ age, silence, inheritsHeartbeat, hasNoPid, isDead }, task_id) {
  const start = NOW - age;
  const step = (at, name, more = {}) => [[at, name, { task_id, ...more }]];
  const earlierRun = ['start', 'beat', 'block_task', 'unblock_task'].flatMap((name) => step(start - 3000, name));
  const beats = [];
  if (silence !== null && !inheritsHeartbeat)
    for (let at = NOW - silence; at > start; at -= 1500) beats.push(...step(at, 'beat'));
  return [
    ...(inheritsHeartbeat ? earlierRun : []),
    ...step(start, 'start', { has_pid: !hasNoPid }),
    ...beats,
    ...(isDead ? step(NOW + 1, 'die') : []),
  ];
}

/** Read from Hermes's own events, so that Lapsewatch's reading of them plays no part. */
function lossOf(board, { id, runId }) {
  const [event] = board.all(
    `SELECT kind, payload, created_at FROM task_events WHERE run_id = ? AND kind IN ('reclaimed', 'stale', 'crashed', 'timed_out')`,
    runId,
  );
  const reclaim = JSON.parse(event.payload).heartbeat_stale && JSON.parse(event.payload).worker_pid;
  const causes = { stale: 'stale', crashed: 'dead_worker', timed_out: 'max_runtime' };
  return {
    at: event.created_at,
    cause: causes[event.kind] ?? (reclaim ? 'wedged' : 'claim_expired'),
    wasCounted: board.all('SELECT consecutive_failures AS n FROM tasks WHERE id = ?', id)[0].n > 0,
  };
}

it.each(DISPATCHERS)('every loss by Hermes with $name falls inside the forecast', async (dispatcher) => {
  const { interval, lease, stale } = dispatcher;
  const kanban = { dispatch_interval_seconds: interval, dispatch_stale_timeout_seconds: stale };
  const ours = world({ hasBoard: false, kanban });
  const hermes = await realHermes(ours, { env: { HERMES_KANBAN_CLAIM_TTL_SECONDS: String(lease) } });
  const tickSettings = { stale_timeout_seconds: stale, max_spawn: 0 };
  const cast = fc.sample(workers(dispatcher), { seed: interval, numRuns: dispatcher.cards });
  const ids = await hermes.create(
    NOW - 7 * HOUR,
    cast.map(({ cap }) => ({ max_runtime_seconds: cap })),
  );
  const lives = cast.flatMap((worker, index) => lifeOf(worker, ids[index]));
  await hermes.run(inOrder([...lives, ...ticks(NOW - 6 * HOUR, NOW, interval, tickSettings)]));

  const { running } = ours.pass(1).look();
  await hermes.run(ticks(NOW + interval, NOW + 5 * HOUR, interval, tickSettings));

  const pairs = running.map((card) => ({ id: card.id, ...card.risk, loss: lossOf(hermes.board, card) }));
  const named = pairs.filter(({ cause, loss }) => cause === loss.cause);
  console.log(`${dispatcher.name}: ${pairs.length} runs, ${named.length} lost by the rule that was named`);
  expect(pairs.length).toBeGreaterThanOrEqual(dispatcher.atLeast);
  expect(pairs.filter(({ earliestAt, latestAt, loss }) => loss.at < earliestAt || loss.at > latestAt)).toEqual([]);
  expect(pairs.filter(({ earliestAt, latestAt }) => latestAt - earliestAt > lease + interval)).toEqual([]);
  expect(named.length / pairs.length).toBeGreaterThanOrEqual(dispatcher.share);
  expect(named.filter(({ countsAsFailure, loss }) => countsAsFailure !== loss.wasCounted)).toEqual([]);
  expect(new Set(named.map(({ cause }) => cause))).toEqual(
    new Set(['wedged', 'stale', 'claim_expired', 'max_runtime', 'dead_worker']),
  );
});
