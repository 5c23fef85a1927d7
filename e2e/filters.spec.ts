import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { ended } from '@/test/support/stories';
import { expect, panel, test } from './fixtures';

test('search and filters live in the URL, and a count opens its cards', async ({ page, site }) => {
  site.board.card('Paint the fence', unixNow(), { assignee: 'writer', tenant: 'garden' });
  ended(site.board, unixNow() - 100, ending.stale, { title: 'Mow the lawn' });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await expect(panel(page, 'Silent reclaims')).toContainText(/Mow the lawn.*Threw away 30s.*not counted by Hermes/);

  await page.keyboard.press('/');
  await page.keyboard.type('fence');
  await page.getByLabel('Tenant').selectOption('garden');
  await expect(page).toHaveURL(/q=fence&tenant=garden/);
  await page.reload();
  await expect(panel(page, 'Matching cards').getByRole('link')).toHaveText(['Paint the fence']);
  await page.getByLabel('Profile').selectOption('coder');
  await expect(panel(page, 'Matching cards')).toContainText('No card matches');

  await page.getByRole('button', { name: '1 Silent reclaims' }).click();
  await expect(panel(page, 'Cards silently reclaimed in this window').getByRole('link')).toHaveText(['Mow the lawn']);
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Mow the lawn');
});

test('on a slow device, typing never loses a letter from the search or the URL', async ({ page, context, site }) => {
  const title = 'repaint-the-garden-fence-before-the-winter';
  site.board.card(title, unixNow(), { tenant: 'garden' });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await expect(page.getByRole('option', { name: 'garden' })).toBeAttached();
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
  await page.getByLabel('Time window').selectOption('Last 7 days');
  await expect(page).toHaveURL(/q=fence&window=7d$/);

  await page.getByRole('link', { name: 'Board spend' }).click();
  await expect(page.getByLabel('Board', { exact: true })).toHaveValue('second');
  await expect(page.getByLabel('Time window')).toHaveValue('30d');
  await page.getByLabel('Time window').selectOption('Today');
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
  await expect(page.getByRole('option', { name: 'garden' })).toBeAttached();
  await page.getByRole('link', { name: 'Skip to the content' }).press('Enter');
  await expect(page.getByRole('main')).toBeFocused();

  await page.getByRole('link', { name: 'Paint the fence' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Paint the fence');
  await page.goBack();
  await expect(page.getByLabel('Search cards')).toBeVisible();
});
