import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/**
 * The browser for tests: the setting, else one on PATH, else undefined, which means Playwright's own.
 * @type {() => string | undefined}
 */
export function findChromium() {
  if (process.env.CHROMIUM_PATH) return process.env.CHROMIUM_PATH;
  const folders = (process.env.PATH ?? '').split(delimiter);
  // The headless shell draws no window around each page, which halves the browser's work.
  return ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((file) => existsSync(file));
}

export const QUIET_BROWSER_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];
