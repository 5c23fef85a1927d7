// Takes the manual's pictures from the demo. `npm run pictures` takes them all, and `npm run pictures -- wall keep` only those.
import { launch, ROOT } from '@/test/support/launch';
import { chromium, type Locator, type Page } from '@playwright/test';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findChromium, QUIET_BROWSER_FLAGS } from './find-chromium.js';

const DESK = { width: 1200, height: 2600 };
const MARGIN = 8;
const SETTLE_MS = 1500;

const panel = (page: Page, name: string | RegExp): Locator => page.getByRole('region', { name, exact: true });
const press = (page: Page, name: string | RegExp): Promise<void> => page.getByRole('button', { name }).first().click();
const follow = (page: Page, name: string | RegExp): Promise<void> => page.getByRole('link', { name }).first().click();

/** The name would otherwise be that of whoever takes the pictures. */
async function signedDialog(page: Page): Promise<Locator> {
  await page.getByLabel('Your name, for the audit').fill('On call');
  return page.getByRole('dialog');
}

/** Each opens its page, and gives the parts that its picture must hold. */
const SCENES: Record<string, (page: Page) => Promise<Locator[]>> = {
  async board(page) {
    await page.setViewportSize({ ...DESK, width: 1400 });
    await page.goto('/boards/default');
    await page.getByRole('button', { name: 'Try one first' }).waitFor();
    await page.getByRole('progressbar').waitFor({ state: 'detached' });
    return [page.getByRole('heading', { level: 1 }), panel(page, 'Verdict'), panel(page, 'Running')];
  },
  async report(page) {
    await page.goto('/report');
    return [panel(page, 'Summary'), panel(page, /^Waiting for you/)];
  },
  async keep(page) {
    await page.goto('/boards/default');
    await press(page, /^Keep…/);
    await page.getByText('Hermes will not take it').waitFor();
    return [await signedDialog(page)];
  },
  async limits(page) {
    await page.goto('/settings');
    await press(page, 'Propose limits');
    await page.getByRole('dialog').locator('pre').waitFor();
    return [await signedDialog(page)];
  },
  async steps(page) {
    await page.goto('/boards/default');
    await follow(page, 'Make the checkout test pass');
    await page.getByText('Last did something new').waitFor();
    return [panel(page, 'Steps')];
  },
  async triage(page) {
    await page.goto('/triage');
    return [page.getByRole('group', { name: /key was rejected/ })];
  },
  async spend(page) {
    await page.goto('/spend?window=7d');
    await page.locator('.recharts-bar').first().waitFor();
    return [page.getByLabel('Totals'), panel(page, 'By day'), panel(page, 'What changed')];
  },
  async wave(page) {
    const { waves } = await (await page.request.get('/api/boards/research/waves')).json();
    await page.goto(`/boards/research/waves/${waves.find(({ kind }: { kind: string }) => kind === 'swarm').root}`);
    return [page.getByRole('link', { name: /^Waves of/ }), panel(page, 'Graph')];
  },
  async alerts(page) {
    await page.goto('/settings');
    await press(page, 'Hermes chat');
    await page.getByLabel('Send to').fill('telegram');
    await page.getByLabel('Daily digest at').fill('09:00');
    await press(page, 'Add a sender');
    await page.getByLabel('Platform, sender').fill('telegram');
    await page.getByLabel('Sender id').fill('123456789');
    await page.getByLabel('Name, sender').fill('On call');
    await page.getByLabel('Role').selectOption('operator');
    return [panel(page, 'Who is told'), panel(page, 'Who may answer in a chat')];
  },
  async ping(page) {
    await page.goto('/settings');
    await page.getByLabel('Address to ping').fill('https://ping.example.com/lapsewatch');
    return [panel(page, 'Who is told')];
  },
  async wall(page) {
    await page.setViewportSize({ width: 1200, height: 675 });
    await page.goto('/wall');
    await page.getByText('Make the checkout test pass').first().waitFor();
    return [page.getByRole('main')];
  },
};

async function shoot(page: Page, parts: Locator[], path: string): Promise<void> {
  for (const part of parts) await part.waitFor();
  await page.mouse.move(0, 0);
  await page.evaluate(() => (document.activeElement as HTMLElement | null)?.blur());
  await page.waitForTimeout(SETTLE_MS);
  const boxes = (await Promise.all(parts.map((part) => part.boundingBox()))).filter((box) => box !== null);
  const margin = parts.length > 1 ? MARGIN : 0;
  const x = Math.max(0, Math.min(...boxes.map((box) => box.x)) - margin);
  const y = Math.max(0, Math.min(...boxes.map((box) => box.y)) - margin);
  const width = Math.max(...boxes.map((box) => box.x + box.width)) + margin - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) + margin - y;
  await page.screenshot({ path, clip: { x, y, width, height } });
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENES);
const folder = mkdtempSync(join(tmpdir(), 'lapsewatch-pictures-'));
const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET_BROWSER_FLAGS });
const demo = await launch(folder, ['--demo']);
try {
  for (const name of names) {
    const scene = SCENES[name];
    if (!scene) throw new Error(`The pictures are ${Object.keys(SCENES).join(', ')}.`);
    const page = await browser.newPage({ baseURL: demo.url, viewport: DESK, locale: 'en-GB', timezoneId: 'UTC' });
    await shoot(page, await scene(page), join(ROOT, 'docs/pictures', `${name}.png`));
    await page.close();
    console.log(`docs/pictures/${name}.png`);
  }
} finally {
  await browser.close();
  await demo.stop('SIGTERM');
  rmSync(folder, { recursive: true, force: true });
}
