import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { running } from '@/test/support/stories';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

test('a loss outside its forecast is named, and counted in the Dispatcher tab', async ({ page, site }) => {
  const id = running(site.board, unixNow(), { title: 'Taken too soon' });
  await page.goto(`${(await site.serve()).url}/boards/default`);
  await page.getByRole('tab', { name: 'Dispatcher' }).click();
  await expect(panel(page, 'Dispatcher')).toContainText('its forecast is untested here');

  site.board.end(id, unixNow(), ending.wedged);
  await expect(panel(page, 'Dispatcher')).toContainText('0 of 1 loss that Lapsewatch watched fell inside');
  await expect(page.getByText(/Run 1 was lost to an hour of silence, .* sooner than/)).toBeVisible();
  await expectAccessible(page);
  await shoot(page, 'self-check', { fullPage: true });
});
