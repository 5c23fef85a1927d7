import { simulatedHands } from '@/lib/demo/hands';
import { calling, running } from '@/test/support/stories';
import { dump, HOUR, MINUTE, NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const SILENT = { age: 2 * HOUR, silent: 50 * MINUTE };
const keep = (w, id) => (w.look(), w.service.act('default', id, { action: 'keep', name: 'on call' }, OPERATOR));

it('moves the forecast by an hour and never passes for the worker’s heartbeat', async () => {
  const w = world();
  const id = running(w.board, NOW, SILENT);
  expect(await keep(w, id)).toMatchObject({ result: 'done', detail: expect.stringMatching('another 1h') });
  const kept = { by: 'on call', at: NOW, until: NOW + HOUR + 1 };
  expect(w.look().running).toMatchObject([{ kept, lastHeartbeatAt: NOW - 50 * MINUTE, risk: { level: 'quiet' } }]);
  expect((await w.service.card('default', id, OPERATOR)).runs).toMatchObject([
    { beats: [NOW - 50 * MINUTE], lastHeartbeatAt: NOW - 50 * MINUTE },
  ]);
  await expect(keep(w, id)).rejects.toThrow('already has about an hour');

  w.board.beat(id, NOW + 5);
  expect(w.pass(5).look().running).toMatchObject([{ kept: null, lastHeartbeatAt: NOW + 5, risk: { level: 'ok' } }]);
});

it.each([
  ['a run that never beat', { age: HOUR, silent: null }, 'nearer'],
  ['a claim with no pid', { age: 800, silent: 700, claimer: { pid: null } }, 'lease'],
  ['a run at its cap', { ...SILENT, max_runtime_seconds: 2 * HOUR + 60 }, 'runtime cap'],
  [
    'a run whose cap leaves under five minutes to gain',
    { ...SILENT, max_runtime_seconds: 2 * HOUR + 900 },
    'runtime cap',
  ],
  ['a run that beats', {}, 'about an hour'],
])('is barred for %s', async (_, story, reason) => {
  const w = world();
  const id = running(w.board, NOW, story);
  const before = dump(w.board);
  await expect(keep(w, id)).rejects.toMatchObject({ status: 409, message: expect.stringMatching(reason) });
  expect(dump(w.board)).toEqual(before);
});

it('is tried again after hermes fails, and sent once', async () => {
  let calls = 0;
  const hands = (own) => {
    const real = simulatedHands([own.board], () => own.now);
    return { ...real, keepRun: async (...given) => ((calls += 1) === 1 ? 'busy' : real.keepRun(...given)) };
  };
  const w = world({ hands });
  await expect(keep(w, running(w.board, NOW, SILENT))).rejects.toMatchObject({ status: 502 });
  for (let turn = 0; turn < 3; turn += 1) await (w.look(), w.control.turn());
  expect([calls, w.look().running[0].kept.by]).toEqual([2, 'on call']);
});

it.each([
  [true, ['the keep guardrail', undefined, undefined]],
  [false, [undefined, undefined, undefined]],
])('with guardrails.keep %s, only a run that advances is kept, and only while it does', async (keeps, keepers) => {
  const w = world({ policy: { guardrails: { profiles: new Map(), keeps } } });
  const silent = (at, options) => calling(w, at, { id: running(w.board, NOW, SILENT), age: HOUR, ...options });
  const cards = [silent(NOW, { isLooping: false }), silent(NOW - 40 * MINUTE, { isLooping: false }), silent(NOW)];
  const keptAfterATurn = async () => {
    await (w.look(), w.control.turn());
    return cards.map(({ id }) => w.look().running.find((run) => run.id === id).kept);
  };
  expect((await keptAfterATurn()).map((kept) => kept?.by)).toEqual(keepers);
  w.pass(40 * MINUTE);
  expect((await keptAfterATurn())[0]?.at).toBe(keeps ? NOW : undefined);
  cards[0].state.call(cards[0].session, w.now, 'patch', { path: 'next' });
  expect((await keptAfterATurn())[0]?.at).toBe(keeps ? w.now : undefined);
});
