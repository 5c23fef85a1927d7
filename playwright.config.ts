import { defineConfig } from '@playwright/test';
import { findChromium, QUIET_BROWSER_FLAGS } from './scripts/find-chromium.js';

export default defineConfig({
  testDir: 'e2e',
  fullyParallel: true,
  workers: 2,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    timezoneId: 'UTC',
    locale: 'en-GB',
    launchOptions: { executablePath: findChromium(), args: QUIET_BROWSER_FLAGS },
  },
});
