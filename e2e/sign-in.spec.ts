import { expect, test } from './fixtures';

test('signing in lands where you were going, and there is a way out', async ({ page, site }) => {
  const token = site.token('lead', 'operator');
  const { url } = await site.serve();
  for (const [from, to] of [
    ['/spend?window=7d&board=default', '/spend?window=7d&board=default'],
    ['/sign-in', '/'],
  ]) {
    await page.goto(url + from);
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('button', { name: 'Acting as lead' })).toBeVisible();
    await expect(page).toHaveURL(url + to);
    await page.getByRole('button', { name: 'Sign out' }).click();
    await expect(page.getByRole('heading')).toHaveText('Sign in');
  }
});

test('every tab of a revoked token comes to the sign-in page', async ({ page, context, site }) => {
  const token = site.token('wall', 'viewer');
  const { url } = await site.serve();
  const tabs = [page, await context.newPage(), await context.newPage(), await context.newPage()];
  for (const tab of tabs) {
    await tab.goto(`${url}/triage?token=${token}`);
    await expect(tab.getByTestId('freshness')).toContainText('Live');
  }
  site.run('token', 'revoke', 'wall');
  for (let guess = 0; guess < 12; guess += 1)
    await fetch(`${url}/api/boards`, { headers: { Authorization: 'Bearer wrong' } });
  for (const tab of tabs) await expect(tab.getByRole('heading')).toHaveText('Sign in');
});

test('signing out ends every tab, and the next person does not get the last one’s name', async ({
  page,
  context,
  site,
}) => {
  const [lead, onCall, wall] = [
    site.token('lead', 'operator'),
    site.token('on-call', 'operator'),
    site.token('wall', 'viewer'),
  ];
  const { url } = await site.serve();
  const other = await context.newPage();
  const takeName = async (actor) => {
    await page.getByRole('button', { name: `Acting as ${actor}` }).click();
    await page.getByRole('dialog').getByRole('textbox').fill('Night shift');
    await page.getByRole('button', { name: 'Done' }).click();
    await expect(other.getByRole('button', { name: `Acting as Night shift (${actor})` })).toBeVisible();
  };
  for (const tab of [other, page]) {
    await tab.goto(`${url}/triage?token=${lead}`);
    await expect(tab.getByTestId('freshness')).toContainText('Live');
  }
  await takeName('lead');
  await page.getByRole('button', { name: 'Sign out' }).click();
  for (const tab of [other, page]) await expect(tab.getByRole('heading')).toHaveText('Sign in');

  for (const tab of [other, page]) {
    await tab.goto(`${url}/triage?token=${lead}`);
    await expect(tab.getByTestId('freshness')).toContainText('Live');
  }
  await takeName('lead');
  await page.goto(`${url}/triage?token=${onCall}`);
  await expect(other.getByRole('button', { name: 'Acting as on-call' })).toBeVisible();
  await page.goto(`${url}/triage?token=${wall}`);
  await expect(other.getByText('wall · viewer')).toBeVisible();
});
