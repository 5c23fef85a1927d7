import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { calling, ended, paidRun, rejectedKey, running } from '@/test/support/stories';
import { rmSync } from 'node:fs';
import { expect, expectAccessible, shoot, test } from './fixtures';

const SCREENS = { '720p': [1280, 720], '1080p': [1920, 1080], '4k': [3840, 2160], portrait: [1080, 1920] };
const OTHER_SCREENS = ['1440x900', '1920x1200', '1024x768', '1200x1600', '2520x1080'];
/** From 9:16 to 21:9, in steps of a sixteenth. */
const SHAPES = Array.from({ length: 29 }, (_, step) => [540 + step * 60, 960]);

/** Runs in the page. Names whatever scrolls, overlaps, leaves the screen or its row, or is too small to read from 4 m. */
function faultsOnScreen() {
  const faults = [];
  const wall = document.querySelector('main');
  const smallest = 0.04 * Math.min(innerWidth, innerHeight, (9 / 16) * Math.max(innerWidth, innerHeight));
  for (const element of [document.documentElement, wall, ...wall.querySelectorAll('li, dl, .wall-calm')]) {
    if (element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1)
      faults.push(`overflows: ${element.tagName}`);
  }
  const parts = [...wall.querySelectorAll('h1, dl > div, li, p, .timeline-lane, .timeline-axis > *, .wall-footer > *')]
    .filter((element) => element.checkVisibility())
    .map((element) => ({ text: element.textContent, box: element.getBoundingClientRect() }));
  for (const [index, { text, box }] of parts.entries()) {
    for (const other of parts.slice(index + 1)) {
      const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
      const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
      if (across > 1 && down > 1) faults.push(`overlap: ${text} / ${other.text}`);
    }
  }
  for (const element of wall.querySelectorAll('*')) {
    if (![...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE)) continue;
    const { right, bottom } = element.getBoundingClientRect();
    if (right > innerWidth || bottom > innerHeight) faults.push(`off screen: ${element.textContent}`);
    if (parseFloat(getComputedStyle(element).fontSize) < smallest - 0.01)
      faults.push(`too small: ${element.textContent}`);
    if (!element.closest('li, .wall-calm') && element.scrollWidth > element.clientWidth)
      faults.push(`cut: ${element.textContent}`);
  }
  return faults;
}

async function expectReadable(page, state) {
  for (const [screen, [width, height]] of Object.entries(SCREENS)) {
    await page.setViewportSize({ width, height });
    await shoot(page, `wall-${state}-${screen}`);
    expect(await page.evaluate(faultsOnScreen), screen).toEqual([]);
  }
  await expectAccessible(page);
}

async function expectEveryShape(page, state, more = async () => {}) {
  for (const [width, height] of [...OTHER_SCREENS.map((size) => size.split('x').map(Number)), ...SHAPES]) {
    const size = `${width}x${height}`;
    await page.setViewportSize({ width, height });
    if (OTHER_SCREENS.includes(size)) await shoot(page, `${state}-${size}`);
    expect.soft(await page.evaluate(faultsOnScreen), size).toEqual([]);
    await more(size);
  }
  await expectReadable(page, state);
}

function calm(site) {
  for (const age of [600, 1500]) calling(site, unixNow(), { age, isLooping: false });
  paidRun(site, unixNow(), ending.completed(), 4_600_000);
}

test('calm: what is running, finished and spent, with nothing fetched from elsewhere', async ({ page, site }) => {
  calm(site);
  const { url } = await site.serve();
  const origins = new Set();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${url}/wall`);
  await expect(page.getByRole('heading')).toHaveText('All clear');
  await expect(page.getByRole('definition')).toHaveText(['2', '0', '0/24h', '0/24h', '$20.40']);
  await expect(page.locator('.timeline-run')).toHaveCount(3);
  await expectReadable(page, 'calm');
  expect([...origins]).toEqual([url]);
});

test('crowded: the five worst, counted down by the server’s clock, with titles and money optional', async ({
  page,
  site,
}) => {
  calm(site);
  const second = site.home.board('second', { name: 'A second board with a long name' });
  for (let card = 0; card < 40; card += 1)
    rejectedKey(site.board, unixNow() - 600, { assignee: card % 2 ? 'coder' : 'writer' });
  for (let card = 0; card < 26; card += 1) {
    running(second, unixNow(), {
      title: `Secret ${'and very long '.repeat(card % 3 ? 1 : 20)}title`,
      age: 3000,
      silent: 2370 - card * 10,
    });
  }
  const { url } = await site.serve();
  await page.clock.install({ time: Date.now() + 5 * 3_600_000 });
  await page.goto(`${url}/wall`);
  await expect(page.getByRole('heading')).toHaveText('ACT: 28 problems need you');
  await expect(page.getByRole('listitem')).toHaveCount(5);
  await expect(page.getByRole('listitem').first()).toContainText(/At risk: Secret.*in (20|19)m \d\ds/);
  await expect(page.getByText('+23 more')).toBeVisible();
  await expect(page.locator('li[data-tone]'), 'only the worst is solid').toHaveCount(1);
  await expectReadable(page, 'crowded');

  for (const query of ['hide=titles&hide=money', 'hide=titels']) {
    await page.goto(`${url}/wall?${query}`);
    await expect(page.getByText('Tokens today')).toBeVisible();
    await expect(page.getByRole('heading')).toContainText('ACT');
    await expect(page.getByRole('main')).not.toContainText(/Secret|\$/);
  }
  await page.goto(`${url}/wall?board=default`);
  await expect(page.getByRole('heading')).toHaveText('ACT: 2 problems need you');
});

test('every shape from 9:16 to 21:9 holds a calm wall of many profiles, and a full one with pauses', async ({
  page,
  site,
}) => {
  const now = unixNow();
  const name = 'A board whose name goes on for a very long time indeed';
  const second = site.home.board('second', { name });
  for (let profile = 0; profile < 10; profile += 1)
    for (let run = 0; run < 3; run += 1)
      ended(site.board, now - 300 - run * 200, ending.completed(), { seconds: 900, assignee: `profile-${profile}` });
  paidRun(site, now, ending.completed(), 22_000_000);
  const server = await site.serve();
  await page.goto(`${server.url}/wall`);
  await expect(page.locator('.timeline-lane')).toHaveCount(8);
  await expect(page.locator('.timeline-run')).toHaveCount(31);
  await expect(page.getByText('now', { exact: true })).toBeInViewport();
  await expectEveryShape(page, 'lanes');

  for (const assignee of ['coder', 'writer']) rejectedKey(second, now - 600, { assignee });
  running(second, now, { title: 'A long title '.repeat(12), age: 3000, silent: 2400 });
  for (let card = 0; card < 120; card += 1) running(site.board, now, { age: 1500, silent: 1000 });
  const by = 'The person who is on call for the platform';
  await expect(page.getByRole('heading')).toHaveText('ACT: 3 problems need you');
  for (const target of [
    { scope: 'board', board: 'second' },
    { scope: 'profile', profile: 'reviewer' },
  ]) {
    const body = { ...target, name: by, note: 'A long note '.repeat(12), until: now + 3 * 86400 };
    expect((await server.post('/api/pauses', body)).ok).toBe(true);
  }
  const { key, text } = (await server.get('/api/boards/second')).conditions.find(({ kind }) => kind === 'credentials');
  expect((await server.post('/api/boards/second/acknowledge', { key, seconds: 3600, name: by })).ok).toBe(true);
  await expect(page.locator('.wall-pause')).toHaveCount(2);
  await expect(page.getByRole('heading')).toHaveText('ACT: 2 problems need you');
  await expect(page.getByText(/more to watch/)).toBeVisible();
  await expectEveryShape(page, 'full');

  await page.goto(`${server.url}/wall?board=second`);
  const cause = page.getByRole('listitem').filter({ hasText: 'Seen by' }).getByText(text, { exact: true });
  await expect(cause).toBeVisible();
  await expectEveryShape(page, 'seen', async (size) => {
    const hiddenLines = await cause.evaluate((own) =>
      Math.round((own.scrollHeight - own.clientHeight) / parseFloat(getComputedStyle(own).lineHeight)),
    );
    expect.soft(hiddenLines, size).toBe(0);
  });
});

test('the demo, with the longest footer', async ({ page, crowded: { url } }) => {
  await page.goto(`${url}/wall`);
  await expect(page.getByText(/more \(\d+ to watch\)/)).toBeVisible();
  await expectReadable(page, 'demo');
});

test('empty', async ({ page, site }) => {
  await page.goto(`${(await site.serve()).url}/wall`);
  await expect(page.getByText('Nothing is running')).toBeVisible();
  await expectReadable(page, 'empty');
});

test('failed: an unreadable or missing board is never an all clear', async ({ page, site }) => {
  calm(site);
  const { url } = await site.serve();
  await page.goto(`${url}/wall`);
  await expect(page.getByRole('heading')).toHaveText('All clear');
  rmSync(site.board.file);
  await expect(page.getByRole('heading')).toHaveText('1 board cannot be read');
  await expect(page.getByRole('definition')).toHaveText(Array(5).fill('unknown'));
  await expectReadable(page, 'failed');

  site.home.board('healthy');
  await page.goto(`${url}/wall?board=healthy&board=misspelt`);
  await expect(page.getByRole('listitem')).toHaveText(/There is no such boardmisspelt/);
});

test('stale: it outlives a killed server, and is still signed in when the server is back', async ({ page, site }) => {
  calm(site);
  const token = site.token('wall', 'viewer');
  const first = await site.serve();
  await page.goto(`${first.url}/wall?token=${token}`);
  await expect(page.getByRole('heading')).toHaveText('All clear');

  await first.stop('SIGKILL');
  await expect(page.getByRole('heading')).toContainText('STALE', { timeout: 30_000 });
  await expectReadable(page, 'stale');

  rejectedKey(site.board, unixNow());
  await site.serve(['--port', first.port]);
  await expect(page.getByRole('heading')).toHaveText('ACT: 1 problem needs you');
});

test('it asks to keep the screen awake, and reloads when the server has a new build', async ({ page, site }) => {
  await page.addInitScript(() => (navigator.wakeLock.request = async (type) => void (window.lockType = type)));
  await page.goto(`${(await site.serve()).url}/wall`);
  await expect.poll(() => page.evaluate(() => window.lockType)).toBe('screen');

  const body = `event: pulse\ndata: ${JSON.stringify({ build: 'newer', nowMs: Date.now(), boards: [] })}\n\n`;
  await page.route('**/api/stream*', (route) => route.fulfill({ contentType: 'text/event-stream', body }), {
    times: 1,
  });
  const reloaded = page.waitForEvent('load');
  await page.evaluate(() => void setTimeout(() => document.dispatchEvent(new Event('visibilitychange'))));
  await reloaded;
  await expect(page.getByRole('heading')).toHaveText('All clear');
});

test('it keeps its verdict when the timeline’s code does not arrive, and fetches it later', async ({ page, site }) => {
  calm(site);
  let isCutOff = true;
  await page.route('**/_next/static/**/*.js', async (route) => {
    const response = await route.fetch();
    await (isCutOff && (await response.text()).includes('The newest ') ? route.abort() : route.fulfill({ response }));
  });
  await page.goto(`${(await site.serve()).url}/wall`);
  await expect(page.getByText('Part of this page did not load')).toBeVisible();
  await expect(page.getByRole('heading')).toHaveText('All clear');

  isCutOff = false;
  await page.waitForEvent('load');
  await expect(page.locator('.wall-calm [inert]')).toBeVisible();
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});
