import { wallContent } from '@/components/wall/content';
import { ending } from '@/lib/demo/sim-endings';
import { attempt, ended, heldBy, running } from '@/test/support/stories';
import { DAY, HOUR, MINUTE, NOW, world } from '@/test/support/world';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';

const PULL = 'See https://github.com/example/shop/pull/7';
const reasonOf = (w, id) => w.look().waiting.find((card) => card.id === id).reason;

describe('why a card is not moving', () => {
  it('names the parent, the missing assignee or the unknown profile', () => {
    const w = world();
    const parent = w.board.card('Lay the pipe', NOW, { assignee: null });
    const child = w.board.card('Child', NOW, { parents: [parent] });
    const stranger = w.board.card('Stranger', NOW, { assignee: 'nobody' });
    const { waiting, verdict } = w.look();
    expect(Object.fromEntries(waiting.map(({ id, reason }) => [id, reason]))).toEqual({
      [parent]: 'unassigned',
      [child]: 'parents',
      [stranger]: 'unknown_profile',
    });
    expect(waiting.find(({ id }) => id === child).sentence).toContain('“Lay the pipe”');
    expect(verdict).toBe('watch');
  });

  it.each([
    [299, 'rate_limit_cooldown'],
    [300, 'next_tick'],
  ])('%i s after a rate limit is %s', (ago, reason) => {
    const w = world();
    expect(reasonOf(w, ended(w.board, NOW - ago, ending.exit(75)))).toBe(reason);
  });

  it.each([
    [DAY, 'active_pr'],
    [DAY + 1, 'next_tick'],
  ])('%i s after a pull-request comment is %s', (ago, reason) => {
    const w = world();
    const id = w.board.card('Linked', NOW - 2 * DAY);
    w.board.comment(id, NOW - ago, 'coder', PULL);
    expect(reasonOf(w, id)).toBe(reason);
  });

  it.each([
    [HOUR, 'recent_success'],
    [HOUR + 1, 'next_tick'],
  ])('%i s after finishing is %s', (ago, reason) => {
    const w = world();
    expect(reasonOf(w, ended(w.board, NOW - ago, { ...ending.completed(), status: 'ready' }))).toBe(reason);
  });

  it.each([
    ['0.20', 'blocker_auth'],
    ['0.23', 'next_tick'],
  ])('with "author" in its error on %s is %s', (release, reason) => {
    const w = world({ release });
    expect(reasonOf(w, heldBy(w.board, NOW - 10, 'no author given'))).toBe(reason);
  });
});

describe('the dispatcher', () => {
  it('is idle and unproven on an empty board', () => {
    expect(world().look()).toMatchObject({ verdict: 'ok', dispatcher: { state: 'idle' } });
  });

  it('is at capacity, which is no alarm, however long a card waits for a full cap', () => {
    const w = world({ kanban: { max_in_progress: 2 } });
    [1, 2].forEach(() => running(w.board, NOW, { age: 2 * HOUR }));
    w.board.card('Queued', NOW - 2 * HOUR);
    expect(w.look()).toMatchObject({
      verdict: 'ok',
      dispatcher: { state: 'at_capacity' },
      waiting: [{ reason: 'capacity' }],
    });
  });

  it('gets time to fill a place that has just come free, but runs that end under a roomy cap hide no stall', () => {
    const stateUnder = (cap) => {
      const w = world({ kanban: { max_in_progress: cap } });
      running(w.board, NOW, { age: HOUR });
      ended(w.board, NOW - 30, ending.completed(), { seconds: HOUR });
      w.board.card('Queued', NOW - HOUR);
      return w.look().dispatcher.state;
    };
    expect([stateUnder(2), stateUnder(3)]).toEqual(['idle', 'stalled']);
  });

  it('is not stalled when every ready card is guarded', () => {
    const w = world();
    w.board.comment(w.board.card('Linked', NOW - 5 * HOUR), NOW - 5 * HOUR, 'coder', PULL);
    expect(w.look()).toMatchObject({
      verdict: 'ok',
      dispatcher: { state: 'idle' },
      waiting: [{ until: NOW + 19 * HOUR + 1 }],
    });
  });

  it('is stalled when a card could have started, whatever the gateway claims', () => {
    const w = world();
    writeFileSync(
      join(w.home.root, 'gateway_state.json'),
      JSON.stringify({ pid: process.pid, gateway_state: 'running' }),
    );
    w.board.card('Stranded', NOW - 14 * MINUTE);
    expect(w.look()).toMatchObject({
      verdict: 'act',
      dispatcher: { state: 'stalled', since: NOW - 14 * MINUTE },
      waiting: [{ reason: 'no_dispatcher' }],
    });
  });

  it.each([
    [120, 'idle'],
    [121, 'stalled'],
  ])('%i s after a lease lapsed is %s', (ago, state) => {
    const w = world();
    running(w.board, NOW - 900 - ago);
    expect(w.look().dispatcher.state).toBe(state);
  });

  it('is paused, and gets time to catch up afterwards', () => {
    const w = world();
    w.board.card('Waits', NOW - HOUR);
    writeFileSync(join(w.home.root, 'ESTOP'), '');
    expect(w.look()).toMatchObject({ dispatcher: { state: 'paused' }, waiting: [{ reason: 'paused' }] });
    rmSync(join(w.home.root, 'ESTOP'));
    expect(w.look().waiting[0].reason).toBe('next_tick');
  });
});

describe('rate limits', () => {
  it('are one incident, with its start, attempts, profiles and next retry', () => {
    const w = world();
    for (const assignee of ['coder', 'writer']) {
      const id = w.board.card('Limited', NOW - 3 * HOUR, { assignee });
      for (let run = 19; run >= 0; run -= 1) attempt(w.board, id, NOW - 60 - run * 6 * MINUTE, ending.exit(75));
    }
    const { rateLimit, verdict, conditions } = w.look();
    expect(rateLimit).toMatchObject({
      since: NOW - 60 - 114 * MINUTE,
      attempts: 40,
      cards: 2,
      profiles: ['coder', 'writer'],
      nextRetryAt: NOW + 240,
      inferred: false,
    });
    expect([verdict, conditions.length]).toEqual(['watch', 1]);
  });

  it.each([
    [899, 'ok'],
    [900, 'watch'],
  ])('after %i s make the verdict %s', (lasted, verdict) => {
    const w = world();
    attempt(w.board, ended(w.board, NOW - lasted, ending.exit(75)), NOW - 10, ending.exit(75));
    expect(w.look().verdict).toBe(verdict);
  });

  it('are inferred from the logs when Hermes booked them as crashes', () => {
    const w = world({ release: '0.18' });
    for (let card = 0; card < 14; card += 1) {
      const id = w.board.card('Crashing', NOW - HOUR);
      for (const minutes of [13, 7, 1]) {
        attempt(w.board, id, NOW - minutes * MINUTE, ending.exit(0));
        w.board.log(id, 'API call failed: RateLimitError [HTTP 429]');
      }
    }
    expect(w.look().rateLimit).toMatchObject({ attempts: 42, cards: 14, inferred: true, since: NOW - 13 * MINUTE });
  });
});

it.each([
  ['HTTP 402: Pay up', 'balance is empty', '1'],
  ['HTTP 403: Key limit exceeded', 'spending cap is reached', '1'],
  ['HTTP 429: Weekly usage limit reached', 'usage limit', '0'],
  ['HTTP 429: Slow down', 'after a rate limit', '0'],
])('a card that cools down after %j says so, and the wall calls none blocked', (error, sentence, value) => {
  const w = world();
  w.board.log(ended(w.board, NOW - 10, ending.exit(75)), `❌ API failed after 3 retries — ${error}`);
  const snapshot = w.look();
  expect(snapshot.waiting).toMatchObject([
    { reason: 'rate_limit_cooldown', sentence: expect.stringContaining(sentence) },
  ]);
  expect(snapshot.counts.blocked).toBeUndefined();
  expect(wallContent([snapshot], [], { titles: false, money: false }).figures[1]).toEqual({ label: 'Stopped', value });
});
