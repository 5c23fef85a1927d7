import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { Site } from '@/test/support/site';

export { expect };

/** Each test gets a Hermes home of its own, and fails on any uncaught error in its page. */
export const test = base.extend({
  site: async ({ page }, provide) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    const site = new Site();
    await provide(site);
    await site.remove();
    expect(errors).toEqual([]);
  },
});

export const panel = (page, name) => page.getByRole('region', { name, exact: true });

export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}
