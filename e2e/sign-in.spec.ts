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
