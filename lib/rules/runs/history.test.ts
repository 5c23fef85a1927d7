import { ending } from '@/lib/demo/sim-endings';
import { attempt, ended } from '@/test/support/stories';
import { HOUR, MINUTE, NOW, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

describe('counts', () => {
  it('come from runs, so thirty uncounted reclaims of one card are thirty', () => {
    const w = world({ release: '0.18' });
    const id = w.board.card('Rerun', NOW - 24 * HOUR, { max_retries: 2 });
    for (let run = 30; run > 0; run -= 1) attempt(w.board, id, NOW - run * 46 * MINUTE, ending.wedged, 45 * MINUTE);
    const { recent, reclaims, estimates } = w.look();
    expect(recent).toMatchObject({ silentReclaims: 30, lostSeconds: 30 * 45 * MINUTE });
    expect(reclaims[0]).toMatchObject({ cause: 'wedged', counted: false, lostSeconds: 45 * MINUTE });
    expect(estimates.lost).toEqual({ runs: 30, x1: 450_000, x4: 1_800_000, x15: 6_750_000 });
  });

  it('tell the exits apart, include exit-78 blocks, and leave out an operator’s reclaim', async () => {
    const w = world();
    for (const code of [0, 1, 75]) ended(w.board, NOW - 100, ending.exit(code));
    w.board.giveUp(ended(w.board, NOW - 100, ending.exit(78)), NOW - 100, { terminal_provider: true });
    ended(w.board, NOW - 100, ending.question('Why?'));
    ended(w.board, NOW - 100, ending.claimExpired);
    ended(w.board, NOW - 100, { ...ending.claimExpired, error: 'manual_reclaim: by hand' });
    expect(w.look()).toMatchObject({
      recent: { silentReclaims: 1, rateLimited: 1, blocks: 2 },
      reclaims: [{ cause: 'claim_expired', counted: true }],
    });
    const { endings } = await w.service.history('default', {});
    expect(
      endings
        .filter(({ exitCode }) => exitCode !== null)
        .map(({ ending: name, exitCode }) => `${exitCode} ${name}`)
        .sort(),
    ).toEqual(['0 protocol_violation', '1 crashed', '75 rate_limited', '78 credentials']);
    expect((await w.service.cards('default', { had: 'block' })).cards).toHaveLength(2);
  });

  it('include the start of a window and not its end', async () => {
    const w = world();
    for (const at of [NOW - 201, NOW - 200, NOW - 101, NOW - 100]) ended(w.board, at, ending.stale);
    expect(
      (await w.service.history('default', { since: NOW - 200, until: NOW - 100 })).reclaims.map(({ at }) => at),
    ).toEqual([NOW - 101, NOW - 200]);
  });

  it.each([
    [3599, 'watch'],
    [3600, 'ok'],
  ])('make a reclaim %i s ago a verdict of %s', (ago, verdict) => {
    const w = world();
    w.board.set(ended(w.board, NOW - ago, ending.stale), { status: 'done' });
    expect(w.look().verdict).toBe(verdict);
  });
});
