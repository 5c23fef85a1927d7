import { whatHappened } from '@/lib/contract/audit-words';
import { adviceFor } from '@/lib/rules/runs/advice';
import { effectText } from '@/lib/rules/pauses/wording';
import { sourcesText } from '@/lib/rules/spend/wording';
import { pausing } from '@/test/support/pausing';
import { running } from '@/test/support/stories';
import { NOW, OPERATOR } from '@/test/support/world';
import { expect, it } from 'vitest';

const budgets = (...limits) => ({
  timeZone: 'UTC',
  budgets: limits.map(([period, limit]) => ({ board: null, unit: 'usd', period, limit })),
});
const auditOf = (w) => w.monitor.board('default').ledger.audit({});

it.each([
  [true, 'Paused by'],
  [false, 'Nothing holds it'],
])('says of a released card whether a pause covers it (%s)', async (isPaused, sentence) => {
  const { w, pause } = pausing();
  const id = w.board.card('Ready', NOW);
  const act = (action) => (w.look(), w.service.act('default', id, { action }, OPERATOR));
  await act('hold');
  if (isPaused) await pause({ scope: 'home' });
  expect((await act('release')).detail).toMatch(sentence);
});

it('still names a resumed loop, and counts it as its steps do', async () => {
  const { w, waits, worker, settle, resume, pauses } = pausing({ pauses: ['loop'] });
  const loop = worker({ isLooping: true });
  const lap = () => loop.state.call(loop.session, (w.now += 1), 'terminal', { command: 'make test' });
  await settle();
  waits(loop);
  w.now += 10;
  await resume(pauses()[0].id);
  waits(loop);
  lap();
  expect(await settle()).toMatchObject({ pauses: [], running: [{ concern: { kind: 'looping', severity: 'watch' } }] });

  for (let count = 0; count < 12; count += 1) lap();
  await settle();
  lap();
  waits(loop);
  await settle();
  w.now += 3000;
  waits(loop);
  await settle();
  const [{ repeats }] = (await w.service.activity('default', loop.id, OPERATOR)).steps;
  expect(pauses()).toMatchObject([
    { by: 'the loop rule', reason: `It is looping: the same command ${repeats} times.` },
  ]);
});

it.each([
  ['a loop with a counter', (n) => `{"exit_code": 1, "output": "attempt ${n}: error: refused"}`, [12]],
  ['a numbered batch', () => '{"exit_code": 0, "output": "ok"}', Array(12).fill(1)],
])('folds %s by what is new', async (_, result, expected) => {
  const { w } = pausing();
  const id = running(w.board, NOW);
  const state = w.home.state('coder');
  const session = state.worker(id, NOW - 500);
  for (let n = 1; n <= 12; n += 1)
    state.call(session, NOW - 20 + n, 'terminal', { command: `deploy --attempt ${n}` }, result(n));
  w.look();
  const { steps } = await w.service.activity('default', id, OPERATOR);
  expect(steps.map(({ repeats }) => repeats)).toEqual(expected);
});

it('projects no burn that a pause has stopped', async () => {
  const { w, worker, pause } = pausing({}, budgets(['day', 1000]));
  worker({ usd: 5 });
  const projected = () => ((w.now += 11), w.look(), w.monitor.budgets()[0].projected);
  projected();
  expect(projected()).toBeGreaterThan(5);
  await pause({ scope: 'home' });
  expect(projected()).toBe(5);
});

it('projects no further than a budget that pauses, its own or a day’s', async () => {
  const { w, worker, settle } = pausing({ pauses: ['budget'] }, budgets(['day', 6], ['month', 200]));
  worker({ usd: 5 });
  await settle();
  w.now += 11;
  w.look();
  expect(w.monitor.budgets()).toMatchObject([
    { projectedRange: [5, 6], crossesAt: expect.any(Number) },
    { projected: 6 * 17, crossesAt: null, burnCrossesAt: null },
  ]);
});

it('names the limit in the audit, with no time of day, and its new amount once', async () => {
  const { w, worker, settle, pause, resume, pauses } = pausing({ runUsd: 5, pauses: ['run_usd'] });
  worker({ usd: 6 });
  await settle();
  await resume(pauses()[0].id, { more: 2 });
  await pause({ scope: 'home', until: NOW + 7200 });
  expect(auditOf(w).map((entry) => [whatHappened(entry), entry.priorReason])).toEqual([
    [expect.stringMatching(/All work waits for 2h\.$/), null],
    [expect.stringMatching(/Its new limit is \$8\.00\.$/), 'It had been paused by the limit per run.'],
    ['The limit per run paused it. It waits until it is resumed.', null],
  ]);
});

it.each([
  [{ finishing: 1 }, 'Spending stops at the next model call'],
  [{ finishing: 1, ungated: 1 }, 'Spending has not stopped yet'],
  [{ waiting: 1 }, 'Spending has stopped'],
])('says of %j: %s', (counts, words) => {
  const effect = { waiting: 0, finishing: 0, ungated: 0, parked: 0, ...counts };
  expect(effectText({ effect, guardrail: null, stopsUngated: false })).toMatch(words);
});

it('advises Keep only while it is offered', () => {
  const { w } = pausing();
  running(w.board, NOW, { age: 5000, silent: 3000 });
  const [run] = w.look().running;
  expect(adviceFor(run)).toMatch(/^Keep it/);
  expect(adviceFor({ ...run, keepBar: 'It already has about an hour left.' })).toMatch(/^Check the worker/);
  expect(adviceFor({ ...run, risk: { ...run.risk, level: 'quiet' } })).toMatch(/^Check the worker/);
});

it('says whose prices the dollars come from', () => {
  const none = { billed: 0, hermesEstimate: 0, yourPrices: 0 };
  expect(sourcesText(none)).toBe('');
  expect(sourcesText({ ...none, yourPrices: 2 })).toBe('Dollars come from your own prices.');
  expect(sourcesText({ ...none, hermesEstimate: 1, yourPrices: 2 })).toMatch(
    /^\$1\.00 are Hermes’s.*\$2\.00 come from/,
  );
});
