import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { calling } from '@/test/support/stories';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

test('a card shows where its run stopped doing anything new, and not as the next run’s', async ({ page, site }) => {
  const { id, state, session } = calling(site, unixNow() - 100, { isLooping: false });
  const failure = JSON.stringify({ output: '<b>1 failed</b>', exit_code: 1 });
  for (let ago = 20; ago > 0; ago -= 1)
    state.call(session, unixNow() - ago, 'terminal', { command: 'npm test' }, failure);
  await page.goto(`${(await site.serve()).url}/boards/default/cards/${id}`);
  const steps = panel(page, 'Steps');
  await expect(steps.getByRole('img', { name: 'Its last 32 steps: 13 new, 19 repeated' })).toBeVisible();
  await expect(steps).toContainText(/Last did something new.*about \$0\.59.*exit 1: <b>1 failed<\/b>/);
  await shoot(page, 'steps');
  await expectAccessible(page);

  // After a retry, the new run's steps are slow to come.
  await page.route('**/activity', () => undefined);
  site.board.db.transaction(() => {
    site.board.end(id, unixNow(), ending.exit(1));
    site.board.claim(id, unixNow());
  })();
  await expect(panel(page, 'Attempts')).toContainText('#2');
  await expect(page.getByText('1 failed')).toHaveCount(0);
});
