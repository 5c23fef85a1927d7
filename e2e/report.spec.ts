import { firstLoadBytes } from '@/bench/browser';
import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { asking, attempt, ended, paidRun, running } from '@/test/support/stories';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

const HOUR = 3600;
const SENTENCE = '5 cards finished, 4 runs lost (≥ $1.00), ≥ $1.00 spent, 1 waiting for you.';

function aNight(site) {
  const [{ board }, now] = [site, unixNow()];
  ended(board, now - 30 * HOUR, ending.completed(), { title: 'Before I left' });
  const risky = ending.completed(
    { verification: 'npm test', residual_risk: ['one test still fails'] },
    'Fixed <b>it</b>.\nMore.',
  );
  ended(board, now - 8 * HOUR, risky, { title: 'Fix the checkout' });
  ended(board, now - 7 * HOUR, ending.completed(), { title: 'Unchecked' });
  for (const hours of [6, 5, 4]) {
    const id = ended(board, now - hours * HOUR, ending.timedOut, { title: `Slow ${hours}`, seconds: 600 });
    attempt(board, id, now - hours * HOUR + 900, ending.completed({ tests_run: 3 }), 550);
  }
  paidRun(site, now - 2 * HOUR, ending.exit(1), 250_000, { title: 'Crashed' });
  asking(board, now - 3 * HOUR);
}

async function comeBack(page, url, key) {
  await page.goto(`${url}/api/health`);
  await page.evaluate(
    ([name, at]) => localStorage.setItem(name, at),
    [`lapsewatch:seen:${key}`, String(unixNow() - 9 * HOUR)],
  );
  await page.goto(url);
}

test('a night away is one line, whose report has the same figures and opens the runs behind them', async ({
  page,
  context,
  site,
}) => {
  aNight(site);
  const { url, get } = await site.serve();
  await expect.poll(async () => (await get('/api/report')).usd).toBe(1);
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await comeBack(page, url, 'default');
  await expect(panel(page, 'While you were away')).toContainText(SENTENCE);
  await shoot(page, 'line');
  await page.getByRole('button', { name: '4 runs lost' }).click();
  await expect(panel(page, 'Runs that bought nothing').getByRole('listitem')).toHaveCount(4);

  await page.getByRole('link', { name: 'Read the report' }).click();
  await expect(panel(page, 'Summary')).toContainText(SENTENCE);
  await expect(page.getByLabel('Time window')).toHaveValue('custom');
  const finished = panel(page, 'Finished').getByRole('listitem');
  await expect(finished).toHaveCount(5);
  await expect(finished.first()).toContainText(/Fix the checkout.*Fixed <b>it<\/b>\.Open risk: one test still fails/);
  await expect(finished.nth(1)).toContainText('UncheckedNot verified');
  await shoot(page, 'report', { fullPage: true });
  await expectAccessible(page);
  for (const [name, count] of [
    [/^4 runs lost/, 4],
    [/^Hit its runtime cap/, 3],
    ['See the 3 runs', 3],
  ]) {
    await page.getByRole('button', { name }).click();
    await expect(page.getByRole('dialog').getByRole('listitem')).toHaveCount(count);
    await page.keyboard.press('Escape');
  }

  await page.getByRole('button', { name: 'Copy as text' }).click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  const text = await page.evaluate(() => navigator.clipboard.readText());
  for (const part of [SENTENCE, 'open risk: one test still fails', '--max-runtime 20m', page.url()])
    expect(text).toContain(part);

  await page.getByRole('button', { name: 'Unblock with no answer' }).click();
  await expect(panel(page, 'Summary')).toContainText('0 waiting for you');
});

test('the home page has the line in every tab until it is dismissed, which changes no open report', async ({
  page,
  context,
  site,
}) => {
  aNight(site);
  ended(site.home.board('research'), unixNow() - HOUR, ending.stale);
  const { url } = await site.serve();
  await comeBack(page, url, '*');
  await expect(panel(page, 'While you were away')).toContainText('5 cards finished, 5 runs lost');
  await page.getByRole('navigation').getByRole('link', { name: 'Report' }).click();
  await expect(page).toHaveURL(/window=visit&since=\d+&until=\d+/);

  const next = await context.newPage();
  await next.goto(url);
  await panel(next, 'While you were away').getByRole('button', { name: 'Dismiss' }).click();
  await next.reload();
  await expect(panel(next, 'Every board')).toBeVisible();
  await expect(panel(next, 'While you were away')).toBeHidden();

  ended(site.board, unixNow() + 1, ending.completed(), { title: 'Later' });
  await page.reload();
  await expect(panel(page, 'Summary')).toContainText('5 cards finished, 5 runs lost');
  await page.getByLabel('Time window').selectOption('Last 7 days');
  await expect(page).toHaveURL(/window=7d&since=\d+&until=\d+/);
  await panel(page, 'Where the time went').getByRole('link').first().click();
  await expect(panel(page, 'Finished')).toContainText('Before I left');
});

test('it names a run that is going wrong now, and Back returns to a list and to a typed answer', async ({
  page,
  site,
}) => {
  aNight(site);
  running(site.board, unixNow(), { title: 'Nearly lost', age: 3400, silent: 3000 });
  await page.goto(`${(await site.serve()).url}/report`);
  await expect(panel(page, 'Going wrong now').getByRole('listitem')).toContainText(['Nearly lost']);
  await page.getByLabel('Your answer').fill('Use MIT');
  await page.getByRole('button', { name: /^4 runs lost/ }).click();
  await page.getByRole('dialog').getByRole('link', { name: 'Crashed' }).click();
  await expect(page.getByRole('heading', { name: 'Attempts' })).toBeVisible();
  await page.goBack();
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveCount(4);
  await page.goBack();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(page.getByLabel('Your answer')).toHaveValue('Use MIT');
});

test('an old link to the last 24 hours shows its dates', async ({ page, site }) => {
  const until = unixNow() - 48 * HOUR;
  await page.goto(`${(await site.serve()).url}/report?window=24h&since=${until - 24 * HOUR}&until=${until}`);
  await expect(page.getByLabel('Time window')).toHaveValue('custom');
  await page.getByLabel('Time window').selectOption('Last 24 hours');
  await expect(page.getByLabel('Time window')).toHaveValue('24h');
});

test('the report, the pages with its line and a card’s load under 200 kB of JavaScript', async ({ crowded }) => {
  for (const path of ['/', '/boards/default', '/boards/default/cards/t_1', '/report'])
    expect(await firstLoadBytes(crowded, path), path).toBeLessThan(200_000);
});
