import { pausing } from '@/test/support/pausing';
import { expect, it } from 'vitest';
import { coverOf } from './cover';

const ALWAYS = ['side_calls', 'lapsewatch_down'];
const cover = (guardrails, facts = {}) =>
  coverOf({
    ...{ budgets: [], plans: [], unpricedModels: [], ungatedProfiles: [], isReadOnly: false, ...facts },
    guardrails: { profiles: new Map(), ...guardrails },
  });
const codes = (items) => items.map(({ code }) => code);
const RUN = { runUsd: 5, pauses: ['loop', 'run_usd'] };

it.each([
  [{}, { unpricedModels: ['m'], ungatedProfiles: ['coder'] }, [], ['no_limit', 'warns_loop']],
  [
    { runUsd: 5, holds: ['loop'] },
    { ungatedProfiles: ['coder'] },
    ['hold_loop'],
    ['no_budget', 'warns_run_usd', ...ALWAYS],
  ],
  [RUN, {}, ['pause_loop', 'pause_run_usd'], ['no_budget', ...ALWAYS]],
  [RUN, { isAllOnPlans: true }, ['pause_loop', 'pause_run_usd'], ALWAYS],
  [
    { pauses: ['loop', 'budget'] },
    { budgets: [{ board: null, unit: 'usd', limit: 40, period: 'day', spent: 0 }] },
    ['pause_loop', 'pause_budget'],
    ALWAYS,
  ],
  [
    RUN,
    { unpricedModels: ['m'], ungatedProfiles: ['coder'] },
    ['pause_loop', 'pause_run_usd'],
    ['no_budget', 'unpriced_model', 'no_gate', ...ALWAYS],
  ],
  [RUN, { isReadOnly: true }, [], ['read_only', 'no_budget']],
])('under %j with %j, %j act and the gaps are %j', (guardrails, facts, acts, gaps) => {
  const found = cover(guardrails, facts);
  expect([codes(found.acts), codes(found.gaps)]).toEqual([acts, gaps]);
});

it('names the key of a profile whose own list leaves a limit out', () => {
  expect(cover({ ...RUN, profiles: new Map([['coder', { pauses: ['loop'] }]]) }).gaps).toContainEqual({
    code: 'warns_run_usd',
    text: 'A run of coder that passes $5.00 only raises a warning.',
    key: 'guardrails.profiles.coder.pause',
  });
});

it('is in the snapshot, with the model that has no price until it is given one', () => {
  const { w, worker } = pausing(
    { pauses: ['budget'] },
    { budgets: [{ board: null, unit: 'usd', limit: 40, period: 'day' }] },
  );
  worker();
  const run = worker({ usd: 0 });
  run.state.spend(run.session, 1000, { name: 'model-new', price: null });
  const { acts, gaps } = w.pass(30).look().cover;
  expect(acts).toEqual([
    {
      code: 'pause_budget',
      key: 'budget.day_usd',
      text: 'Reaching the daily budget of $40.00 pauses all work until the day turns.',
    },
  ]);
  expect(gaps).toContainEqual(expect.objectContaining({ code: 'unpriced_model', key: 'prices', names: ['model-new'] }));
  w.policy = { ...w.policy, prices: new Map([['model-new', { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 }]]) };
  expect(codes(w.look().cover.gaps)).not.toContain('unpriced_model');
});
