import { ending } from '@/lib/demo/sim-endings';
import { Site, unixNow } from '@/test/support/site';
import { ended, paidRun, running } from '@/test/support/stories';
import { test as base, expect, expectAccessible, panel, shoot } from './fixtures';

const PHONE = { width: 390, height: 700 };

/** One crowded board, which no test here changes. */
const test = base.extend({
  crowded: [
    async ({}, provide) => {
      const site = new Site();
      const [{ board }, now] = [site, unixNow()];
      site.settings({ budget: { usd: 62 } });
      site.home.together(() => {
        for (let card = 0; card < 300; card += 1) board.card(`Fix path ${card}.`, now, { status: 'done' });
        for (let card = 0; card < 20; card += 1) board.card(`Waiting ${card}.`, now);
        for (let card = 0; card < 14; card += 1) running(board, now, { title: `Busy ${card}.` });
        for (const title of ['Nobody’s', 'Nobody’s either']) board.card(title, now - 3600, { assignee: null });
        board.card('Fix path again', now);
        board.set(ended(board, now - 100, ending.stale, { title: 'Reclaimed' }), { status: 'done' });
      });
      paidRun(site, now - 3600, ending.wedged, 300_000, { title: 'Thrown away' });
      paidRun(site, now - 7200, ending.completed(), 600_000, { title: 'Paid for' });
      await provide(await site.serve());
      await site.remove();
    },
    { scope: 'worker' },
  ],
});
test.describe.configure({ mode: 'default' });

const heading = (page) => page.getByRole('heading', { level: 1 });

/** Keeps back the answers to a route until the function that it returns is called. */
async function holdBack(page, route) {
  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await page.route(route, (request) => held.then(() => request.continue()));
  return letThrough;
}

test('Enter in the command menu opens the match of what is typed, early or late', async ({ page, crowded }) => {
  await page.goto(`${crowded.url}/audit`);
  await expect(page.getByText('Nobody has acted')).toBeVisible();
  const chosen = page.getByRole('option', { selected: true });
  for (const card of [288, 177, 166]) {
    await page.keyboard.press('Control+k');
    await page.keyboard.type(`path ${card}.`, { delay: 30 });
    await expect(page.getByRole('dialog').getByRole('option')).toHaveText([new RegExp(`path ${card}`)]);
    await page.keyboard.press('Enter');
    await expect(heading(page)).toHaveText(`Fix path ${card}.`);
  }

  await page.keyboard.press('Control+k');
  const box = page.getByRole('combobox', { name: 'Go to' });
  await box.fill('Waiting');
  await expect(chosen).toContainText('Waiting');
  const letThrough = await holdBack(page, /\/api\/cards\?/);
  await box.fill('Thrown');
  await box.press('Enter');
  letThrough();
  await expect(heading(page)).toHaveText('Thrown away');
});

test('the search leads to its results by keyboard, and a count narrows it', async ({ page, crowded }) => {
  await page.goto(`${crowded.url}/boards/default`);
  const box = page.getByLabel('Search cards');
  const results = panel(page, 'Matching cards').getByRole('link');
  await box.fill('Fix path');
  await box.press('ArrowDown');
  await expect(results.first()).toBeFocused();
  await page.keyboard.press('ArrowDown');
  await expect(results.nth(1)).toBeFocused();
  for (const key of ['ArrowUp', 'ArrowUp']) await page.keyboard.press(key);
  await expect(box).toBeFocused();

  await page.getByRole('button', { name: /^\d+ ready$/ }).click();
  await expect(results).toHaveText(['Fix path again']);
  await expect(box).toHaveValue('Fix path');

  const letThrough = await holdBack(page, /\/default\/cards\?/);
  await box.fill('Waiting 17.');
  await box.press('Enter');
  letThrough();
  await expect(heading(page)).toHaveText('Waiting 17.');
});

test('Back and reload return to unfolded lists, the scroll and the keyboard’s row', async ({ page, crowded }) => {
  await page.goto(`${crowded.url}/boards/default?tab=waiting`);
  for (const name of ['Running', 'Waiting'])
    await panel(page, name)
      .getByRole('button', { name: /^Show \d+ more/ })
      .click();
  await expect(page).toHaveURL(/open=Running,Waiting/);
  const rows = panel(page, 'Waiting').getByRole('link');
  const row = rows.nth(18);
  await row.focus();
  const [title, { y }] = [await row.textContent(), await row.boundingBox()];
  await page.keyboard.press('Enter');
  await expect(heading(page)).toHaveText(title);
  for (const step of ['goBack', 'reload']) {
    await page[step]();
    await expect(row, step).toBeFocused();
    await expect(panel(page, 'Running').getByRole('listitem')).toHaveCount(14);
    await expect.poll(async () => Math.abs((await row.boundingBox()).y - y), step).toBeLessThan(2);
  }
  await page.keyboard.press('j');
  await expect(rows.nth(19)).toBeFocused();
});

test('on a phone, what is opened comes into view', async ({ page, crowded }) => {
  await page.setViewportSize(PHONE);
  await page.goto(`${crowded.url}/boards/default`);
  await page.getByLabel('Search cards').fill('path 288.');
  await expect(page.getByRole('link', { name: 'Fix path 288.' })).toBeInViewport();
  await expect(page.getByLabel('Search cards')).toBeInViewport();
  await shoot(page, 'phone-search');
  await page.getByRole('button', { name: 'Clear' }).click();

  const look = panel(page, 'Verdict').getByRole('listitem').filter({ hasText: 'no usable assignee' }).getByText('Look');
  for (const time of ['first', 'again']) {
    await page.keyboard.press('Shift');
    await look.evaluate((link) => link.scrollIntoView({ block: 'end' }));
    await look.click();
    await expect(page.getByRole('link', { name: 'Nobody’s either' }), time).toBeInViewport();
  }

  await page.goto(`${crowded.url}/boards/default?tab=dispatcher`);
  await expect(panel(page, 'Timeline')).toBeVisible();
  await expect(page.getByRole('tabpanel')).toBeInViewport({ ratio: 0.3 });

  await page.goto(`${crowded.url}/spend?by=card`);
  await expect(panel(page, 'By day')).toContainText('The dashed line is a day’s share of the budget, $2.');
  await expect(page.locator('.recharts-reference-line')).toHaveText('');
  await expect(panel(page, 'Token estimates')).toBeVisible();
  await shoot(page, 'phone-spend', { fullPage: true });
  await panel(page, 'Where it went').getByRole('button', { name: 'Paid for' }).click();
  await page.getByRole('dialog').getByRole('link', { name: 'Paid for' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(heading(page)).toHaveText('Paid for');
});

test('dates can be typed, and last week is Monday to Sunday', async ({ page, crowded }) => {
  await page.goto(`${crowded.url}/spend?window=last-week`);
  await page.getByLabel('Time window').selectOption('Choose dates');
  const [first, last] = [page.getByLabel('First day'), page.getByLabel('Last day')];
  await expect(last).not.toHaveValue('');
  const [monday, sunday] = [new Date(await first.inputValue()), new Date(await last.inputValue())];
  expect([monday.getUTCDay(), (sunday - monday) / 86_400_000]).toEqual([1, 6]);
  expect(Math.floor((Date.now() - monday) / (7 * 86_400_000))).toBe(1);

  // The day and the month are alike, since the browser orders them by the system's language.
  await expect(page).toHaveURL(/since=/);
  const chosen = page.url();
  await first.pressSequentially('03032098', { delay: 100 });
  await expect(page.getByText('The first day is after the last.')).toBeVisible();
  await expect(page).toHaveURL(chosen);
  await last.pressSequentially('04042098');
  await expect(page).toHaveURL(new RegExp(`since=${Date.UTC(2098, 2, 3) / 1000}&until=${Date.UTC(2098, 3, 5) / 1000}`));
  await expect(page.getByText('The first day is after the last.')).toBeHidden();
  await page.reload();
  await expect(first).toHaveValue('2098-03-03');
  await expect(last).toHaveValue('2098-04-04');
});

test('the command menu finds the estimates on Spend, beside what was measured', async ({ page, crowded }) => {
  await page.goto(`${crowded.url}/audit`);
  await expect(page.getByText('Nobody has acted')).toBeVisible();
  await page.keyboard.press('Control+k');
  await page.keyboard.type('15x');
  await page.keyboard.press('Enter');
  const estimates = panel(page, 'Token estimates');
  await expect(estimates).toBeInViewport({ ratio: 0.9 });
  await expect(estimates.getByRole('row', { name: /Bought nothing 2/ }).getByRole('cell')).toHaveText([
    '300K20× a chatin 1 run',
    '30K',
    '120K',
    '450K',
  ]);
  await expect(estimates).toContainText('One chat is 15,000 tokens');
  const [spend, history] = await Promise.all(
    ['/api/spend', '/api/boards/default/history'].map((to) => crowded.get(to)),
  );
  expect(spend.estimates.lost).toEqual(history.estimates.lost);
  await shoot(page, 'spend', { fullPage: true });
  await expectAccessible(page);
});

test('a malformed address is not found, or a 400 from the API', async ({ page, crowded: { url } }) => {
  for (const path of ['/boards/default/cards/%', '/boards/%E0%A4', '/boards/default/waves/%zz', '/%', '/%00']) {
    expect((await page.goto(url + path)).status(), path).toBe(404);
    await expect(heading(page)).toHaveText('Nothing is here');
  }
  for (const path of ['/api/boards/%', '/api/boards/default/cards/%ff']) {
    const response = await fetch(url + path);
    expect([response.status, (await response.json()).error.code], path).toEqual([400, 'invalid_request']);
  }
  for (const path of ['/boards/default/cards/%25', '/boards/%25', '/spend?board=%', '/_next/static/%'])
    expect((await fetch(url + path)).status, path).toBeLessThan(500);
});
