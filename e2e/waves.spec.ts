import { ending } from '@/lib/demo/sim-endings';
import { swarm } from '@/lib/demo/sim-waves';
import { unixNow } from '@/lib/monitor/clock';
import { paidRun } from '@/test/support/stories';
import { expect, expectAccessible, panel, test } from './fixtures';

test('a wave leads from the list to its blocker, and its graph follows the board', async ({ page, site }) => {
  const now = unixNow();
  const { workers } = swarm(site.board, 'compare <b>queues</b>', now - 3600, [
    'Measure throughput',
    'Ask about regions',
  ]);
  paidRun(site, now - 600, ending.completed({}, 'It handles 900 a second.'), 250_000, { id: workers[0] });
  paidRun(site, now - 300, ending.question('Which region?'), 125_000, { id: workers[1] });
  await page.goto(`${(await site.serve()).url}/waves`);
  await expect(panel(page, 'Jobs of several cards')).toContainText(
    /2 of 5 done\$1\.5025× a chat.*Held up by Ask about regions/,
  );
  await page.getByLabel('Workers').fill('10');
  await expect(panel(page, 'Size a wave before spawning it')).toContainText(/600KEstimated.*\$2\.40Estimated/);

  await page.getByRole('link', { name: 'Swarm: compare <b>queues</b>' }).click();
  await expect(panel(page, 'Progress and cost')).toContainText('A person must act first');
  await expect(panel(page, 'Cards and handoffs')).toContainText('It handles 900 a second.');
  await expect(panel(page, 'Graph').locator('[data-status=blocked]')).toContainText('holds it up');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Answer' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Ask about regions');
  await page.getByRole('link', { name: 'Swarm: compare' }).first().click();
  site.board.claim(workers[1], unixNow());
  await expect(panel(page, 'Graph').locator('[data-status=running]')).toContainText('Ask about regions');
  await expect(page.getByText('Held up by')).toBeHidden();
});
