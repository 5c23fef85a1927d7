import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { attempt, ended, rejectedKey, running } from '@/test/support/stories';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

test('search and filters live in the URL, and a count opens its cards', async ({ page, site }) => {
  site.board.card('Paint the fence', unixNow(), { assignee: 'writer', tenant: 'garden' });
  ended(site.board, unixNow() - 100, ending.stale, { title: 'Mow the lawn' });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await page.getByRole('tab', { name: 'Reclaims' }).click();
  await expect(panel(page, 'Silent reclaims')).toContainText(/Mow the lawn.*Threw away 30s.*not counted by Hermes/);

  await page.keyboard.press('/');
  await page.keyboard.type('fence');
  await page.getByLabel('Tenant').selectOption('garden');
  await expect(page).toHaveURL(/q=fence&tenant=garden/);
  await page.reload();
  await expect(panel(page, 'Matching cards').getByRole('link')).toHaveText(['Paint the fence']);
  await page.getByLabel('Profile').selectOption('coder');
  await expect(panel(page, 'Matching cards')).toContainText('No card matches');

  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('button', { name: '1 silent reclaim' }).click();
  await expect(panel(page, 'Silent reclaims').getByRole('link')).toHaveText(['Mow the lawn']);
  await page.keyboard.press('j');
  await expect(page.getByRole('button', { name: 'Look' }).first()).toBeFocused();
  for (const key of 'jjjjjkj') await page.keyboard.press(key);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Mow the lawn');
});

test('on a slow device, typing never loses a letter from the search or the URL', async ({ page, context, site }) => {
  const title = 'repaint-the-garden-fence-before-the-winter';
  site.board.card(title, unixNow(), { tenant: 'garden' });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await expect(page.getByRole('tablist')).toBeVisible();
  await page.evaluate(() => {
    window.searches = [];
    navigation.oncurrententrychange = () => window.searches.push(new URLSearchParams(location.search).get('q'));
  });
  await (await context.newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 });

  await page.getByLabel('Search cards').pressSequentially(title, { delay: 40 });
  await page.getByLabel('Tenant').selectOption('garden');
  await expect(page).toHaveURL(new RegExp(`q=${title}&tenant=garden$`));
  await expect(page.getByLabel('Search cards')).toHaveValue(title);
  const searches = await page.evaluate(() => window.searches);
  expect(searches.length).toBeGreaterThan(1);
  expect(searches).toEqual(searches.toSorted());
});

test('filters follow links and the back button', async ({ page, site }) => {
  site.home.board('second').card('Paint the fence', unixNow());
  const { url } = await site.serve();
  await page.goto(`${url}/boards/second`);
  await page.getByLabel('Search cards').fill('fence');
  await expect(page).toHaveURL(/q=fence$/);
  await page.getByRole('link', { name: 'today' }).click();
  await expect(page.getByLabel('Board', { exact: true })).toHaveValue('second');
  await expect(page.getByLabel('Time window')).toHaveValue('today');
  await expect(page).toHaveURL(/spend\?board=second&window=today$/);

  await page.getByRole('link', { name: 'Spend', exact: true }).click();
  await expect(page.getByLabel('Board', { exact: true })).toHaveValue('');
  await page.getByLabel('Time window').selectOption('Last hour');
  await expect(page).toHaveURL(/spend\?window=1h$/);
  await page.getByRole('link', { name: 'Spend', exact: true }).click();
  await expect(page.getByLabel('Time window')).toHaveValue('30d');

  await page.goBack();
  await expect(page.getByLabel('Time window')).toHaveValue('1h');
  await page.goBack();
  await expect(page.getByLabel('Time window')).toHaveValue('today');
  await page.goBack();
  await expect(page.getByLabel('Search cards')).toHaveValue('fence');
  await expect(panel(page, 'Matching cards').getByRole('link')).toHaveText(['Paint the fence']);
});

test('the skip link moves the focus and leaves the back button working', async ({ page, site }) => {
  site.board.card('Paint the fence', unixNow(), { tenant: 'garden' });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await expect(page.getByRole('tablist')).toBeVisible();
  await page.getByRole('link', { name: 'Skip to the content' }).press('Enter');
  await expect(page.getByRole('main')).toBeFocused();

  await page.getByRole('link', { name: 'Paint the fence' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Paint the fence');
  await page.goBack();
  await expect(page.getByLabel('Search cards')).toBeVisible();
});

test('on a phone, a count opens exactly its runs, in view, and Back returns to the board', async ({ page, site }) => {
  await page.setViewportSize({ width: 390, height: 700 });
  const id = ended(site.board, unixNow() - 900, ending.stale);
  attempt(site.board, id, unixNow() - 600, ending.stale);
  for (let card = 0; card < 5; card += 1) running(site.board, unixNow(), { age: 3000, silent: 2400 });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await page.getByRole('button', { name: '2 silent reclaims' }).click();
  const runs = panel(page, 'Silent reclaims').getByRole('listitem');
  await expect(runs).toHaveCount(2);
  await expect(runs.last()).toBeInViewport();
  await page.goBack();
  await expect(panel(page, 'Running')).toBeVisible();
});

test('older cards and the scroll survive Back and a reload', async ({ page, site }) => {
  for (let card = 0; card < 120; card += 1) site.board.card(`Card ${card}.`, unixNow(), { status: 'done' });
  await page.goto(`${(await site.serve()).url}/boards/default?status=done`);
  await page.getByRole('button', { name: 'Show older cards' }).click();
  const link = page.getByRole('link', { name: 'Card 25.' });
  await link.click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Card 25.');
  await page.goBack();
  await expect(link).toBeInViewport();
  await page.reload();
  await expect(link).toBeInViewport();
});

test('a bad parameter gets a plain message', async ({ page, site }) => {
  const { url, get } = await site.serve();
  for (const address of ['/boards/default?since=99999999999999', '/spend?since=5&until=1', '/spend?until=soon']) {
    await page.goto(url + address);
    await expect(page.getByText('The dates in this address make no sense')).toBeVisible();
  }
  expect((await get('/api/runs?had=luck')).error.message).toBe(
    'had: must be one of silent_reclaim, rate_limited, block, finished',
  );
});

test('the command menu reaches a card on any board, and gives the focus back', async ({ page, site }) => {
  site.home.board('second', { name: 'Garden' }).card('Paint the fence', unixNow());
  await page.goto(`${(await site.serve()).url}/audit`);
  await expect(page.getByText('Nobody has acted')).toBeVisible();
  await page.getByLabel('Search the audit').focus();
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('option', { name: 'Garden' })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(page.getByLabel('Search the audit')).toBeFocused();

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Go to' }).fill('fence');
  await expect(page.getByRole('option', { selected: true })).toContainText('Paint the fence');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Paint the fence');
});

test('the command menu keeps what is typed before its code has come', async ({ page, site }) => {
  await page.goto(`${(await site.serve()).url}/audit`);
  await expect(page.getByText('Nobody has acted')).toBeVisible();
  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await page.route('**/_next/static/**', (route) => held.then(() => route.continue()));
  await page.keyboard.press('Control+k');
  await page.keyboard.type('jk');
  await page.keyboard.press('Control+c');
  letThrough();
  const box = page.getByRole('combobox', { name: 'Go to' });
  await expect(box).toBeFocused();
  await page.keyboard.type('l');
  await expect(box).toHaveValue('jkl');
});

test('each incident opens what it counts, and a cut feed offers the rest', async ({ page, site }) => {
  const [{ board }, now] = [site, unixNow()];
  site.home.together(() => {
    for (let count = 0; count < 230; count += 1)
      board.set(ended(board, now - (count < 2 ? 100 : 7200), ending.stale), { status: 'done' });
    for (const title of ['Nobody’s', 'Nobody’s either']) board.card(title, now - 3600, { assignee: null });
    board.card('Just waiting', now);
    ended(board, now - 100, ending.question('Which host?'), { title: 'Asks' });
    rejectedKey(board, now - 100);
    running(board, now, { age: 200, silent: null });
  });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  const look = (text) =>
    panel(page, 'Verdict')
      .getByRole('listitem')
      .filter({ hasText: text })
      .getByText(/^(Look|Answer)$/)
      .click();
  await expect(panel(page, 'Running')).toContainText('No beat yet');
  await expect(panel(page, 'Timeline').getByTitle('No beat yet').locator('div')).toHaveAttribute('style', /--unknown/);
  await page.getByRole('tab', { name: 'Reclaims' }).click();
  await expect(panel(page, 'Silent reclaims')).toContainText('This feed holds the newest 200');
  await shoot(page, 'cut-feed', { fullPage: true });
  await page.getByRole('button', { name: 'List all 230' }).click();
  await expect(page.getByRole('button', { name: '50 of 230 shown' })).toBeVisible();

  await look('2 runs were silently reclaimed');
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveCount(2);
  await page.keyboard.press('Escape');
  await look('2 cards have no usable assignee');
  await expect(panel(page, '2 cards have no usable assignee').getByRole('link')).toHaveText([/Nobody/, /Nobody/]);
  await look('waiting for a person');
  await expect(panel(page, 'Stopped')).toContainText('Asks');
  await expect(panel(page, 'Stopped')).not.toContainText('Stopped by a key');
  await page.getByRole('button', { name: 'Show every stopped card' }).click();
  await expect(panel(page, 'Stopped')).toContainText('Stopped by a key');
});
