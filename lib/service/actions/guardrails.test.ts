import { Alerter } from '@/lib/alerts/alerter';
import { ending } from '@/lib/demo/sim-endings';
import { settingsFor } from '@/test/support/alerting';
import { receiver } from '@/test/support/network';
import { calling, paidRun } from '@/test/support/stories';
import { codesOf, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

function guarded(guardrails, policy = {}) {
  const w = world({ policy: { ...policy, guardrails: { profiles: new Map(), ...guardrails } } });
  const statusesAfterEnforcing = async (...cards) => {
    w.look();
    await w.service.guardrails.enforce();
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

it('holds one profile’s loop, says why on the card, in the audit and in an alert, and spares the rest', async () => {
  const { w, statusesAfterEnforcing } = guarded({ profiles: new Map([['coder', { holds: ['loop'] }]]) });
  const cards = [calling(w, NOW), calling(w, NOW, { isLooping: false }), calling(w, NOW, { assignee: 'writer' })];
  expect(await statusesAfterEnforcing(...cards)).toEqual(['scheduled', 'running', 'running']);
  expect(w.board.all('SELECT body FROM task_comments')).toEqual([
    { body: expect.stringMatching(/loop guardrail.*12 times.*\$1\.00/) },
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

it('does not trip again at once after a release', async () => {
  const { w, statusesAfterEnforcing } = guarded({ cardUsd: 5, holds: ['loop', 'card_usd'] });
  const { id } = calling(w, NOW, { usd: 6 });
  expect(await statusesAfterEnforcing({ id })).toEqual(['scheduled']);
  await w.service.act('default', id, { action: 'release' }, OPERATOR);
  w.board.claim(id, NOW + 200);
  w.now = NOW + 899;
  w.board.beat(id, w.now);
  calling(w, w.now, { id });
  expect(await statusesAfterEnforcing({ id })).toEqual(['running']);
  expect(w.glance().running[0].breaches).toMatchObject([{ guardrail: 'loop' }]);
  w.now += 1;
  expect(await statusesAfterEnforcing({ id })).toEqual(['scheduled']);
});

it.each([
  [3, 'scheduled', []],
  [4, 'running', ['guardrails_tripped']],
])('%i cards due at once end up %s', async (count, status, codes) => {
  const { w, statusesAfterEnforcing } = guarded({ holds: ['loop'] });
  const cards = Array.from({ length: count }, () => calling(w, NOW));
  expect(await statusesAfterEnforcing(...cards)).toEqual(Array(count).fill(status));
  expect(codesOf(w.look())).toEqual(codes);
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
