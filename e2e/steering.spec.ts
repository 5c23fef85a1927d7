import { unixNow } from '@/lib/monitor/clock';
import { calling } from '@/test/support/stories';
import { expect, expectAccessible, panel, test } from './fixtures';

for (const [screen, viewport] of Object.entries({
  desk: { width: 1440, height: 900 },
  phone: { width: 390, height: 800 },
})) {
  test(`on a ${screen}, the demo’s loop is held in two clicks and released in one`, async ({ page, site }) => {
    await page.setViewportSize(viewport);
    await page.goto(`${(await site.serve(['--demo'])).url}/boards/default`);
    const incident = panel(page, 'Verdict').getByRole('listitem').first();
    await expect(incident).toContainText(/Make the checkout test pass.*same command \d+ times.*an hour/);
    await incident.getByRole('button', { name: 'Stop…' }).click();
    await expect(page.getByRole('dialog')).toContainText(/throws away.*of work and .*tokens/);
    await page.screenshot({ path: test.info().outputPath(`${screen}-steer.png`) });
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Hold', exact: true }).click();
    await expect(page.getByRole('dialog')).toBeHidden();
    await page.getByRole('button', { name: 'Release Make the checkout test pass' }).click();
    await expect(page.getByRole('region', { name: /^Result/ })).toContainText('The card is ready');
  });
}

test('a card shows folded steps with no key, follows a nudge, and says why it cannot be stopped from here', async ({
  page,
  site,
}) => {
  const { id, state, session } = calling(site, unixNow(), { claimer: { host: 'elsewhere' } });
  site.board.log(id, '┊ $ deploy --token sk-live-1234567890abcdef');
  await page.goto(`${(await site.serve()).url}/boards/default/cards/${id}`);
  await expect(panel(page, 'Steps')).toContainText(/terminal × 12.*make test.*deploy --token \[redacted\]/s);
  await page.getByRole('button', { name: 'Nudge or stop…' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText(/another host.*hermes kanban --board=default schedule/);
  await expect(dialog.getByRole('button', { name: 'Retry' })).toBeDisabled();

  await dialog.getByLabel('A message').fill('Read the error first');
  await dialog.getByRole('button', { name: 'Nudge' }).click();
  await expect(dialog.getByRole('status')).toContainText('Sent');
  state.steer(session, unixNow() + 1);
  await expect(dialog.getByRole('status')).toHaveText('It was delivered.');
});
