import { running } from '@/test/support/stories';
import { expect, expectGoodLooks, panel, SCREENS, test } from './fixtures';

test.use({ extraHTTPHeaders: {}, reducedMotion: 'no-preference' });

for (const [screen, viewport] of Object.entries(SCREENS)) {
  test.describe(screen, () => {
    test.use({ viewport });

    test('every page of a crowded home fits and passes axe', async ({ page, crowded }) => {
      const { url, get } = crowded;
      const [{ id }] = (await get('/api/boards/default')).running;
      const firstWave = async () => (await get('/api/boards/research/waves')).waves[0]?.root;
      await expect.poll(firstWave).toBeDefined();
      const pages = {
        home: ['/', 'Nightly jobs'],
        board: ['/boards/default', 'Timeline'],
        card: [`/boards/default/cards/${id}`, 'Attempts'],
        triage: ['/triage', 'Stopped'],
        report: ['/report', 'Where the time went'],
        spend: ['/spend', 'What changed'],
        waves: ['/waves', 'Size a wave'],
        wave: [`/boards/research/waves/${await firstWave()}`, 'Timeline'],
        reclaims: ['/boards/default?tab=reclaims', 'How runs ended'],
        estimates: ['/boards/default?tab=estimates', 'Token estimates'],
        audit: ['/audit', 'Audit'],
      };
      for (const [name, [path, heading]] of Object.entries(pages)) {
        await page.goto(url + path);
        await expect(page.getByRole('heading', { name: heading }).first()).toBeVisible();
        if (name === 'reclaims' || name === 'spend') await expect(page.locator('.recharts-bar').first()).toBeAttached();
        await page.locator('details').evaluateAll((all) => all.forEach((details) => (details.open = true)));
        await expectGoodLooks(page, screen, name);
      }
    });
  });
}

test('the demo is labelled on every page, and opens on a count of five incidents', async ({ page, site }) => {
  const { url } = await site.serve(['--demo']);
  for (const path of ['/boards/default', '/triage', '/spend', '/waves', '/audit', '/']) {
    await page.goto(url + path);
    await expect(page.getByText('Demo: these boards are simulated')).toBeVisible();
  }
  await expect(panel(page, 'Verdict').getByRole('status')).toHaveText(/^act 4 problems need you, and 1 more is/i);
  await expect(panel(page, 'Verdict').getByRole('listitem')).toHaveCount(5);
});

test('a frozen clock is labelled and does not count down', async ({ page, site }) => {
  running(site.board, 1_800_000_000, { age: 3000, silent: 2400 });
  await page.goto((await site.serve(['--now', '1800000000'])).url);
  await expect(page.getByText('The clock is frozen at Fri, 15 Jan 2027 08:00:00 GMT')).toBeVisible();
  await expect(page.getByTestId('freshness')).toContainText(/read (?:[2-9]|\d\d)s ago/);
  await expect(panel(page, 'Running').getByText('20m 01s')).toBeVisible();
});
