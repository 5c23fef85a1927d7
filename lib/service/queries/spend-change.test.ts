import { createDemo } from '@/lib/demo/demo';
import { ending } from '@/lib/demo/sim-endings';
import { sumOf } from '@/lib/util/collections';
import { calling, ended, paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, world } from '@/test/support/world';
import { randomLcg } from 'd3-random';
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';

const [CHEAP, MID, DEAR] = [
  { name: 'cheap', price: 3 },
  { name: 'mid', price: 15 },
  { name: 'dear', price: 75 },
];
const LOCAL = { name: 'local', price: null };
const WEEK = { since: NOW - 7 * DAY };
const many = (count, card = {}) => Array.from({ length: count }, () => card);

function book(
  w,
  at,
  { tokens = 100_000, model = MID, how = ending.completed(), isPruned = false, helper = 0, helperModel = CHEAP },
  board,
) {
  if (isPruned) return ended(board, at, how);
  const { state, session } = paidRun({ home: w.home, board }, at, how, tokens, { model });
  if (helper) state.spend(state.subagent(session, at - 300), helper, helperModel);
}

function twoWeeks(before, now, w = world(), board = w.board) {
  w.home.state('coder');
  w.home.together(() => {
    before.forEach((card, index) => book(w, NOW - 10 * DAY + index * HOUR, card, board));
    now.forEach((card, index) => book(w, NOW - 3 * DAY + index * HOUR, card, board));
  });
  w.look();
  return w;
}

const compare = (before, now) => twoWeeks(before, now).service.spend(WEEK);
const amounts = ({ changes }) => changes.map(({ kind, usd }) => [kind, usd]);

describe('what changed', () => {
  it('names the dear model, though more cards moved to the cheap one', async () => {
    const { changes } = await compare(many(20), [
      ...many(6),
      ...many(8, { model: CHEAP }),
      ...many(6, { model: DEAR }),
    ]);
    expect(changes).toMatchObject([{ kind: 'model', usd: 26.4, text: expect.stringMatching(/dearer.* to dear\.$/) }]);
  });

  it.each([
    ['on the same model', { model: CHEAP, tokens: 10_000_000 }],
    ['on another', { model: DEAR, tokens: 400_000 }],
  ])('sees four more small cards beside a thirty-dollar card in both weeks, %s', async (_, big) => {
    const { changes } = await compare([big, ...many(10, { model: CHEAP })], [big, ...many(14, { model: CHEAP })]);
    expect(changes).toMatchObject([{ kind: 'cards', usd: 1.2, text: 'More cards were worked on: 15 against 11.' }]);
  });

  it('sets a large card against the large one, in either direction', async () => {
    const week = (tokens, small) => [{ tokens }, ...many(small, { tokens: 20_000 })];
    const [light, heavy] = [week(2_000_000, 10), week(3_000_000, 14)];
    expect(amounts(await compare(light, heavy))).toEqual([
      ['dearer', 15],
      ['cards', 1.2],
    ]);
    expect(amounts(await compare(heavy, light))).toEqual([
      ['dearer', -15],
      ['cards', -1.2],
    ]);
  });

  it('still sees cheaper cards when there are more of them', async () => {
    expect(amounts(await compare(many(10), many(12, { tokens: 50_000 })))).toEqual([
      ['dearer', -7.5],
      ['cards', 1.5],
    ]);
  });

  it.each([
    ['the larger cards were fewer or cost less', 400_000],
    ['cards were cheaper', 50_000],
  ])('says that %s, when one is left of a small and a large card', async (words, tokens) => {
    const { changes } = await compare([{ tokens: 100_000 }, { tokens: 450_000 }], [{ tokens }]);
    expect(changes.find(({ kind }) => kind === 'dearer').text).toBe(`On the same models, ${words}.`);
  });

  it('opens only the model that has more cards', async () => {
    const { changes } = await compare(many(10), [...many(5), ...many(20, { model: CHEAP })]);
    expect(changes).toMatchObject([
      { kind: 'model', usd: -6 },
      { kind: 'cards', usd: 4.5, runs: { lead: 'cheap' }, text: expect.stringContaining('20 against 0 with cheap') },
    ]);
  });

  it('names the subagents’ model when only that changed', async () => {
    const { changes } = await compare(many(10, { helper: 100_000 }), many(10, { helper: 100_000, helperModel: DEAR }));
    expect(changes).toMatchObject([
      { kind: 'model', usd: 72, text: expect.stringContaining('mid with subagents on dear') },
    ]);
  });

  it('says which period has the missing figures', async () => {
    const { changes } = await compare([...many(18), ...many(2, { isPruned: true })], many(20));
    expect(changes).toMatchObject([{ text: expect.stringMatching(/missing for 2 runs in the period before\.$/) }]);
  });

  it('shows a fall in the headline only if no price is missing', async () => {
    const lost = { how: ending.wedged };
    const before = [...many(18), lost, lost];
    const unpriced = await compare(before, [...many(17), lost, { model: LOCAL }, { ...lost, model: LOCAL }]);
    expect(unpriced.trends).toEqual({ usd: null, lostUsd: null, perFinishedCard: null });
    expect(unpriced.changes.filter(({ text }) => !text.includes('missing figures'))).toEqual([]);
    expect((await compare(before, [...many(17), lost])).trends).toMatchObject({
      usd: { usd: -3, isAtLeast: false },
      lostUsd: { usd: -1.5 },
      perFinishedCard: { usd: 0 },
    });
    expect((await compare(many(10), [...many(12), { model: LOCAL }])).trends.usd).toEqual({ usd: 3, isAtLeast: true });
  });

  it('counts cards that only crashed as lost, and as nothing else', async () => {
    const report = await compare(many(20), [...many(20), ...many(10, { how: ending.exit(1) })]);
    expect(amounts(report)).toEqual([['lost', 15]]);
  });

  it('gives the headline’s figure for lost spend, when one card is most of it', async () => {
    const lost = [10_000_000, 40_000].map((tokens) => ({ how: ending.wedged, tokens, model: { name: 'm', price: 4 } }));
    expect(await compare(many(6), [...many(6), ...lost])).toMatchObject({
      lostUsd: 40.16,
      changes: [{ kind: 'lost', usd: 40.16, text: 'Runs that bought nothing cost $40.16, against $0.00.' }],
    });
  });

  it.each([
    [
      '16 of 20 runs in the period before had no session on record.',
      [...many(16, { isPruned: true }), ...many(4)],
      many(20),
    ],
    ['15 of 20 runs in this period had no price.', many(20), [...many(15, { model: LOCAL }), ...many(5)]],
    [
      '4 of 4 runs in this period had no price for part of their work.',
      many(4),
      many(4, { helper: 1000, helperModel: LOCAL }),
    ],
    ['3 of 20 runs in this period had no price.', many(20), [...many(3, { model: LOCAL }), ...many(17)]],
  ])('does not compare when %s', async (obstacle, before, now) => {
    expect(await compare(before, now)).toMatchObject({ changes: [], compared: { obstacle } });
  });

  it('sets a tenth of the runs apart as unknown, and still compares', async () => {
    const report = await compare(many(20), [...many(2, { model: LOCAL }), ...many(18)]);
    expect(amounts(report)).toEqual([['unknown', -3]]);
  });

  it('does not call a run cheap because it has only begun', async () => {
    const w = twoWeeks(many(6), many(6));
    calling(w, NOW, { isLooping: false, usd: 0.2 });
    w.look();
    expect(amounts(await w.service.spend(WEEK))).toEqual([['running', 0.2]]);
  });

  it('leaves little unexplained on the demo', async () => {
    const w = world();
    w.home.root += '-demo';
    const demo = createDemo(w.home.root, NOW);
    w.look();
    for (const days of [1, 7, 14, 30]) {
      const { changes, usd, compared } = await w.service.spend({ since: NOW - days * DAY });
      const vague = changes.filter(({ kind }) => kind === 'rest' || kind === 'unknown');
      expect(changes.length).toBeGreaterThan(0);
      expect(Math.abs(sumOf(vague, (change) => change.usd))).toBeLessThan(Math.abs(usd - compared.usd) / 4);
    }
    demo.close();
  });
});

const utc = (text) => Date.parse(`${text}Z`) / 1000;

it.each([
  ['today', '2027-01-15T11:00', '2027-01-15T00:00', null, '2027-01-14T00:00', '2027-01-14T11:00:01'],
  [
    'all of today',
    '2027-01-15T11:00',
    '2027-01-15T00:00',
    '2027-01-16T00:00',
    '2027-01-14T00:00',
    '2027-01-14T11:00:01',
  ],
  ['this month', '2027-01-15T11:00', '2027-01-01T00:00', null, '2026-12-01T00:00', '2026-12-15T11:00:01'],
  ['a longer month', '2027-03-30T11:00', '2027-03-01T00:00', null, '2027-02-01T00:00', '2027-03-01T00:00'],
  ['three days', '2027-01-15T11:00', '2027-01-13T00:00', null, '2027-01-10T00:00', '2027-01-12T11:00:01'],
  ['yesterday', '2027-01-15T11:00', '2027-01-14T00:00', '2027-01-15T00:00', '2027-01-13T00:00', '2027-01-14T00:00'],
])('compares %s with the same part of the period before', async (_, now, since, until, from, to) => {
  const w = world();
  w.now = utc(now);
  w.look();
  const report = await w.service.spend({ since: utc(since), until: until ? utc(until) : undefined });
  expect(report.compared).toMatchObject({ since: utc(from), until: utc(to) });
  expect(report.previous).toMatchObject({ since: 2 * report.since - report.until, until: report.since });
});

describe.each([0.11, 0.42, 0.73])('over the history of seed %f', (seed) => {
  const dealer = () => {
    const random = randomLcg(seed);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const card = () => ({
      tokens: 10_000 * Math.ceil(random() ** 3 * 300),
      model: pick([CHEAP, MID, MID, DEAR]),
      how: pick([...many(4, ending.completed()), ending.wedged, ending.question('Why?')]),
      helper: pick([0, 0, 0, 500_000]),
    });
    return { pick, deal: (count) => many(count).map(card) };
  };
  const cards = dealer().deal(30);
  const gaps = [{ isPruned: true }, { model: LOCAL }];
  const isUsed = ({ how }) => how !== ending.wedged;

  it('equal periods give no reason', async () => {
    const week = [...cards, ...gaps];
    expect(await compare(week, week.toReversed())).toMatchObject({ changes: [], compared: { obstacle: null } });
  });

  it.each([
    ['cards', [...cards, ...cards.filter(isUsed).slice(0, 7)]],
    ['lost', [...cards, ...cards.slice(0, 5).map((card) => ({ ...card, how: ending.exit(1) }))]],
    ['dearer', cards.map((card) => (isUsed(card) ? { ...card, tokens: card.tokens * 1.5 } : card))],
    [
      'model',
      cards.map((card) => (isUsed(card) && card.model === MID ? { ...card, model: { name: 'new', price: 40 } } : card)),
    ],
  ])('%s alone gets the whole difference', async (kind, now) => {
    const report = await compare([...cards, { model: LOCAL }], [...now, { model: LOCAL }]);
    expect(amounts(report)).toEqual([[kind, expect.closeTo(report.usd - report.compared.usd, 1)]]);
  });

  it('nothing is called cheaper when cards only got dearer or were added', async () => {
    const { pick, deal } = dealer();
    for (const count of [1, 3, 8, 20]) {
      const before = deal(count);
      const dearer = before.map((card) => ({ ...card, tokens: card.tokens * pick([1, 1, 1.1, 1.5, 10]) }));
      const { changes } = await compare(before, [...dearer, ...deal(pick([1, 4, 12]))]);
      expect(changes.filter(({ text }) => text.includes('cheaper'))).toEqual([]);
    }
  });

  it('nothing is called cheaper when cards only got dearer or were removed', async () => {
    const { pick, deal } = dealer();
    for (const count of [3, 8, 20, 40]) {
      const before = deal(count);
      const kept = before.filter(() => pick([true, true, false]));
      const dearer = kept.map((card) => ({ ...card, tokens: card.tokens * pick([1, 1, 1.1, 1.5, 10]) }));
      const { changes } = await compare(before, dearer);
      expect(changes.filter(({ text }) => text.includes('cheaper'))).toEqual([]);
    }
  });

  it('a missing price or session makes nothing cheaper or dearer', async () => {
    const { pick } = dealer();
    const spoil = (week, count) => {
      const spoiled = many(count).map(() => pick(week));
      const gapIn = (card) => pick([...gaps, { model: { ...card.model, price: null } }]);
      return week.map((card) => (spoiled.includes(card) ? { ...card, ...gapIn(card) } : card));
    };
    for (const [earlier, later] of [
      [0, 2],
      [2, 0],
      [3, 3],
      [8, 7],
    ]) {
      const { changes, trends } = await compare(spoil(cards, earlier), spoil(cards, later));
      expect(Object.values(trends ?? {}).filter((trend) => trend?.usd)).toEqual([]);
      expect(changes.filter(({ kind }) => kind !== 'unknown' && kind !== 'lost')).toEqual([]);
    }
  });

  it('the amounts add up, and every figure equals the list that it opens', async () => {
    const { deal } = dealer();
    const w = world();
    const old = w.home.board('old');
    twoWeeks(deal(5), deal(8), w, old);
    const archive = join(dirname(old.file), '..', '_archived');
    mkdirSync(archive, { recursive: true });
    renameSync(dirname(old.file), join(archive, `old-${NOW}`));
    calling(w, NOW, { isLooping: false, usd: 3 });
    twoWeeks([...deal(20), ...gaps], [...deal(30), ...gaps], w);
    const report = await w.service.spend(WEEK);
    const open = async (filter, { since, until } = report) => {
      const { runs, total, spend } = await w.service.runs({ ...filter, since, until, archived: 'include', limit: 200 });
      expect(spend.usd ?? 0).toBeCloseTo(
        sumOf(runs, (run) => run.spend.usd ?? 0),
        6,
      );
      return { runs: total, usd: sumOf(runs, ({ spend }) => spend.usd ?? 0) };
    };

    const named = (slices, by) => slices.map((slice) => [slice, { [by]: slice.name ?? '(none)' }]);
    const rows = [
      ...named(report.byBoard, 'board'),
      ...named(report.byProfile, 'profile'),
      ...named(report.byModel, 'model'),
      ...named(report.byTenant, 'tenant'),
      ...report.byCard.map((card) => [card, { board: card.board, card: card.id }]),
      ...report.byDay.map((day) => [day, {}, day]),
    ];
    const figures = [
      [report.total, {}],
      ...rows,
      ...rows.map(([{ lost }, filter, window]) => [lost, { ...filter, only: 'lost' }, window]),
      ...report.waste.byEnding.map((lost) => [lost, { ending: lost.ending, only: 'lost' }]),
      ...report.waste.worstCards.map((lost) => [lost, { board: lost.board, card: lost.cardId, only: 'lost' }]),
    ];
    expect(report.byBoard.map(({ name }) => name)).toContain('old');
    for (const [{ runs, usd }, filter, window] of figures)
      expect(await open(filter, window), JSON.stringify(filter)).toEqual({ runs, usd: expect.closeTo(usd ?? 0, 6) });

    const cents = (usd) => Math.round(usd * 100);
    expect(sumOf(report.changes, ({ usd }) => cents(usd))).toBe(cents(report.usd) - cents(report.compared.usd));
    for (const { kind, usd, text, runs } of report.changes) {
      const { period, ...filter } = runs;
      const [current, previous] = [await open(filter), await open(filter, report.compared)];
      expect({ current, previous }[period].runs).toBeGreaterThan(0);
      if (['lost', 'running', 'outlier'].includes(kind)) expect(usd).toBeCloseTo(current.usd - previous.usd, 1);
      if (kind === 'cards') expect(text).toContain(`${current.runs} against ${previous.runs}`);
    }
  });
});
