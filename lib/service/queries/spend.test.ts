import { createDemo } from '@/lib/demo/demo';
import { ending } from '@/lib/demo/sim-endings';
import { sumOf } from '@/lib/util/collections';
import { paidRun, running } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { parse } from 'csv-parse/sync';
import { split } from 'shlex';
import { describe, expect, it } from 'vitest';

const AT = NOW - HOUR;
const report = (w, query = {}) => (w.look(), w.service.spend(query));
const rowsOf = async (w, query = {}) => parse(await w.service.spendCsv(query), { bom: true, columns: true });

it('sums a card’s attempts, and calls only the lost one waste', async () => {
  const w = world();
  const { id } = paidRun(w, AT - HOUR, ending.wedged, 300_000);
  paidRun(w, AT, ending.completed(), 200_000, { id });
  paidRun(w, AT, ending.question('Why?'), 40_000);
  paidRun(w, AT, ending.review, 10_000);
  expect(await report(w)).toMatchObject({
    ...{ tokens: 550_000, usd: 2.2, lostTokens: 300_000, lostUsd: 1.2, coverage: { share: 1 } },
    perFinishedCard: { cards: 1, tokens: 500_000 },
    waste: { byEnding: [{ ending: 'wedged' }], worstCards: [{ cardId: id }] },
  });
  const late = await report(w, { since: AT - 10 });
  expect([late.lostTokens, late.perFinishedCard.tokens]).toEqual([0, 500_000]);
});

it('names a worker that beats healthily while it goes in circles', async () => {
  const w = world();
  for (let run = 0; run < 5; run += 1) paidRun(w, NOW - DAY, ending.completed(), 50_000);
  const id = running(w.board, NOW, { age: 6 * HOUR, silent: 30 });
  const state = w.home.state('coder');
  state.spend(state.worker(id, NOW - 6 * HOUR), 3_000_000);
  expect(w.look().running).toMatchObject([
    { risk: { level: 'ok' }, timesNorm: 60, spend: { tokens: 3_000_000, usd: 12 } },
  ]);
  expect(await report(w)).toMatchObject({
    runaways: [{ cardId: id, ending: null }],
    burn: { tokens: 500_000, usd: 2 },
  });
});

it('counts a decomposition as one 15× job', async () => {
  const w = world();
  const parts = [1, 2].map(() => paidRun(w, AT, ending.completed(), 60_000).id);
  const root = paidRun(w, AT, ending.completed(), 30_000).id;
  w.board.event(root, 'decomposed', AT, { child_ids: parts });
  const { sizing } = await report(w);
  expect(sizing.classes).toMatchObject([{ jobs: 0 }, { multiplier: 15, jobs: 1, measuredMultiplier: 10 }]);
  expect(sizing.sizes[1]).toMatchObject({
    size: 'comparison',
    tokens: 225_000,
    usd: expect.closeTo(0.9),
    past: { jobs: 1, tokens: 150_000 },
  });
  expect((await w.service.card('default', root, OPERATOR)).runs[0].spend).toMatchObject({
    multiplier: 15,
    estimatedTokens: 75_000,
  });
});

it('cuts days in the viewer’s time zone', async () => {
  const w = world();
  paidRun(w, NOW - 1, ending.completed(), 1000);
  paidRun(w, NOW, ending.completed(), 2000);
  const days = async (tz) => (await report(w, { tz })).byDay.map(({ name, tokens }) => [name, tokens]);
  expect(await days('UTC')).toEqual([['2027-01-15', 3000]]);
  expect(await days('America/Los_Angeles')).toEqual([
    ['2027-01-14', 1000],
    ['2027-01-15', 2000],
  ]);
});

describe('a monthly budget', () => {
  const spent = (tokens) => {
    const w = world({ policy: { budgets: [{ board: null, unit: 'tokens', limit: 1_000_000 }] } });
    paidRun(w, AT, ending.completed(), tokens);
    paidRun(w, NOW - 20 * DAY, ending.completed(), 9_000_000);
    return w.look();
  };

  it.each([
    [400_000, 'ok'],
    [999_999, 'watch'],
    [1_000_000, 'act'],
  ])('with %i of a million spent by the 15th is %s', (tokens, verdict) => {
    expect(spent(tokens).verdict).toBe(verdict);
  });

  it('for a board that does not exist is unknown, not unspent', () => {
    const w = world({ policy: { budgets: [{ board: 'defualt', unit: 'usd', limit: 5 }] } });
    expect(w.look().problems).toEqual([{ code: 'budget_board', message: expect.stringContaining('defualt') }]);
    expect(w.monitor.budgets()).toMatchObject([{ spent: null, projected: null }]);
  });

  it('is crossed when this month’s pace says', () => {
    expect(spent(500_000).budgets[0]).toMatchObject({ spent: 500_000, crossesAt: NOW + 14 * DAY + 8 * HOUR });
  });
});

describe('the CSV', () => {
  it('adds up to the report, as does every breakdown', async () => {
    const w = world();
    w.home.root += '-demo';
    const demo = createDemo(w.home.root, NOW);
    const spend = await report(w, { tz: 'Asia/Kolkata' });
    const rows = await rowsOf(w, { tz: 'Asia/Kolkata' });
    const total = (column, some = rows) => sumOf(some, (row) => Number(row[column]));
    expect(rows.length).toBeGreaterThan(500);
    expect([
      total('tokens'),
      total(
        'tokens',
        rows.filter(({ lost }) => lost === 'yes'),
      ),
    ]).toEqual([spend.tokens, spend.lostTokens]);
    expect(total('usd')).toBeCloseTo(spend.usd, 5);
    expect(sumOf(Object.values(spend.total.kinds), Number)).toBe(spend.tokens);
    for (const slices of [spend.byDay, spend.byBoard, spend.byProfile, spend.byModel, spend.byTenant]) {
      expect(sumOf(slices, ({ tokens }) => tokens)).toBe(spend.tokens);
    }
    demo.close();
  });

  it.each(['=1+1', '+1', '-1', '@SUM(A1)'])('keeps the title %s from running as a formula', async (title) => {
    const w = world();
    paidRun(w, AT, ending.completed(), 1000, { title, tenant: 'a,"b"\nc', model: { name: 'local', price: null } });
    w.look();
    expect(await rowsOf(w)).toMatchObject([{ title: `'${title}`, tenant: 'a,"b"\nc', usd: '' }]);
  });
});

describe('handoffs', () => {
  it('show which questions were answered, with secrets masked', async () => {
    const w = world();
    const metadata = {
      changed_files: 'a.ts',
      verification: [],
      residual_risk: [],
      api_key: 'hunter2',
      log: 'used ghp_abcdefgh12345678',
    };
    const { id } = paidRun(w, AT, ending.completed(metadata), 1000);
    expect((await report(w)).handoffs).toEqual([
      { profile: 'coder', cards: 1, answered: { changed: 1, verified: 0, retry: 0, risk: 1 } },
    ]);
    const { handoff } = await w.service.card('default', id, OPERATOR);
    expect(JSON.parse(handoff.metadata)).toMatchObject({ api_key: '[redacted]', log: 'used [redacted]' });
    expect(w.look().verdict).toBe('ok');
  });

  it('suggest a reconciliation on a third profile, safely quoted, until the two cards share a child', async () => {
    const w = world();
    const file = `it's $(odd).ts`;
    const change = (at, assignee) => paidRun(w, at, ending.completed({ changed_files: [file] }), 1000, { assignee }).id;
    const ids = [change(AT, 'coder'), change(AT + 599, 'writer')];
    change(AT - 600, 'coder');
    const { overlaps } = await report(w);
    expect(overlaps).toHaveLength(1);
    expect(split(overlaps[0].command)).toEqual(
      expect.arrayContaining([
        '--assignee=reviewer',
        ...ids.map((id) => `--parent=${id}`),
        expect.stringContaining(file),
      ]),
    );
    w.board.card('Reconcile', NOW, { parents: ids });
    expect((await report(w)).overlaps).toEqual([]);
  });
});
