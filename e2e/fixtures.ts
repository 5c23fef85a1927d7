import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { serveCrowded } from '@/test/support/crowded-demo';
import { Site } from '@/test/support/site';

export { expect };

export const test = base.extend({
  /** Fails its test on any uncaught error. */
  page: async ({ page }, provide) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await provide(page);
    expect(errors).toEqual([]);
  },
  /** A Hermes home of the test's own. */
  site: async ({}, provide) => {
    const site = new Site();
    await provide(site);
    await site.remove();
  },
  /** A server of the crowded demo that tests share, so only for those that change nothing. */
  crowded: [
    async ({}, provide) => {
      const site = new Site();
      await provide(await serveCrowded(site));
      await site.remove();
    },
    { scope: 'worker' },
  ],
});

export const panel = (page, name) => page.getByRole('region', { name, exact: true });

/** Lets the page paint, and with `SCREENSHOTS=1` leaves a picture of it for a person to look at. */
export async function shoot(page, name, options = {}) {
  await page.evaluate(() => document.fonts.ready.then(() => new Promise(requestAnimationFrame)));
  if (process.env.SCREENSHOTS) await page.screenshot({ path: test.info().outputPath(`${name}.png`), ...options });
}

export async function expectAccessible(page, options = {}) {
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? '/* It is there already. */' : undefined;
  // By default axe also opens a second tab, for frames, and describes each element that passes.
  const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ['violations'], ...options });
  const { violations } = await axe.analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}

export const SCREENS = { desk: { width: 1440, height: 900 }, phone: { width: 360, height: 740 } };

/** The page fits its screen and passes axe. Colours, the slowest to check, are judged on a desk, in both themes. */
export async function expectGoodLooks(page, screen, name) {
  await shoot(page, name, { fullPage: true });
  expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(SCREENS[screen].width);
  await expectAccessible(page, { rules: { 'color-contrast': { enabled: screen === 'desk' } } });
  if (screen !== 'desk') return;
  await page.emulateMedia({ colorScheme: 'dark' });
  await shoot(page, `${name}-dark`, { fullPage: true });
  await expectAccessible(page, { runOnly: ['color-contrast', 'link-in-text-block'] });
  await page.emulateMedia({ colorScheme: 'light' });
}

/** The bodies of the page's POSTs from now on. */
export function postsOf(page) {
  const bodies = [];
  page.on('request', (request) => request.method() === 'POST' && bodies.push(request.postDataJSON()));
  return bodies;
}
