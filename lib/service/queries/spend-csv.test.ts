import { createDemo } from '@/lib/demo/demo';
import { ending } from '@/lib/demo/sim-endings';
import { sumOf } from '@/lib/util/collections';
import { paidRun } from '@/test/support/stories';
import { HOUR, NOW, world } from '@/test/support/world';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';

const AT = NOW - HOUR;
const report = (w, query = {}) => (w.look(), w.service.spend(query));
const rowsOf = async (w, query = {}) =>
  parse(await new Response((await w.service.spendCsv(query)).body).text(), { bom: true, columns: true });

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
