import { ending } from '@/lib/demo/sim-endings';
import { groupBy, sumOf } from '@/lib/util/collections';
import { paidRun } from '@/test/support/stories';
import { DAY, NOW, world } from '@/test/support/world';
import { parse } from 'csv-parse/sync';
import { randomLcg } from 'd3-random';
import fc from 'fast-check';
import { expect, it } from 'vitest';

/** Clocks changed on 25 October and 1 November 2026 in the north, and on 4 October on Lord Howe Island. */
const START = Date.UTC(2026, 9, 1) / 1000;
const SPAN = 36 * DAY;
const ZONES = [
  'UTC',
  'Europe/Lisbon',
  'America/Los_Angeles',
  'America/Havana',
  'Asia/Kathmandu',
  'Australia/Lord_Howe',
];
const ENDINGS = [ending.completed(), ending.completed(), ending.wedged, ending.exit(1), ending.question('Why?')];
const MODELS = [
  { name: 'large', price: 5 },
  { name: 'small', price: 0.3 },
  { name: 'local', price: null },
];

function history() {
  const w = world();
  const random = randomLcg(0.7);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [runs, ids] = [[], []];
  ['coder', 'writer'].forEach((profile) => w.home.state(profile));
  w.home.together(() => {
    for (
      let at = START;
      at < START + SPAN;
      at += 900 * (1 + Math.floor(random() * 12)) + (random() < 0.5 ? 0 : 1 - (at % 2) * 2)
    ) {
      const [how, model, tokens] = [pick(ENDINGS), pick(MODELS), 1000 * Math.ceil(random() * 900)];
      const { id } = paidRun(w, at, how, tokens, {
        model,
        id: random() < 0.3 ? pick(ids) : undefined,
        assignee: pick(['coder', 'writer']),
      });
      ids.push(id);
      runs.push({ id, at, tokens, usd: (tokens * (model.price ?? 0)) / 1e6 });
    }
  });
  w.look();
  return { w, runs };
}

const rounded = (value) =>
  JSON.parse(JSON.stringify(value, (_, cell) => (typeof cell === 'number' ? Number(cell.toFixed(5)) : cell)));

it('agrees with the runs, the CSV and its own halves, for any window and time zone', async () => {
  const { w, runs } = history();
  expect(w.monitor.store.all('SELECT day FROM day_sums')).toHaveLength(36);
  expect(w.monitor.store.all('SELECT day FROM block_sums')).toHaveLength(3);
  const moment = fc.integer({ min: START - DAY, max: START + SPAN + DAY });
  await fc.assert(
    fc.asyncProperty(fc.tuple(moment, moment, moment), fc.constantFrom(...ZONES), async (moments, tz) => {
      const [since, split, until] = moments.sort((a, b) => a - b);
      const own = runs.filter(({ at }) => at >= since && at < until);
      const [whole, first, second] = await Promise.all(
        [
          [since, until],
          [since, split],
          [split, until],
        ].map(([since, until]) => w.service.spend({ since, until, tz })),
      );
      expect([whole.tokens, first.tokens + second.tokens]).toEqual(Array(2).fill(sumOf(own, (run) => run.tokens)));
      expect(whole.usd ?? 0).toBeCloseTo(
        sumOf(own, (run) => run.usd),
        6,
      );
      expect(first.lostTokens + second.lostTokens).toBe(whole.lostTokens);

      const dayOf = new Intl.DateTimeFormat('en-CA', { timeZone: tz });
      const days = [...groupBy(own, ({ at }) => dayOf.format(at * 1000))].map(([day, same]) => [
        day,
        sumOf(same, (run) => run.tokens),
      ]);
      expect(whole.byDay.map(({ name, tokens }) => [name, tokens])).toEqual(days);
      const rows = parse(await new Response((await w.service.spendCsv({ since, until, tz })).body).text(), {
        bom: true,
        columns: true,
      });
      expect(
        [...groupBy(rows, (row) => row.day)].map(([day, same]) => [day, sumOf(same, (row) => Number(row.tokens))]),
      ).toEqual(days);

      const cards = [...groupBy(own, ({ id }) => id).values()]
        .map((same) => sumOf(same, (run) => run.usd))
        .sort((a, b) => b - a);
      expect(rounded(whole.byCard.map(({ usd }) => usd ?? 0))).toEqual(rounded(cards.slice(0, 8)));
      if (whole.changes.length)
        expect(Math.abs(sumOf(whole.changes, ({ usd }) => usd) - (whole.usd - whole.previous.usd))).toBeLessThan(0.011);
    }),
    { seed: 7, numRuns: 40 },
  );
}, 60_000);

it('gives the same report with its sums as without, after history is corrected too', async () => {
  const { w, runs } = history();
  const query = { since: START, until: NOW + 1, tz: 'Europe/Lisbon' };
  paidRun(w, NOW - DAY, ending.completed(), 5_000_000, { id: runs[0].id });
  w.board.card('A follow-up', NOW, { parents: [runs[1].id, runs[40].id] });
  w.look();
  const summed = rounded(await w.service.spend(query));
  w.monitor.store.write(() => w.monitor.store.run('DELETE FROM day_sums'));
  expect(rounded(await w.service.spend(query))).toEqual(summed);
  expect(summed.byWave).toHaveLength(1);
}, 60_000);

it.each([
  ['gains a run on a day that had none', (w) => paidRun(w, START + 2 * DAY, ending.completed(), 4000), 7000],
  ['gains a run on a day that had one', (w) => paidRun(w, START + DAY + 600, ending.completed(), 4000), 7000],
  [
    'loses a day’s only run',
    ({ monitor: { store } }) =>
      store.write(() => store.run('UPDATE runs SET ended_at = ? WHERE ended_at = ?', NOW - DAY, START + DAY)),
    2000,
  ],
])('drops the sum of a block of days that %s', async (_, change, tokens) => {
  const w = world();
  paidRun(w, START + DAY, ending.completed(), 1000);
  paidRun(w, START + 3 * DAY, ending.completed(), 2000);
  w.look();
  expect(w.monitor.store.all('SELECT day FROM block_sums')).toHaveLength(1);
  change(w);
  w.look();
  expect((await w.service.spend({ since: START - SPAN, until: START + SPAN })).tokens).toBe(tokens);
});
