import { comeToGate } from '@/lib/demo/sim-gate';
import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { calling, running } from '@/test/support/stories';
import { expect, expectGoodLooks, panel, postsOf, SCREENS, shoot, test } from './fixtures';

const pauses = (page) => page.getByRole('list', { name: 'Pauses' }).getByRole('listitem');
const confirm = (page, name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click();

for (const [screen, viewport] of Object.entries(SCREENS)) {
  test.describe(screen, () => {
    test.use({ viewport });

    test('the demo’s loop is paused and resumed, and its silent run is kept', async ({ page, site }) => {
      const rowOf = (region, title) => panel(page, region).getByRole('listitem').filter({ hasText: title });
      await page.goto(`${(await site.serve(['--demo'])).url}/boards/default`);
      const [loop, silent] = ['Make the checkout test pass', 'Migrate invoices'];

      await expect(rowOf('Verdict', loop).getByRole('button').first()).toHaveText('Pause…');
      await rowOf('Verdict', loop).getByRole('button').first().click();
      await expect(page.getByRole('dialog')).toContainText('1 run will wait');
      await page.getByLabel('Why').fill('Looking at the fixture');
      await expectGoodLooks(page, screen, 'dialog');
      await confirm(page, 'Pause');
      await expect(pauses(page)).toContainText(/is paused by.*until it is resumed.*the fixture.*Spending has stopped/);
      await page.mouse.move(0, 0);
      await expect(rowOf('Verdict', loop)).toHaveCount(1);
      await expect(rowOf('Running', loop)).toContainText(/^Paused/);

      await expect(rowOf('Verdict', silent).getByRole('button').first()).toHaveText('Keep…');
      await rowOf('Verdict', silent).getByRole('button').first().click();
      await expect(page.getByRole('dialog')).toContainText(/one heartbeat.*before .*\d\d:\d\d/);
      await confirm(page, 'Keep');
      await expect(rowOf('Running', silent)).toContainText(/kept by .* until .*\d\d:\d\d.*4\dm.* ago/);
      await page.mouse.move(0, 0);
      await page.reload();
      await expect(rowOf('Running', silent)).toBeVisible();
      await expectGoodLooks(page, screen, 'paused');

      await pauses(page).getByRole('button', { name: 'Resume' }).click();
      await expect(rowOf('Running', loop)).not.toContainText(/^Paus/);
      await expect(rowOf('Running', loop).getByText('Pause…')).toBeVisible();
    });
  });
}

test('a board’s pause names its ungated run, parks its card, and shows on every page and the wall', async ({
  page,
  site,
}) => {
  const board = site.home.board('ops', { name: 'Operations' });
  running(board, unixNow());
  const parked = board.card('Ship it', unixNow() - 5, { assignee: 'coder', status: 'ready' });
  const { url } = await site.serve();
  await page.goto(url);
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Go to' }).fill('pause oper');
  await page.getByRole('option', { name: 'Pause the board Operations' }).click();
  await expect(page.getByRole('dialog')).toContainText(/1 run has no gate.*will finish.*lapsewatch plugin install/);
  await page.getByLabel('Why').fill('Back after lunch');
  await page.getByLabel('How long').selectOption('other');
  await page.getByLabel('The time it ends').fill('2020-01-01T10:00');
  await confirm(page, 'Pause');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('must be in the future');
  await page.getByLabel('How long').selectOption({ index: 1 });
  await confirm(page, 'Pause');
  await expect(page.getByRole('dialog')).toBeHidden();

  for (const path of ['/', '/boards/ops', '/triage', '/waves', '/spend', '/audit', `/boards/ops/cards/${parked}`]) {
    await page.goto(url + path);
    await expect(pauses(page), path).toHaveText([
      /The board Operations is paused by.*until .*\d\d:\d\d, when it ends by itself.*Back after lunch.*has not stopped yet.*1 card is parked/,
    ]);
    await expect(page.getByText(/is paused/), path).toHaveCount(1);
  }
  await expect(panel(page, 'Why it is not moving')).toContainText('Paused by');
  await expect(page.getByRole('button', { name: 'Release' })).toHaveCount(0);

  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.goto(`${url}/wall`);
  const row = page.getByRole('listitem').filter({ hasText: 'is paused' });
  await expect(row).toHaveText([/Operations is paused by.*has not stopped yet · Back after lunch.*until .*\d\d:\d\d/]);
  await shoot(page, 'wall');

  await page.goto(`${url}/boards/default`);
  await expect(panel(page, 'Verdict')).toBeVisible();
  await expect(pauses(page)).toHaveCount(0);
});

test('a run with no gate is stopped when the person chooses so', async ({ page, site }) => {
  running(site.board, unixNow(), { claimer: { host: 'elsewhere' } });
  await page.goto((await site.serve()).url);
  await page.getByRole('button', { name: 'Pause… the board' }).click();
  await page.getByLabel('Stop it instead').check();
  await expect(page.getByRole('dialog')).toContainText('will be stopped');
  const sent = postsOf(page);
  await confirm(page, 'Pause');
  await expect(pauses(page)).toContainText('1 run has no gate and is being stopped');
  expect(sent).toMatchObject([{ scope: 'board', board: 'default', stopsUngated: true }]);
});

test('a limit’s pause waits for a person, once, and resuming names the next limit', async ({ page, site }) => {
  site.settings({ guardrails: { run_usd: 5, pause: ['run_usd'] } });
  const id = running(site.board, unixNow());
  const state = site.home.state('coder');
  state.spend(state.worker(id, unixNow() - 500), 1_200_000, { name: 'model-large', price: 5 });
  comeToGate(site.home.root, 'default', site.board, id, unixNow());
  const { url, get } = await site.serve();
  await page.goto(url);
  await expect(pauses(page)).toHaveText([
    /is paused by the limit per run.*waiting for a person.*used \$6\.00, and its limit is \$5\.00/,
  ]);
  await expect(page.getByText(/is paused/)).toHaveCount(1);
  await page.goto(`${url}/triage`);
  await pauses(page).getByRole('button', { name: 'Resume…' }).click();
  await expect(page.getByLabel('Allow another')).toHaveValue('5');
  await page.getByLabel('Allow another').fill('2');
  const sent = postsOf(page);
  await page.getByRole('button', { name: 'Resume for another $2' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(sent).toMatchObject([{ more: 2 }]);
  expect((await get('/api/pauses')).pauses).toEqual([]);
});

test('a paused loop offers a nudge first, the widest pause leads, and a card shows only its own', async ({
  page,
  site,
}) => {
  site.settings({ guardrails: { pause: ['loop'] } });
  const [loop, healthy] = [true, false].map((isLooping) => calling(site, unixNow(), { isLooping }).id);
  for (const id of [loop, healthy]) comeToGate(site.home.root, 'default', site.board, id, unixNow());
  const { url, post } = await site.serve();
  await page.goto(url);
  await expect(pauses(page)).toContainText('by the loop rule');
  comeToGate(site.home.root, 'default', site.board, loop, unixNow());
  await post('/api/pauses', { scope: 'home' });
  await expect(pauses(page)).toHaveText([/^All work is paused.*stops at the next model call/, /looping/]);
  await shoot(page, 'loop-desk');
  await page.setViewportSize(SCREENS.phone);
  await shoot(page, 'loop-phone');
  await expect(pauses(page).last().locator('.button-primary')).toHaveText('Nudge or stop…');
  await pauses(page).getByRole('button', { name: 'Nudge or stop…' }).click();
  await expect(page.getByRole('dialog')).toContainText('Nudge');

  await page.setViewportSize(SCREENS.desk);
  await page.goto(`${url}/boards/default`);
  const parts = page.locator('.timeline-run[title*="Paused"] > div');
  await expect(parts).toHaveCount(2);
  await expect(parts.first()).toHaveCSS('background-image', 'none');
  await shoot(page, 'loop-board', { fullPage: true });

  await page.goto(`${url}/boards/default/cards/${healthy}`);
  await expect(pauses(page)).toHaveText([/^All work is paused/]);
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.goto(`${url}/wall`);
  await expect(page.getByRole('definition').first()).toHaveText(/^2\s*1 paused$/);
  await shoot(page, 'loop-wall');
});

test('a viewer sees a pause, and gets no button', async ({ page, site }) => {
  running(site.board, unixNow(), { age: 5000, silent: 3000 });
  const [operator, viewer] = [site.token('ana', 'operator'), site.token('screen', 'viewer')];
  const { url, post } = await site.serve();
  await post('/api/pauses', { scope: 'profile', profile: 'writer' }, { Authorization: `Bearer ${operator}` });
  await page.goto(`${url}/?token=${viewer}`);
  await expect(pauses(page)).toContainText('The profile writer is paused by ana');
  await expect(page.getByRole('button', { name: /^(Pause|Resume|Keep)/ })).toHaveCount(0);
});

test('a rate limit on two boards leads to Triage, and pauses its profile until a time', async ({ page, site }) => {
  for (const board of [site.board, site.home.board('ops')]) {
    const id = board.card('Survey', unixNow() - 3600, { assignee: 'coder' });
    for (const minutes of [19, 13, 7, 1]) {
      board.claim(id, unixNow() - minutes * 60 - 15);
      board.end(id, unixNow() - minutes * 60, ending.exit(75));
    }
  }
  const { url, get } = await site.serve();
  await page.goto(url);
  const incident = panel(page, 'Verdict').getByRole('listitem').filter({ hasText: 'A rate limit' });
  await expect(incident.getByRole('link', { name: 'Look' })).toHaveAttribute('href', '/triage');
  await incident.getByRole('button', { name: /^Pause until .*\d\d:[03]0/ }).click();
  await confirm(page, 'Pause');
  await expect(pauses(page)).toContainText('The profile coder is paused');
  expect((await get('/api/pauses')).pauses).toMatchObject([{ board: null, until: expect.any(Number) }]);
});

test('the demo’s rate-limited cards are given another model', async ({ page, site }) => {
  await page.goto(`${(await site.serve(['--demo'])).url}/triage`);
  await page.getByRole('button', { name: 'Another model…' }).click();
  await page.getByRole('textbox', { name: 'Model' }).fill('model-medium');
  await confirm(page, 'Change the model');
  await expect(page.getByRole('region', { name: /^Result/ })).toContainText('2 cards now use model-medium.');
});

test('the demo’s wave is paused from its page', async ({ page, site }) => {
  const { url, get } = await site.serve(['--demo']);
  const swarm = async () => (await get('/api/boards/research/waves')).waves.find(({ kind }) => kind === 'swarm')?.root;
  await expect.poll(swarm).toBeDefined();
  await page.goto(`${url}/boards/research/waves/${await swarm()}`);
  await page.getByRole('button', { name: 'Pause… the wave' }).click();
  await expect(page.getByRole('dialog')).toContainText(/1 run will wait.*Read each provider’s terms/);
  await confirm(page, 'Pause');
  await expect(pauses(page)).toContainText(/The wave .* is paused/);
});
