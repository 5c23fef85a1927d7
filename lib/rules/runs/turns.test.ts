import { running } from '@/test/support/stories';
import { NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

/** A healthy worker that has made this many of its 50 model calls, one every 20 s. */
function after(calls, cells = {}, turnEndsAt = null, idle = 0, limit = 50) {
  const w = world();
  const state = w.home.state('coder');
  const session = state.worker(running(w.board, NOW, { age: 20_000, ...cells }), NOW - 19_990, {
    model_config: JSON.stringify({ max_iterations: limit }),
  });
  for (let call = 1; call <= calls; call += 1) {
    const at = NOW - idle - 20 * (calls - call);
    if (call === turnEndsAt) state.insert('messages', { session_id: session, role: 'assistant', timestamp: at });
    else state.call(session, at, 'patch', { path: `part-${'x'.repeat(call)}` });
    state.spend(session, 1000);
  }
  return w.look();
}

it('forecasts the loss from the last fifth of a run’s model calls, at its own pace', () => {
  expect(after(39).verdict).toBe('ok');
  expect(after(40).conditions).toMatchObject([
    { severity: 'watch', predicate: 'has used 40 of its 50 model calls', deadline: NOW + 200 },
  ]);
});

it('says when running out would block the card', () => {
  expect(after(48, { consecutive_failures: 1 }).headline).toMatch('would block the card');
  expect(after(48, { consecutive_failures: 1, max_retries: 3 }).headline).not.toMatch('would block');
});

it('needs a person only where the card would be blocked, and says how long is left', () => {
  expect(after(44, { consecutive_failures: 1 })).toMatchObject({
    verdict: 'act',
    headline: expect.stringMatching(/block the card.*: about 2m is left\.$/),
  });
  expect(after(48)).toMatchObject({ verdict: 'watch', headline: expect.stringContaining('under a minute is left') });
});

it.each([
  [19, NOW + 61],
  [20, NOW + 60],
  [200, NOW + 60],
])('%i s after its last call, projects the rest from no earlier than now', (idle, deadline) => {
  expect(after(46, {}, null, idle).running[0].concern).toMatchObject({ deadline, isAtPace: true });
});

it('counts only the present turn of a worker that takes several', () => {
  expect(after(45, {}, 30).verdict).toBe('ok');
  expect(after(75, {}, 30).running[0].turns).toMatchObject({ used: 45 });
  expect(after(450, {}, 30, 0, 500).running[0].turns).toMatchObject({ used: 420 });
});
