import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { asking, calling, ended, paidRun, rejectedKey, running } from '@/test/support/stories';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

test('a commit from another process reaches an open page, which counts down and then calms', async ({ page, site }) => {
  await page.goto((await site.serve()).url);
  await expect(panel(page, 'Verdict')).toContainText('All clear');
  await expect(page).toHaveTitle(/^OK/);
  await expectAccessible(page);
  await page.evaluate(() => (window.isFirstLoad = true));

  running(site.board, unixNow(), { title: 'Steady' });
  const id = running(site.board, unixNow(), { title: 'Slipping away', age: 3000, silent: 2400 });
  const first = panel(page, 'Running').getByRole('listitem').first();
  await expect(first).toContainText(/At risk\s*Slipping away.*last beat 40m ago.*lost in/);
  await expect(panel(page, 'Verdict').getByRole('listitem')).toContainText(/Slipping away.*silent 40m · lost in/);
  const countdown = first.getByText(/^\d+m \d\ds$/);
  await expect(countdown).not.toHaveText(await countdown.innerText());
  await expect(page).toHaveTitle(/^ACT/);
  await expect(page.locator('link[rel=icon]')).toHaveAttribute('href', '/icons/act.svg');

  site.board.beat(id, unixNow());
  await expect(panel(page, 'Verdict')).toContainText('2 runs are beating');
  expect(await page.evaluate(() => window.isFirstLoad)).toBe(true);
});

test('"since my last visit" counts only what happened after it', async ({ page, context, site }) => {
  ended(site.board, unixNow() - 600, ending.stale, { title: 'Before' });
  const address = `${(await site.serve()).url}/boards/default?window=visit&tab=reclaims`;
  await page.goto(address);
  await expect(page.getByRole('tabpanel')).toContainText('first visit');
  await page.goto('about:blank');
  ended(site.board, unixNow(), ending.stale, { title: 'After' });
  const next = await context.newPage();
  await next.goto(address);
  await expect(panel(next, 'Silent reclaims').getByRole('link')).toHaveText(['After']);
});

test('a card page shows attempts, gaps, cost, relatives and folded heartbeats, and its text stays text', async ({
  page,
  site,
}) => {
  const { board } = site;
  const [now, markup] = [unixNow(), '<img src=x onerror="throw 1"> & **bold**'];
  const id = board.card(markup, now - 9000, {
    body: markup,
    parents: [board.card('The parent', now, { status: 'done' })],
  });
  board.claim(id, now - 9000);
  board.beat(id, now - 8940, now - 8400);
  board.end(id, now - 4740, ending.wedged);
  paidRun(site, now - 100, ending.completed({ changed_files: ['a.ts'] }), 250_000, { id });
  board.comment(id, now, 'lead', markup);
  await page.goto(`${(await site.serve()).url}/boards/default/cards/${id}`);

  await expect(page.getByRole('heading', { level: 1 })).toHaveText(markup);
  await expect(panel(page, 'Attempts').getByRole('listitem')).toHaveText([
    /Finished250K tokens · \$1\.00/,
    /Reclaimed after an hour of silence.*about 113K tokens \(estimate\).*10 heartbeats, longest silence 1h 1m15× class/,
  ]);
  await expect(panel(page, 'Events')).toContainText('heartbeat10 times in 9m');
  await expect(panel(page, 'Parents')).toContainText('The parent');
  await expect(panel(page, 'Comments')).toContainText(markup);
  await expect(panel(page, 'Handoff')).toContainText('Answers 1 of 4');
  await expect(page.locator('main img')).toHaveCount(0);
  await expectAccessible(page);
});

test('a double click unblocks one card once', async ({ page, site }) => {
  const ids = [rejectedKey(site.board, unixNow() - 60), rejectedKey(site.board, unixNow() - 30)];
  await page.goto((await site.serve()).url);
  await page.getByRole('button', { name: 'Unblock', exact: true }).first().dblclick({ delay: 100 });
  await expect(page.getByRole('status', { name: 'Trial' }).first()).toContainText('Ready');
  expect(ids.map((id) => site.board.row(id).status)).toEqual(['ready', 'blocked']);
});

test('an unreadable board says so, and recovers by itself', async ({ page, site }) => {
  asking(site.board, unixNow());
  calling(site, unixNow(), { isLooping: false });
  site.board.db.pragma('journal_mode = delete');
  const good = readFileSync(site.board.file);
  await page.goto((await site.serve()).url);
  await expect(page).toHaveTitle(/^ACT/);
  writeFileSync(site.board.file, 'x'.repeat(good.length));
  await expect(panel(page, 'Verdict')).toContainText(/Unknown.*not a SQLite database/);
  await expect(panel(page, 'Running').getByRole('listitem')).toHaveText(/^Unknown/);
  await expect(page.getByTestId('freshness')).not.toContainText('Live');
  await expect(page.locator('main').locator('.text-ok, .bg-ok')).toHaveCount(0);
  await expectAccessible(page);
  writeFileSync(site.board.file, good);
  await expect(page).toHaveTitle(/^ACT/);
});

test('a stream whose packets stop, with its socket still open, goes stale and then recovers', async ({
  page,
  site,
}) => {
  const { port } = await site.serve();
  let isDropping = false;
  const relay = createServer((near) => {
    const far = connect(Number(port), '127.0.0.1');
    near.pipe(far);
    far.on('data', (bytes) => isDropping || near.write(bytes));
    for (const socket of [near, far])
      socket.on('error', () => undefined).on('close', () => [near, far].forEach((end) => end.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  await page.goto(`http://127.0.0.1:${relay.address().port}`);
  await expect(page.getByTestId('freshness')).toContainText('Live');

  isDropping = true;
  await expect(page.getByText('This page is stale')).toBeVisible({ timeout: 30_000 });
  await expect(page.getByText('All clear')).toBeHidden();
  isDropping = false;
  await expect(panel(page, 'Verdict')).toContainText('All clear', { timeout: 40_000 });
  relay.close();
});

test('a hidden tab gives its stream up and keeps its verdict by polling', async ({ page, site }) => {
  await page.goto((await site.serve()).url);
  await expect(page).toHaveTitle(/^OK/);
  const closed = page.waitForEvent('requestfailed', (request) => request.url().includes('/api/stream'));
  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await closed;
  asking(site.board, unixNow());
  await expect(page).toHaveTitle(/^ACT/);
});

test('a beating run three minutes from its cap comes first among 40, and is named', async ({ page, site }) => {
  for (let card = 0; card < 40; card += 1) running(site.board, unixNow(), { age: 800, silent: card % 2 ? 0 : 700 });
  running(site.board, unixNow(), { title: 'Nearly out of time', age: 420, max_runtime_seconds: 600 });
  await page.goto((await site.serve()).url);
  await expect(panel(page, 'Verdict').getByRole('listitem').first()).toContainText(
    /Nearly out of time.*is near its runtime cap/,
  );
  await expect(panel(page, 'Running').getByRole('listitem').first()).toContainText(/Near its cap\s*Nearly out of time/);
});

test('nothing counts down while Hermes is paused', async ({ page, site }) => {
  running(site.board, unixNow(), { age: 3000, silent: 2400 });
  writeFileSync(join(site.home.root, 'ESTOP'), '');
  await page.goto((await site.serve()).url);
  await expect(panel(page, 'Running')).toContainText('reclaim: paused');
  await expect(page.getByText(/\d+m \d\ds|any moment/)).toHaveCount(0);
});

test('a card shows its result, and every one of 230 comments can be reached', async ({ page, site }) => {
  const id = site.board.card('Talked about', unixNow(), { status: 'done', result: 'Shipped in 4.2' });
  for (let count = 1; count <= 230; count += 1) site.board.comment(id, unixNow(), 'lead', `Remark ${count}.`);
  await page.goto(`${(await site.serve()).url}/boards/default/cards/${id}`);
  await expect(panel(page, 'Result')).toContainText('Shipped in 4.2');
  const older = page.getByRole('button', { name: 'Load older comments' });
  await expect(older, 'what it loads would be folded away').toBeHidden();
  await panel(page, 'Comments')
    .getByRole('button', { name: /^Show \d+ more/ })
    .click();
  await older.click();
  await expect(panel(page, 'Comments').getByRole('listitem').last()).toContainText('Remark 1.');
});

test('the tonight line says what no limit would stop, until it is dismissed for good', async ({ page, site }) => {
  site.settings({ guardrails: { run_usd: 5 } });
  const { url, get } = await site.serve();
  const { gaps } = (await get('/api/boards/default')).cover;
  await page.goto(url);
  await expect(panel(page, 'Tonight')).toContainText(gaps.find(({ key }) => key).text);
  await shoot(page, 'tonight');
  await page.getByRole('button', { name: 'Dismiss for good' }).click();
  await page.reload();
  await expect(page.getByRole('tab', { name: 'Dispatcher' })).toBeVisible();
  await expect(panel(page, 'Tonight')).toBeHidden();
});
