import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { paidRun } from '@/test/support/stories';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

const tonight = (page) => panel(page, 'Am I covered tonight?');
const button = (page, name) => page.getByRole('button', { name, exact: true });
const runLimit = (page) => page.getByLabel('A run may cost', { exact: true });

test('from no settings file to limits in force, the gate and an alert that arrives', async ({ page, site }) => {
  const alerts = [];
  const receiver = createServer(async (request, response) => {
    alerts.push(await json(request));
    response.end();
  });
  await once(receiver.listen(0, '127.0.0.1').unref(), 'listening');
  const { url, get } = await site.serve();
  const { file } = await get('/api/settings');
  expect([file.startsWith(site.folder), existsSync(file)]).toEqual([true, false]);

  await page.goto(url);
  await panel(page, 'Tonight').getByRole('link', { name: 'Change this' }).click();
  await expect(page.getByLabel('A day may cost')).toBeFocused();
  await expect(tonight(page)).toContainText(/No\. Nothing stops spending.*Nobody is told.*in 0 of 4 profiles/);
  await expectAccessible(page);
  await button(page, 'Propose limits').click();
  await expect(page.getByRole('dialog')).toContainText('A run may cost $5.00 Starting value');
  const promised = parse(await page.getByRole('dialog').locator('pre').innerText());
  await expectAccessible(page);
  await shoot(page, 'proposal');
  await button(page, 'Save and install the gate').click();
  await expect(tonight(page)).toContainText(/Partly.*A run that passes \$5\.00 is paused.*in 4 of 4 profiles/);
  expect(parse(readFileSync(file, 'utf8'))).toEqual(promised);
  expect(existsSync(join(site.home.root, 'profiles/coder/plugins/lapsewatch/gate.py'))).toBe(true);

  await button(page, 'Webhook').click();
  await page.keyboard.type(`http://127.0.0.1:${receiver.address().port}/a-secret-path`);
  await button(page, 'Save and send a test').click();
  await expect(page.getByText('The test arrived.')).toBeVisible();
  expect(alerts.filter(({ kind }) => kind === 'test')).toHaveLength(1);
  await expect(tonight(page)).toContainText(/Yes\. Limits are in force, and alerts arrive.*One last arrived/);
  expect(await page.content()).not.toContain('a-secret-path');
  receiver.close().closeAllConnections();
  await button(page, 'Send a test').click();
  await expect(tonight(page)).toContainText(/Partly.*Alerts are not getting through/);
  await shoot(page, 'failing', { fullPage: true });
});

test('a typed limit shows what it would have done, and survives refused saves', async ({ page, site }) => {
  paidRun(site, unixNow() - 3600, ending.wedged, 3_000_000, { title: 'Thrown away' });
  paidRun(site, unixNow() - 3600, ending.completed(), 1_500_000, { title: 'Dear but done' });
  paidRun(site, unixNow() - 3600, ending.completed(), 9000, { model: { name: 'local-3.1', price: null } });
  site.settings({ budget: { usd: 600 } });
  const file = join(site.folder, 'settings.yaml');
  await page.goto(`${(await site.serve()).url}/spend`);
  await page.getByRole('link', { name: 'Set a price' }).click();
  await expect(page.getByLabel('Input, local-3.1')).toBeFocused();

  await runLimit(page).fill('1,200');
  await page.keyboard.press('Enter');
  await expect(runLimit(page)).toHaveAccessibleDescription(/ambiguous/);
  await expect(page.getByText('Not saved: “A run may cost” is ambiguous')).toBeVisible();
  await runLimit(page).fill('$5,5');
  await expect(panel(page, 'Limits')).toContainText('1 lost run $6.50 sooner, and paused 1 that went on to finish');
  await expect(panel(page, 'Limits')).toContainText('1 run used a model with no price');
  await button(page, '1 lost run').click();
  await expect(page.getByRole('dialog')).toContainText(/1 run · \$12\.00.*Thrown away/);
  await page.keyboard.press('Escape');
  await button(page, 'ntfy').click();
  await button(page, 'Add a sender').click();
  await shoot(page, 'desk', { fullPage: true });
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await shoot(page, 'phone', { fullPage: true });
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await button(page, 'Remove channel 1').click();
  await button(page, 'Remove sender 1').click();

  writeFileSync(file, 'budget: { usd: lots }\n');
  await expect(page.getByText('The settings file has a mistake.')).toBeVisible({ timeout: 10_000 });
  await expect(button(page, 'Save')).toBeDisabled();
  writeFileSync(file, 'budget: { usd: 700 }\nguardrails: { run_usd: 9, pause: [run_usd] }\n');
  await button(page, 'Save').click();
  await expect(page.getByText('The settings file changed meanwhile')).toBeVisible();
  await expect(runLimit(page)).toHaveValue('$5,5');
  await expect(page.getByText('“A run may cost” was saved as 9 meanwhile')).toBeVisible();
  await shoot(page, 'clash');
  await button(page, 'Save').click();
  await expect(page.getByText('Saved, and in force.')).toBeVisible();
  expect(parse(readFileSync(file, 'utf8'))).toEqual({
    budget: { usd: 700 },
    guardrails: { run_usd: 5.5, pause: ['run_usd'] },
  });
});

test('a read-only server shows its settings, and a viewer only the cover', async ({ page, site }) => {
  site.settings({ guardrails: { run_usd: 5 } });
  const { url } = await site.serve(['--read-only']);
  await page.goto(`${url}/settings`);
  await expect(page.getByText('its settings cannot be changed here')).toBeVisible();
  await expect(runLimit(page)).toBeDisabled();
  await expect(button(page, 'Propose limits')).toHaveCount(0);

  await page.setExtraHTTPHeaders({ Authorization: `Bearer ${site.token('wall', 'viewer')}` });
  await expect(async () => {
    await page.reload();
    await expect(page.getByText('the settings needs an operator token')).toBeVisible({ timeout: 2000 });
  }).toPass();
  await expect(tonight(page)).toContainText('Nothing stops spending');
  await expect(runLimit(page)).toHaveCount(0);
});
