import { simulatedHands } from '@/lib/demo/hands';
import { Alerter } from '@/lib/alerts/alerter';
import { ending } from '@/lib/demo/sim-endings';
import { settingsFor } from '@/test/support/alerting';
import { receiver } from '@/test/support/network';
import { calling, paidRun } from '@/test/support/stories';
import { HOUR, NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import { expect, it } from 'vitest';

function guarded(guardrails, policy = {}) {
  const w = world({ policy: { ...policy, guardrails: { profiles: new Map(), ...guardrails } } });
  const statusesAfterEnforcing = async (...cards) => {
    w.look();
    await w.control.turn();
    return cards.map(({ id }) => w.board.row(id).status);
  };
  return { w, statusesAfterEnforcing };
}

it.each([
  ['runUsd', 2, 'ok'],
  ['runUsd', 1.99, 'act'],
  ['cardUsd', 3, 'ok'],
  ['cardUsd', 2.99, 'act'],
])('%s of %d, against a two-dollar run after a one-dollar run, is %s and only warns', async (name, limit, verdict) => {
  const { w, statusesAfterEnforcing } = guarded({ [name]: limit });
  const { id } = paidRun(w, NOW - 2 * HOUR, ending.exit(1), 250_000);
  w.board.claim(id, NOW - 600);
  w.board.beat(id, NOW);
  calling(w, NOW, { id, usd: 2, isLooping: false });
  expect([await statusesAfterEnforcing({ id }), w.look().verdict]).toEqual([['running'], verdict]);
});

it('holds one profile’s sure loop, says why on the card, in the audit and in an alert, and spares the rest', async () => {
  const { w, statusesAfterEnforcing } = guarded({ profiles: new Map([['coder', { holds: ['loop'] }]]) });
  const cards = [{ isSure: true }, {}, { isLooping: false }, { isSure: true, assignee: 'writer' }].map((options) =>
    calling(w, NOW, options),
  );
  expect(await statusesAfterEnforcing(...cards)).toEqual(['scheduled', 'running', 'running', 'running']);
  expect(w.board.all('SELECT body FROM task_comments')).toEqual([
    { body: expect.stringMatching(/loop rule.*50 times.*\$1\.00/) },
  ]);
  expect(w.service.audit('default', OPERATOR).entries).toMatchObject([
    { action: 'hold', actor: '(guardrail)', result: 'done' },
  ]);

  const hook = await receiver();
  const alerter = new Alerter(w.monitor, settingsFor(hook));
  alerter.evaluate();
  await alerter.outbox.flush();
  expect(hook.alerts()).toMatchObject([{ kind: 'guardrail', state: 'firing' }]);
});

it('guards a released card again at once, and counts its limit from the hold', async () => {
  const { w, statusesAfterEnforcing } = guarded({ cardUsd: 5, holds: ['loop', 'card_usd'] });
  const { id } = calling(w, NOW, { usd: 6 });
  expect(await statusesAfterEnforcing({ id })).toEqual(['scheduled']);
  await w.service.act('default', id, { action: 'release' }, OPERATOR);
  w.now = NOW + 100;
  w.board.claim(id, NOW + 20);
  w.board.beat(id, w.now);
  const { state, session } = calling(w, w.now, { id, age: 70, isLooping: false });
  expect(await statusesAfterEnforcing({ id })).toEqual(['running']);
  state.spend(session, 5 * 250_000);
  expect(await statusesAfterEnforcing({ id })).toEqual(['scheduled']);
});

it('holds every run that is over its limit, and three loops a minute', async () => {
  const { w, statusesAfterEnforcing } = guarded({ runUsd: 10, holds: ['loop', 'run_usd'] });
  const [loops, dear] = [1, 400].map((usd) => Array.from({ length: 7 }, () => calling(w, NOW, { usd, isSure: true })));
  const held = async () => {
    for (let turn = 0; turn < 3; turn += 1) await statusesAfterEnforcing();
    return [loops, dear].map((cards) => cards.filter(({ id }) => w.board.row(id).status === 'scheduled').length);
  };
  expect(await held()).toEqual([3, 7]);
  w.now += 59;
  expect(await held()).toEqual([3, 7]);
  w.now += 1;
  expect(await held()).toEqual([6, 7]);
});

it('tries again after hermes has failed, and is an incident until then', async () => {
  let isBroken = true;
  const hands = (own) => {
    const real = simulatedHands([own.board], () => own.now);
    return { ...real, scheduleRun: async (...given) => (isBroken ? 'database is locked' : real.scheduleRun(...given)) };
  };
  const w = world({ hands, policy: { guardrails: { profiles: new Map(), runUsd: 10, holds: ['run_usd'] } } });
  const { id } = calling(w, NOW, { usd: 11, isLooping: false });
  w.look();
  await w.control.turn();
  expect(w.look().conditions).toMatchObject([
    { severity: 'act', card: { id }, predicate: expect.stringMatching('not yet managed to hold') },
  ]);
  expect(JSON.stringify([w.glance(), w.service.audit('default', VIEWER)])).not.toContain('database is locked');
  isBroken = false;
  await w.control.turn();
  expect([w.board.row(id).status, w.service.audit('default', OPERATOR).entries]).toMatchObject([
    'scheduled',
    [{ result: 'done' }],
  ]);
});

it.each([
  ['an estimate', ({ state }) => state.run('DELETE FROM sessions')],
  ['an implausible price', ({ state }) => state.run('UPDATE sessions SET estimated_cost_usd = 1e6')],
  [
    'a session that was only guessed',
    ({ state, id }) => state.db.exec(`UPDATE messages SET content = ''; UPDATE sessions SET cwd = '/${id}'`),
  ],
  [
    'a stale read',
    (_, w) => (w.look(), w.board.db.exec('DROP TABLE task_links; ALTER TABLE tasks RENAME COLUMN title TO name')),
  ],
])('never acts on %s', async (_, spoil) => {
  const { w, statusesAfterEnforcing } = guarded({ runUsd: 0.01, holds: ['run_usd'] });
  const card = calling(w, NOW, { isLooping: false });
  spoil(card, w);
  expect(await statusesAfterEnforcing(card)).toEqual(['running']);
});

it.each([
  ['a profile that is not there', { profiles: new Map([['codr', { runUsd: 1 }]]) }, 'names codr'],
  ['a hold with no limit', { cardUsd: 1, holds: ['run_usd'] }, 'guardrails.hold lists run_usd'],
  ['a profile’s hold with no limit', { profiles: new Map([['coder', { holds: ['card_usd'] }]]) }, 'coder.hold lists'],
  ['a hold on loops', { holds: ['loop'] }, null],
  ['a hold on a profile’s limit', { holds: ['run_usd'], profiles: new Map([['coder', { runUsd: 1 }]]) }, null],
  [
    'a profile’s hold on the general limit',
    { runUsd: 1, profiles: new Map([['coder', { holds: ['run_usd'] }]]) },
    null,
  ],
])('says whether %s can never act', (_, guardrails, words) => {
  const { problems, verdict } = guarded(guardrails).w.look();
  expect(problems).toEqual(words ? [{ code: 'idle_guardrail', message: expect.stringContaining(words) }] : []);
  expect(verdict).toBe('ok');
});
