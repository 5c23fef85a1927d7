import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { paidRun } from '@/test/support/stories';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

test('Spend shows a plan’s windows, and the day’s budget beside the month’s', async ({ page, site }) => {
  const now = unixNow();
  paidRun(site, now - 3600, ending.completed(), 900_000, { model: { name: 'model-plan', price: 0, isInPlan: true } });
  paidRun(site, now - 5, ending.completed(), 2_500_000);
  const window = (label, used_percent, seconds) => ({
    ...{ label, used_percent },
    resets_at: new Date((now + seconds) * 1000).toISOString(),
  });
  const windows = [window('Current session', 100, 7200), window('Current week', 62, 300_000)];
  const standIn = join(site.folder, 'stand-in');
  const answer = JSON.stringify({ provider: 'anthropic', plan: 'Max', windows });
  writeFileSync(standIn, `#!/bin/sh\necho '${answer}'\n`, { mode: 0o755 });
  site.settings({
    hermes_command: standIn,
    budget: { usd: 500, day_usd: 40 },
    guardrails: { plan_percent: 90, pause: ['plan'] },
  });
  const { url } = await site.serve();
  await page.goto(`${url}/spend`);

  await expect(panel(page, 'Plans')).toContainText(
    /Current sessionunknown.*also says for 1%.*62% used.*Pauses at 90%/,
    {
      timeout: 45_000,
    },
  );
  await expect(panel(page, 'Totals')).toContainText(/This month’s budget.*of \$500.*Today’s budget.*of \$40/);
  await expectAccessible(page);
  await shoot(page, 'plans');
});
