import { ending } from '@/lib/demo/sim-endings';
import { sumOf } from '@/lib/util/collections';
import { unixNow } from '@/test/support/site';
import { calling, ended, paidRun } from '@/test/support/stories';
import { parse } from 'csv-parse/sync';
import { readFileSync } from 'node:fs';
import { expect, expectAccessible, panel, test } from './fixtures';

test('the page, the API and the CSV agree', async ({ page, site }) => {
  const now = unixNow();
  paidRun(site, now - 3600, ending.wedged, 310_000, { title: 'Thrown away' });
  paidRun(site, now - 3 * 86400, ending.completed(), 2_500_000);
  paidRun(site, now - 3600, ending.completed(), 40_000, { assignee: 'writer', model: { name: 'local', price: null } });
  ended(site.board, now - 3600, ending.completed());
  const { url, get } = await site.serve();
  await page.goto(`${url}/spend`);

  expect(await get('/api/spend')).toMatchObject({ tokens: 2_850_000, usd: 11.24, lostUsd: 1.24 });
  await expect(panel(page, 'Spend that bought nothing')).toContainText(/Thrown away 1 run\$1\.24/);
  await expect(panel(page, 'Totals')).toContainText(/Spent≥ \$11\.24.*2\.85M/);
  await expect(page.getByText('75% of 4 runs measured; the rest are estimated at 60K')).toBeVisible();
  await expect(panel(page, 'Where it went').getByRole('row', { name: /writer/ })).toContainText('unpriced');
  await panel(page, 'What changed')
    .getByRole('button', { name: /bought nothing/ })
    .click();
  await expect(page.getByRole('dialog')).toContainText(/1 run · \$[\d.]+, dearest first.*Thrown away/);
  await page.keyboard.press('Escape');

  const exported = async () => {
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'Export CSV' }).click(),
    ]);
    expect(download.suggestedFilename()).toMatch(/^lapsewatch-spend-all-boards-[\d-]{10}-to-[\d-]{10}\.csv$/);
    const rows = parse(readFileSync(await download.path()), { bom: true, columns: true });
    return ['tokens', 'usd'].map((column) => sumOf(rows, (row) => Number(row[column])));
  };
  expect(await exported()).toEqual([2_850_000, expect.closeTo(11.24)]);
  await page.getByLabel('Time window').selectOption('Last 24 hours');
  await expect(panel(page, 'Totals')).toContainText('Spent≥ $1.24');
  expect(await exported()).toEqual([350_000, expect.closeTo(1.24)]);
});

test('with no usage on record it shows no dollar figure for what was spent', async ({ page, site }) => {
  ended(site.board, unixNow() - 600, ending.wedged);
  await page.goto(`${(await site.serve()).url}/spend`);
  await expect(page.getByText('its state.db does not exist')).toBeVisible();
  await expect(panel(page, 'Spend that bought nothing')).toContainText('not measured');
  await expect(page.getByRole('main')).not.toContainText('$0');
  await expectAccessible(page);
});

test('a row opens, and the CSV holds, a run that is still going, a while after the page loaded', async ({
  page,
  site,
}) => {
  calling(site, unixNow(), { usd: 28, title: 'Still going' });
  await page.goto(`${(await site.serve()).url}/spend?by=card`);
  await expect(panel(page, 'Totals')).toContainText('$28.00');
  await expect(page.getByTestId('freshness')).toContainText(/read [2-9]s ago/);
  const href = await page.getByRole('link', { name: 'Export CSV' }).getAttribute('href');
  expect(await (await page.request.get(new URL(href, page.url()).href)).text()).toContain('Still going');
  await panel(page, 'Where it went').getByRole('button', { name: 'Still going' }).click();
  await expect(page.getByRole('dialog')).toContainText(/1 run · \$28\.00, dearest first.*\$28\.00/);
});

test('the first load goes by the server’s clock, and says why periods cannot be compared', async ({ page, site }) => {
  const now = unixNow();
  paidRun(site, now - 3600, ending.completed(), 2_500_000);
  ended(site.board, now - 10 * 86400, ending.completed());
  const { url } = await site.serve();
  await page.clock.setSystemTime((now + 40 * 86400) * 1000);
  const asked = page.waitForRequest(/\/api\/spend\?/);
  await page.goto(`${url}/spend?window=7d`);
  expect(Number(new URL((await asked).url()).searchParams.get('since'))).toBeLessThan(now - 6 * 86400);
  await expect(panel(page, 'Totals')).toContainText('Spent$10.00');
  await expect(panel(page, 'What changed')).toContainText(
    'cannot be compared. 1 of 1 run in the period before had no session on record.',
  );
});
