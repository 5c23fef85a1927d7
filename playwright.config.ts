import { defineConfig } from '@playwright/test';
import { findChromium, QUIET_BROWSER_FLAGS } from './scripts/find-chromium.js';
import { scratchFolder } from './scripts/scratch-folder.js';

process.env.TMPDIR = scratchFolder();

export default defineConfig({
  testDir: 'e2e',
  fullyParallel: true,
  workers: 2,
  reporter: 'list',
  // Generous, since other suites run beside this one. Only a failing test waits so long.
  timeout: 300_000,
  expect: { timeout: 40_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    timezoneId: 'UTC',
    locale: 'en-GB',
    launchOptions: { executablePath: findChromium(), args: QUIET_BROWSER_FLAGS },
  },
});
