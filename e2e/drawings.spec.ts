import { ending } from '@/lib/demo/sim-endings';
import { swarm } from '@/lib/demo/sim-waves';
import { unixNow } from '@/lib/monitor/clock';
import { attempt, calling, ended, running } from '@/test/support/stories';
import { expect, expectAccessible, panel, shoot, test } from './fixtures';

/** Runs in the page. The titles of the bars that another covers. */
function coveredBars(bars) {
  const boxes = bars.map((bar) => bar.firstElementChild.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom && b.top < a.bottom;
  return bars
    .filter(
      (_, index) => boxes[index].height < 3 || boxes.some((box, other) => other !== index && meet(box, boxes[index])),
    )
    .map(({ title }) => title);
}

test('a timeline hides no failed or live run, and its legend and axis say what is drawn', async ({ page, site }) => {
  const now = unixNow();
  const { board, home } = site;
  const [busy, old] = [home.board('busy'), home.board('old')];
  for (let worker = 0; worker < 8; worker += 1)
    ended(board, now - 1200, worker ? ending.completed() : ending.exit(1), { seconds: 1500 });
  for (let worker = 0; worker < 20; worker += 1) running(board, now);
  running(board, now, { age: 3000, silent: 2400, title: 'Nearly lost' });
  running(board, now, { age: 1500, silent: 1000, title: 'Says little' });
  for (const how of [ending.wedged, ending.exit(75)])
    ended(board, now - 100, how, { seconds: 600, assignee: 'writer' });
  home.together(() => {
    ended(busy, now - 3000, ending.exit(1), { title: 'The early crash' });
    for (let card = 0; card < 405; card += 1) ended(busy, now - card * 5, ending.completed(), { seconds: 4 });
  });
  const brief = swarm(old, 'long ago', now - 3 * 86400, ['One']);
  attempt(old, brief.workers[0], now - 3 * 86400 + 40, ending.completed(), 20);
  const { url } = await site.serve();
  const timeline = panel(page, 'Timeline');

  await page.goto(`${url}/boards/default`);
  await expect(timeline.locator('.timeline-run')).toHaveCount(32);
  await shoot(page, 'timeline', { fullPage: true });
  expect(await timeline.locator('.timeline-run').evaluateAll(coveredBars)).toEqual([]);
  const fillOf = (mark) => mark.first().evaluate(({ style }) => style.background);
  const fills = [];
  for (const [name, title] of [
    ['At risk', 'Nearly lost'],
    ['Quiet', 'Says little'],
    ['Silently reclaimed', 'hour of silence'],
    ['Rate limited', 'exit 75'],
  ]) {
    fills.push(await fillOf(timeline.getByTitle(title).locator('div')));
    expect(await fillOf(timeline.getByRole('listitem').filter({ hasText: name }).locator('span'))).toBe(fills.at(-1));
  }
  expect(new Set(fills.map((fill) => /--[\w-]+/.exec(fill)[0])).size).toBe(4);

  await page.goto(`${url}/boards/busy`);
  await expect(timeline.getByTitle('The early crash')).toHaveCount(1);
  await expect(timeline).toContainText('The newest 400 runs, and earlier lost ones');

  await page.goto(`${url}/boards/old/waves/${brief.root}`);
  const labels = timeline.locator('.timeline-axis > *');
  await expect(labels).toHaveText(Array(3).fill(/^\d+ \w+,? .*\d\d:\d\d:\d\d$/));
  expect(new Set(await labels.allTextContents()).size).toBe(3);
});

test('a wave names what holds it up beside a button, and its graph opens on the trouble', async ({ page, site }) => {
  const now = unixNow();
  const { board, home } = site;
  const start = (id, silent) => {
    board.claim(id, now - 3000);
    board.beat(id, now - silent);
    board.renewLease(id, now);
  };
  const large = swarm(
    board,
    'large',
    now - 3000,
    Array.from({ length: 30 }, (_, index) => `Part ${index}`),
  );
  large.workers.slice(20).forEach((id, index) => start(id, index === 3 ? 1000 : 0));
  calling(site, now, { id: large.workers[27], age: 3000 });
  start(swarm(board, 'silent', now - 3000, ['Says nothing']).workers[0], 2400);
  swarm(home.board('stalled'), 'stalled', now - 3000, ['Never starts']);
  const paused = swarm(home.board('paused'), 'paused', now, ['Parked']);
  const { url, post } = await site.serve();
  await page.goto(`${url}/waves`);
  const row = (goal) =>
    panel(page, 'Jobs of several cards')
      .getByRole('listitem')
      .filter({ hasText: `Swarm: ${goal}` });
  await expect(row('large')).toContainText('Held up by Part 27');
  await post('/api/pauses', { scope: 'wave', board: 'paused', cardId: paused.root, name: 'on call' });
  await expect(row('paused')).toContainText(/Held up by a pause on Parked · paused by on call/);
  await expect(row('large').getByRole('img', { name: '1 in trouble' })).toBeVisible();
  await expect(row('large').getByRole('button')).toHaveText('Pause…');
  await expect(row('silent')).toContainText(/Held up by Says nothing.*lost in/);
  await expect(row('stalled')).toContainText('Held up by the dispatcher');
  await expect(row('stalled').getByRole('link', { name: 'Look' })).toHaveAttribute('href', /tab=dispatcher/);
  await shoot(page, 'waves', { fullPage: true });
  await expectAccessible(page);
  await row('silent').getByRole('button', { name: 'Keep…' }).click();
  await expect(page.getByRole('dialog')).toContainText('Keep “Says nothing”');

  let arrive;
  const arrival = new Promise((resolve) => (arrive = resolve));
  await page.route('**/_next/static/**/*.js', async (route) => {
    const response = await route.fetch();
    if (/timeline-lane|rankdir/.test(await response.text())) await arrival;
    await route.fulfill({ response });
  });
  await page.goto(`${url}/boards/default/waves/${large.root}`, { waitUntil: 'commit' });
  for (const name of ['Graph', 'Timeline']) await expect(panel(page, name).getByRole('status')).toHaveText('Loading');
  arrive();
  const graph = panel(page, 'Graph');
  for (const title of ['Swarm: large', 'Part 27', 'Part 23'])
    await expect(graph.getByTitle(title)).toBeInViewport({ ratio: 1 });
  await shoot(page, 'wave', { fullPage: true });

  for (const id of large.workers.slice(0, 20)) attempt(board, id, unixNow(), ending.question('Which one?'));
  await expect(graph.locator('[data-status=blocked]')).toHaveCount(20);
  for (const title of ['Swarm: large', 'Part 27']) await expect(graph.getByTitle(title)).toBeInViewport({ ratio: 1 });
  await shoot(page, 'wave-of-trouble', { fullPage: true });
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});
