import { comeToGate } from '@/lib/demo/sim-gate';
import { alerting } from '@/test/support/alerting';
import { calling, running } from '@/test/support/stories';
import { HOUR, MINUTE, NOW, OPERATOR } from '@/test/support/world';
import { expect, it } from 'vitest';

async function guarded(guardrails, policy = {}, options = {}) {
  const a = await alerting({ ...options, policy: { ...policy, guardrails: { profiles: new Map(), ...guardrails } } });
  const { w } = a;
  const go = async (seconds, each) => {
    for (let turn = 0; turn < 2; turn += 1) await (each?.(), w.look(), w.control.turn());
    await a.run(seconds, each, Math.min(seconds, 30));
  };
  const metric = async (name) =>
    Number((await w.service.metrics()).text.split(`\nlapsewatch_${name} `)[1]?.split('\n')[0]);
  await go(1);
  return { ...a, go, metric };
}

const daily = (limit) => ({ timeZone: 'UTC', budgets: [{ board: null, unit: 'usd', limit, period: 'day' }] });

it.each([
  [
    'a person',
    (w) => w.service.resume(w.monitor.pauses()[0].id, { name: 'on call', more: 50 }, OPERATOR),
    /^on call resumed it.*new limit is \$62/,
  ],
  ['the settings', (w) => (w.policy = { ...w.policy, ...daily(500) }), /^Its limit was raised/],
])('a budget’s pause is one message, and one more when %s ends it', async (_, end, ending) => {
  const { w, hook, go, heard, metric } = await guarded({ pauses: ['budget'] }, daily(10));
  const { id } = calling(w, w.now, { isLooping: false, usd: 12 });
  w.board.card('Ready', NOW);
  const atGate = () => comeToGate(w.home.root, 'default', w.board, id, w.now);
  atGate();
  w.pass(10);
  await go(30, atGate);
  expect(hook.alerts()).toMatchObject([
    {
      title: 'All work is paused by the budget',
      text: 'The daily budget is spent. It has used $12.00, and its limit is $10.00. It waits until 2027-01-16 00:00 UTC, or until someone resumes it. Spending has stopped: 1 run waits with nothing lost, 1 card is parked.',
    },
  ]);
  const names = [
    'pauses{board="default",scope="home",cause="budget"}',
    'paused_runs{board="default",state="waiting"}',
    'parked_cards{board="default"}',
  ];
  expect(await Promise.all(names.map(metric))).toEqual([1, 1, 1]);

  await end(w);
  await go(90, atGate);
  expect(heard()).toEqual(['guardrail firing', 'guardrail resolved']);
  expect(hook.alerts()[1].text).toMatch(ending);
  expect(await Promise.all(names.map(metric))).toEqual([0, 0, 0]);
});

it('a channel that takes only budgets still hears of one that pauses', async () => {
  const { w, go, heard } = await guarded({ pauses: ['budget'] }, daily(10), {
    channels: [{ type: 'webhook', kinds: ['budget'] }],
  });
  calling(w, w.now, { isLooping: false, usd: 12 });
  await go(30);
  expect(heard()).toEqual(['budget event']);
});

it('tells a person’s pause and resume once each, across a restart', async () => {
  const { w, hook, go } = await guarded({});
  const { id } = await w.service.pause({ scope: 'home', name: 'on call', note: 'Lunch' }, OPERATOR);
  await go(10);
  w.shutDown();
  await go(10);
  await w.service.resume(id, { name: 'on call' }, OPERATOR);
  await go(10);
  expect(hook.alerts()).toMatchObject([
    {
      kind: 'pause',
      state: 'event',
      title: 'on call has paused work',
      text: 'All work waits until it is resumed. Note: Lunch',
    },
    { kind: 'pause', state: 'event', text: expect.stringContaining('on call resumed it.') },
  ]);
});

it('tells of a guardrail’s first keep of a run, and not of its next', async () => {
  const { w, hook, go, metric } = await guarded({ keeps: true });
  const id = running(w.board, NOW, { age: 2 * HOUR, silent: 50 * MINUTE });
  const { state, session } = calling(w, NOW, { id, age: HOUR, isLooping: false });
  await go(10);
  w.pass(45 * MINUTE);
  state.call(session, w.now, 'patch', { path: 'next' });
  await go(10);
  expect(w.monitor.boards[0].ledger.audit({}).filter(({ action }) => action === 'keep')).toHaveLength(2);
  expect(hook.alerts()).toMatchObject([{ kind: 'guardrail', state: 'event', cardId: id }]);
  expect(await metric('kept_runs{board="default"}')).toBe(1);
});
