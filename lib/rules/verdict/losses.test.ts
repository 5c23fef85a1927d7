import { ending } from '@/lib/demo/sim-endings';
import { ended, paidRun, running } from '@/test/support/stories';
import { codesOf, DAY, HOUR, NOW, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

/** One card that has run `count` times, five minutes apart and for $1 each, and is running again. */
function rerun(w, count, how, between = () => undefined) {
  const id = w.board.card('Goes round', NOW - DAY, { max_retries: 99 });
  for (let left = count; left > 0; left -= 1) {
    paidRun(w, NOW - left * 400, how, 250_000, { id, seconds: 310 });
    between(id, NOW - left * 400 + 10, left);
  }
  w.board.claim(id, NOW);
  return id;
}

const kindsIn = (w) => w.look().conditions.map(({ kind }) => kind);
const missing = ending.dependency('The input is missing.');

describe('a card that is rerun', () => {
  it.each([
    ['a missing dependency', missing, 5],
    ['the block loop', { ...ending.question('Which host?'), event: 'block_loop_detected', status: 'triage' }, 5],
    ['a review that goes round', ending.review, 10],
    ['long rate-limited runs', ending.exit(75), 5],
  ])('by %s is a runaway from its limit on, and not before', (_, how, limit) => {
    const [short, long] = [world(), world()];
    rerun(short, limit - 1, how);
    expect(kindsIn(short)).not.toContain('rerun');
    const id = rerun(long, limit, how);
    expect(long.look()).toMatchObject({
      verdict: 'act',
      headline: expect.stringContaining(`“Goes round” has run ${limit + 1} times`),
    });
    expect(long.glance().conditions[0]).toMatchObject({ kind: 'rerun', card: { id }, cost: { usd: limit } });
    expect([short, long].map((w) => w.glance().running[0].concern?.kind)).toEqual([undefined, 'rerun']);
  });

  it('has its repeats counted as spend that bought nothing, even once it finishes', async () => {
    const w = world();
    const id = rerun(w, 6, missing);
    w.look();
    w.board.end(id, NOW, ending.completed());
    expect(w.look().verdict).toBe('ok');
    expect(await w.service.spend({})).toMatchObject({ usd: 6, lostUsd: 5 });
  });

  it.each([
    ['an unblock', (board, id, at) => board.event(id, 'unblocked', at)],
    ['a person’s comment', (board, id, at) => board.comment(id, at, 'lead', 'Use the other export.')],
    [
      'a parent that finished',
      (board, id, at) =>
        board.insert('task_links', {
          child_id: id,
          parent_id: board.card('Parent', at, { status: 'done', completed_at: at }),
        }),
    ],
  ])('is not a runaway with %s in between', async (_, stepIn) => {
    const w = world();
    rerun(w, 8, missing, (id, at, left) => left === 5 && stepIn(w.board, id, at));
    expect(w.look().verdict).toBe('ok');
    expect((await w.service.spend({})).lostUsd).toBe(0);
  });

  it('is still one when only its own worker comments', () => {
    const w = world();
    rerun(w, 5, missing, (id, at) => w.board.comment(id, at, 'coder', 'Still nothing.'));
    expect(kindsIn(w)).toEqual(['rerun']);
  });
});

it.each([
  [499_999, []],
  [500_000, ['runaway']],
])('a run of %i tokens against a norm of 100,000 raises %j', (tokens, kinds) => {
  const w = world();
  for (let count = 0; count < 5; count += 1) paidRun(w, NOW - 2 * HOUR, ending.completed(), 100_000);
  const state = w.home.state('coder');
  state.spend(state.worker(running(w.board, NOW), NOW - 590), tokens);
  expect(kindsIn(w)).toEqual(kinds);
});

describe('runs that are lost together', () => {
  const killed = { outcome: 'crashed', event: 'crashed', error: 'pid 7 killed by signal 9', isFailure: true };

  it.each([
    [[0, 30, 60], ['lost_together']],
    [[0, 30, 61], []],
    [[0, 0], []],
  ])('ending %j seconds ago raise %j', (ages, kinds) => {
    const w = world();
    for (const age of ages) paidRun(w, NOW - age, killed, 250_000);
    expect(kindsIn(w)).toEqual(kinds);
  });

  it('have one cost, and are watched for an hour', () => {
    const w = world();
    for (const { id } of [1, 2, 3].map(() => paidRun(w, NOW, killed, 250_000))) w.board.set(id, { status: 'done' });
    expect(w.look().headline).toBe('3 runs were lost together ($3.00).');
    w.now += HOUR;
    expect(kindsIn(w)).not.toContain('lost_together');
  });

  it('are one incident when Hermes blocks them all after one failure', () => {
    const w = world();
    for (let count = 0; count < 3; count += 1)
      w.board.giveUp(ended(w.board, NOW, killed), NOW, {
        effective_limit: 1,
        limit_source: 'dispatcher',
        sticky: true,
      });
    expect(w.look().conditions).toMatchObject([{ text: '3 cards stopped: their workers were lost together' }]);
    expect(JSON.stringify(w.glance())).not.toContain('repeated');
  });
});

it.each([
  [true, 1],
  [false, 0],
])('a crash after a deferred reclaim with sigkill %s is %i silent reclaim', (sigkill, silentReclaims) => {
  const w = world();
  const id = running(w.board, NOW, { age: 2 * HOUR, silent: HOUR + 60 });
  w.board.event(
    id,
    'reclaim_deferred',
    NOW,
    { reason: 'ttl_expired_worker_alive', sigkill },
    w.board.row(id).current_run_id,
  );
  w.board.end(id, NOW, ending.exit(1));
  expect(w.look().recent.silentReclaims).toBe(silentReclaims);
  expect(w.glance().reclaims.every(({ counted }) => counted)).toBe(true);
});

it('counts a swarm’s root as neither a block nor finished work', () => {
  const w = world();
  const id = w.board.card('Swarm: survey', NOW, { status: 'done' });
  w.board.event(id, 'blocked', NOW, { reason: 'initial_status' });
  w.board.insert('task_runs', {
    task_id: id,
    status: 'completed',
    outcome: 'completed',
    started_at: NOW,
    ended_at: NOW,
    metadata: '{"kind": "kanban_swarm_v1"}',
  });
  expect(w.look()).toMatchObject({ recent: { blocks: 0, finished: 0 }, today: { finished: 0 } });
});

describe('prices', () => {
  const own = (overrides) => new Map([['model', { input: 2, output: 2, cacheRead: 2, cacheWrite: 2, overrides }]]);

  it.each([
    ['at the highest that can be real', 1000, new Map(), 1000, []],
    ['above it', 1001, new Map(), null, ['implausible_price']],
    ['above it, with a price of the user’s', 1001, own(false), 2, ['implausible_price']],
    ['that is real, beside the user’s', 4, own(false), 4, []],
    ['that the user overrides', 4, own(true), 2, []],
  ])('a price %s', (_, price, prices, spent, codes) => {
    const w = world({ policy: { prices, budgets: [{ board: null, unit: 'usd', limit: 1e6 }] } });
    paidRun(w, NOW - 50, ending.completed(), 1e6, { model: { name: 'model', price } });
    expect([w.look().budgets[0].spent, codesOf(w.glance())]).toEqual([spent, codes]);
  });
});
