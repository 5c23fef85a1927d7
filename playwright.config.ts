import { defineConfig } from '@playwright/test';
import { findChromium, QUIET_BROWSER_FLAGS } from './scripts/find-chromium.js';
import { scratchFolder } from './scripts/scratch-folder.js';

process.env.TMPDIR = scratchFolder();

export default defineConfig({
  testDir: 'e2e',
  fullyParallel: true,
  // Most tests spend some of their time waiting for a timer.
  workers: 3,
  reporter: 'list',
  // Generous, since other suites run beside this one. Only a failing test waits so long.
  timeout: 300_000,
  expect: { timeout: 40_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    timezoneId: 'UTC',
    locale: 'en-GB',
    reducedMotion: 'reduce',
    // Each test's server would gzip every script anew. looks.spec.ts takes them as a browser does.
    extraHTTPHeaders: { 'Accept-Encoding': 'identity' },
    launchOptions: { executablePath: findChromium(), args: [...QUIET_BROWSER_FLAGS, '--disable-gpu'] },
  },
});
