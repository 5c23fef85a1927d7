import { ending } from '@/lib/demo/sim-endings';
import { calling, paidRun, running } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { split } from 'shlex';
import { describe, expect, it } from 'vitest';

const AT = NOW - HOUR;
const report = (w, query = {}) => (w.look(), w.service.spend(query));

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

it('counts a run that is going only in the window that holds the present', async () => {
  const w = world();
  paidRun(w, NOW - 2 * HOUR, ending.completed(), 250_000);
  calling(w, NOW, { isLooping: false, usd: 40, age: 6 * HOUR });
  expect(await report(w, { since: NOW - DAY, until: AT })).toMatchObject({ usd: 1 });
  expect(await report(w, { since: AT, until: NOW + 1 })).toMatchObject({ usd: 40, previous: { usd: 1 } });
});

it('ranks by dollars, not by tokens', async () => {
  const w = world();
  for (let card = 0; card < 9; card += 1)
    paidRun(w, NOW - 3 * DAY, ending.wedged, 1_000_000, { model: { name: 'cheap', price: 0.1 } });
  const { id } = paidRun(w, NOW - 3 * DAY, ending.wedged, 100_000, {
    assignee: 'writer',
    model: { name: 'dear', price: 75 },
  });
  const { waste, byProfile, byCard } = await report(w);
  expect([waste.worstCards[0].cardId, byCard[0].id, byProfile[0].name]).toEqual([id, id, 'writer']);
});

describe('a worker that goes on after its run', () => {
  it('is counted for as long as it does, apart from its closing call', async () => {
    const w = world();
    const { id, state, session } = calling(w, NOW, { isLooping: false, usd: 1 });
    w.look();
    w.board.end(id, NOW, ending.scheduled);
    state.spend(session, 25_000);
    w.pass(30).look();
    for (const wait of [600, 2 * HOUR, 5 * HOUR]) {
      w.pass(wait).look();
      state.spend(session, 250_000);
      w.look();
    }
    expect(await report(w)).toMatchObject({ usd: 4.1, waste: { afterEnd: { runs: 1, usd: 3, tokens: 750_000 } } });
    w.pass(6 * HOUR).look();
    expect(w.monitor.store.all('SELECT active_at FROM runs')).toEqual([{ active_at: null }]);
  });

  it('has its share told from its replies, if nobody was watching', async () => {
    const w = world();
    const { state, session } = paidRun(w, NOW - DAY, ending.question('Why?'), 1_000_000);
    for (const after of [-100, 60, 61, 4000]) state.call(session, NOW - DAY + after, 'terminal', {});
    expect((await report(w)).waste.afterEnd).toEqual({ runs: 1, tokens: 500_000, usd: 2 });
  });
});

it('counts a loop that was held as bought nothing, and as burning no more', async () => {
  const w = world({ policy: { budgets: [{ board: null, unit: 'usd', limit: 500 }] } });
  const { id } = calling(w, NOW, { usd: 25, age: 3000 });
  paidRun(w, NOW - DAY, ending.scheduled, 250_000);
  expect(w.look().budgets[0].burnCrossesAt).not.toBeNull();
  await w.service.act('default', id, { action: 'hold' }, OPERATOR);
  expect(await report(w)).toMatchObject({
    usd: 26,
    lostUsd: 25,
    waste: { stopped: { runs: 1, usd: 25 } },
    budgets: [{ burnCrossesAt: null }],
  });
});

describe('what changed', () => {
  const cards = (w, daysAgo, count, tokens, how = ending.completed(), options = {}) => {
    for (let card = 0; card < count; card += 1) paidRun(w, NOW - daysAgo * DAY, how, tokens, options);
  };
  it.each([
    ['cards', 6, (w) => cards(w, 2, 12, 250_000)],
    ['dearer', 6, (w) => cards(w, 2, 6, 500_000)],
    ['model', 12, (w) => cards(w, 2, 6, 250_000, undefined, { model: { name: 'dear', price: 12 } })],
    ['outlier', 40, (w) => (cards(w, 2, 6, 250_000), cards(w, 2, 1, 10_000_000))],
    ['cards', -6, () => undefined],
    [
      'lost',
      3,
      (w) => {
        for (let card = 0; card < 6; card += 1)
          paidRun(w, NOW - DAY, ending.completed(), 250_000, {
            id: paidRun(w, NOW - 2 * DAY, ending.wedged, 125_000).id,
          });
      },
    ],
  ])('names %s for $%i', async (kind, usd, thisWeek) => {
    const w = world();
    cards(w, 10, 6, 250_000);
    thisWeek(w);
    expect((await report(w, { since: NOW - 7 * DAY })).changes).toMatchObject([{ kind, usd }]);
  });
});

it('says what a profile is worth from five cards, and nothing from four', async () => {
  const w = world();
  for (const seconds of [60, 300, 600, 900, 4000]) paidRun(w, NOW - 2 * DAY, ending.completed(), 250_000, { seconds });
  paidRun(w, NOW - DAY, ending.wedged, 250_000);
  for (let card = 0; card < 4; card += 1) paidRun(w, AT, ending.completed(), 1000, { assignee: 'writer' });
  expect((await report(w)).byProfile.map(({ worth }) => worth)).toMatchObject([
    { cards: 6, finishedShare: 5 / 6, perFinishedCard: { usd: 1, measuredCards: 5 }, medianSeconds: 600 },
    { cards: 4, finishedShare: null, perFinishedCard: null, medianSeconds: null },
  ]);
});

it('credits cards to the model that led them, and holds a card against the one that lost it', async () => {
  const w = world();
  const [weak, strong, helper] = ['weak', 'strong', 'helper'].map((name) => ({ name, price: 4 }));
  for (let card = 0; card < 20; card += 1) {
    const { id } = paidRun(w, NOW - 3 * DAY, card < 14 ? ending.exit(1) : ending.completed(), 1000, { model: weak });
    if (card >= 14) continue;
    const { state, session } = paidRun(w, NOW - DAY, ending.completed(), 1000, { id, model: strong });
    state.spend(state.subagent(session, NOW - DAY - 60), 50_000, helper);
  }
  expect((await report(w)).byModel).toMatchObject([
    { name: 'helper', worth: { cards: 0, perFinishedCard: null } },
    { name: 'weak', worth: { cards: 20, finishedShare: 0.3 } },
    { name: 'strong', worth: { cards: 14, finishedShare: 1 } },
  ]);
});

it('keeps a run that is going when a request crosses a second', async () => {
  const w = world();
  calling(w, NOW, { isLooping: false, usd: 33 });
  w.look();
  w.clock.nowMs = () => (w.now += 1) * 1000;
  expect(await w.service.spend({})).toMatchObject({ usd: 33, byDay: [{ usd: 33 }], byCard: [{ usd: 33 }] });
  expect(await new Response((await w.service.spendCsv({})).body).text()).toContain(',33,');
  expect((await w.service.runs({})).total).toBe(1);
});

it('keeps a run in the CSV that ends while the file is being sent', async () => {
  const w = world();
  const { id } = calling(w, NOW, { isLooping: false, usd: 33 });
  w.look();
  const { body } = await w.service.spendCsv({});
  w.board.end(id, NOW + 5, ending.completed());
  w.pass(5).look();
  expect((await new Response(body).text()).match(/,33,/g)).toHaveLength(1);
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
