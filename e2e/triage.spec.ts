import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/test/support/site';
import { asking, attempt, calling, ended, heldBy, rejectedKey } from '@/test/support/stories';
import { expect, expectAccessible, panel, postsOf, shoot, test } from './fixtures';

test('an operator frees twelve cards that one key stopped in three clicks, and a viewer cannot', async ({
  page,
  site,
}) => {
  const boards = [site.board, site.home.board('second')];
  for (let card = 0; card < 11; card += 1) rejectedKey(boards[card % 2], unixNow() - 60);
  heldBy(site.board, unixNow() - 60, 'HTTP 401 Unauthorized');
  const question = asking(site.board, unixNow() - 60);
  const ready = () =>
    boards.flatMap((board) => board.all(`SELECT 1 FROM tasks WHERE status = 'ready' AND last_failure_error IS NULL`));
  const [viewer, operator] = [site.token('wall', 'viewer'), site.token('lead', 'operator')];
  const { url } = await site.serve();

  await page.goto(`${url}/triage`);
  await expectAccessible(page);
  await page.getByLabel('Token').fill(viewer);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('heading', { name: '12 cards stopped: coder’s key was rejected' })).toBeVisible();
  await expect(page.getByRole('button', { name: /Unblock|Try one/ })).toHaveCount(0);
  await expect(page.getByText('HTTP 401')).toHaveCount(0);
  expect(
    (await page.request.post(`${url}/api/boards/default/unblock`, { data: { cards: [{ id: question }] } })).status(),
  ).toBe(403);

  await page.goto(`${url}/?token=${operator}`);
  await page.getByRole('link', { name: 'Triage' }).click();
  await page.getByRole('button', { name: 'Unblock all 12' }).click();
  await expectAccessible(page);
  const sent = postsOf(page);
  await page.getByRole('button', { name: 'Unblock 12 cards' }).dblclick();
  await expect(panel(page, 'Unblocked in the last hour').getByText('Ready', { exact: true })).toHaveCount(12);
  expect([ready().length, site.board.row(question).status]).toEqual([12, 'blocked']);
  expect(sent, 'one order for each board').toHaveLength(2);

  await page.getByRole('link', { name: 'Audit' }).click();
  await expect(page.getByText('lead unblocked it')).toHaveCount(12);
  await expectAccessible(page);
});

test('the rest are offered once the trial card has completed a model call', async ({ page, site }) => {
  const [id] = [90, 60, 30].map((ago) => rejectedKey(site.board, unixNow() - ago));
  const state = site.home.state('coder');
  await page.goto(`${(await site.serve()).url}/triage`);
  await page.getByRole('button', { name: 'Try one first' }).click();
  const trial = page.getByRole('status', { name: 'Trial' });
  await expect(trial).toContainText('Ready');
  const links = page.locator(`a[href$="/cards/${id}"]`);
  await expect(links, 'the card is on the page once').toHaveCount(1);
  await page.reload();
  await expect(trial).toContainText('Ready');
  await expect(links).toHaveCount(1);

  site.board.claim(id, unixNow());
  const session = state.worker(id, unixNow());
  await expect(trial).toContainText('Claimed');
  await expect(page.getByRole('button', { name: 'Unblock the other' })).toBeHidden();
  state.spend(session, 5000);
  await expect(trial).toContainText('It works');
  await page.getByRole('button', { name: 'Unblock', exact: true }).last().click();
  await expect(page.getByRole('button', { name: 'Unblock the other 1' })).toBeVisible();
  await expect(trial, 'the proof stays until the rest are freed').toContainText('It works');
  await page.getByRole('button', { name: 'Unblock the other 1' }).click();
  await page.getByRole('button', { name: 'Unblock 1 card' }).click();
  await expect(page.getByRole('heading', { name: 'Resolved:' })).toBeVisible();
});

test('an answer survives a locked board and is saved with the unblock, after a warning about a pull request', async ({
  page,
  site,
}) => {
  const id = asking(site.board, unixNow(), 'MIT or Apache?');
  await page.goto((await site.serve()).url);
  await expect(panel(page, 'Stopped')).toContainText('MIT or Apache?');
  await page.getByLabel('Your answer').fill('See https://github.com/example/shop/pull/7');
  await expect(page.getByText('hold the card for 24 hours')).toBeVisible();
  await page.getByLabel('Your answer').fill('MIT.');

  site.board.db.exec('BEGIN IMMEDIATE');
  await page.getByRole('button', { name: 'Answer and unblock' }).click();
  await expect(page.getByRole('region', { name: /^Result/ })).toContainText('Nothing was changed; try again');
  site.board.db.exec('ROLLBACK');
  await page.getByRole('button', { name: 'Answer and unblock' }).click();
  await expect(page.getByRole('region', { name: /^Result/ })).toContainText('Unblocked 1 card');
  expect(site.board.all('SELECT task_id, body FROM task_comments')).toEqual([{ task_id: id, body: 'UNBLOCK: MIT.' }]);
});

test('a key fault on two boards is one wall row, which one acknowledgement turns amber', async ({
  page,
  context,
  site,
}) => {
  for (const board of [site.board, site.home.board('second')]) rejectedKey(board, unixNow() - 86400);
  const { url } = await site.serve();
  const wall = await context.newPage();
  await wall.goto(`${url}/wall`);
  await expect(wall.getByRole('heading')).toContainText('ACT');

  await page.goto(url);
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await expect(page.getByRole('dialog')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('button', { name: 'Acknowledge' })).toBeFocused();
  await page.keyboard.press('Enter');
  await page.getByLabel('Your name').fill('on call');
  await page.keyboard.press('Enter');
  await expect(wall.getByRole('heading')).toContainText('WATCH');
  await expect(wall.getByRole('listitem')).toHaveText([/2 cards stopped.*Seen by on call.*2 boards/]);

  await expect(page.getByRole('button', { name: /Acting as on call/ })).toBeVisible();
  await page.getByRole('link', { name: 'Audit' }).click();
  await expect(page.getByText(/on call \(.*\) acknowledged it/)).toBeVisible();
});

test('a model call does not show that a card which kept failing is fixed', async ({ page, site }) => {
  const [id] = [90, 60]
    .map((ago) => ended(site.board, unixNow() - ago, ending.exit(1)))
    .map((card) => (site.board.giveUp(card, unixNow() - 30), card))
    .sort();
  await page.goto(`${(await site.serve()).url}/triage`);
  await page.getByRole('button', { name: 'Try one first' }).click();
  const trial = page.getByRole('status', { name: 'Trial' });
  await expect(trial).toContainText('Ready');
  site.board.claim(id, unixNow());
  calling(site, unixNow(), { id, age: 0, isLooping: false });
  await expect(trial).toContainText('It is running again');
  site.board.end(id, unixNow(), ending.completed());
  await expect(trial).toContainText('It works');
});

test('the slower of two operators is told who won, and keeps the draft and the place', async ({ page, site }) => {
  const [first, second] = [asking(site.board, unixNow() - 90), asking(site.board, unixNow() - 60, 'Which host?')];
  const { url, post } = await site.serve();
  await page.goto(`${url}/triage`);
  await page.getByLabel('Your answer').first().fill('MIT');
  const button = page.getByRole('button', { name: 'Answer and unblock' });
  const place = await button.boundingBox();
  await post('/api/boards/default/unblock', { cards: [{ id: first }], name: 'night shift' });
  await expect(page.getByText('Unblocked by night shift. Your answer was not sent.')).toBeVisible();
  await expect(page.getByLabel('Your answer').first()).toHaveValue('MIT');
  await page.mouse.click(place.x + 5, place.y + 5);
  expect([await button.boundingBox(), site.board.row(second).status]).toEqual([place, 'blocked']);
  const { results } = await (await post('/api/boards/default/unblock', { cards: [{ id: first }] })).json();
  expect(results[0].error.message).toContain('night shift unblocked it first');
});

test('an answer is held back when the card asks a new question', async ({ page, site }) => {
  const id = asking(site.board, unixNow() - 90);
  await page.goto(`${(await site.serve()).url}/triage`);
  await page.getByLabel('Your answer').fill('MIT');
  site.home.together(() => attempt(site.board, id, unixNow(), ending.question('May I drop the table?')));
  await expect(page.getByText('It had asked: “Which licence?”')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Answer and unblock' })).toBeDisabled();
  await page.getByRole('button', { name: 'My answer fits' }).click();
  await expect(page.getByRole('button', { name: 'Answer and unblock' })).toBeEnabled();
});

test('the audit is searched and paged', async ({ page, site }) => {
  const cards = Array.from({ length: 60 }, (_, index) => ({
    id: asking(site.board, unixNow(), 'Why?', { title: `Card n${index}.` }),
  }));
  const { url, post } = await site.serve();
  await post('/api/boards/default/unblock', { cards });
  await page.goto(`${url}/audit`);
  await page.getByRole('button', { name: 'Show older entries' }).click();
  await expect(panel(page, 'Actions').getByRole('listitem')).toHaveCount(60);
  await page.getByLabel('Search the audit').fill('unblock N7.');
  await expect(panel(page, 'Actions').getByRole('link')).toHaveText(['Card n7.']);
});

for (const place of ['card', 'board'])
  test(`a typed answer stays on the ${place}’s page when someone else answers`, async ({ page, site }) => {
    const id = asking(site.board, unixNow() - 90);
    const { url, post } = await site.serve();
    await page.goto(`${url}/boards/default${place === 'card' ? `/cards/${id}` : ''}`);
    await page.getByLabel('Your answer').fill('MIT');
    await post('/api/boards/default/unblock', { cards: [{ id }], name: 'night shift' });
    await expect(page.getByText('Unblocked by night shift. Your answer was not sent.')).toBeVisible();
    await expect(page.getByLabel('Your answer')).toHaveValue('MIT');
    await expect(page.getByRole('button', { name: 'Answer and unblock' })).toBeDisabled();
    await shoot(page, `${place}-draft`);
  });

test('an acknowledgement does not cover a card that joined while its dialog was open', async ({ page, site }) => {
  rejectedKey(site.board, unixNow() - 60);
  await page.goto((await site.serve()).url);
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await expect(page.getByRole('dialog')).toContainText('1 card stopped');
  site.home.together(() => rejectedKey(site.board, unixNow()));
  await expect(page.getByText('2 cards stopped').first()).toBeAttached();
  await page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }).click();
  await expect(page.getByRole('region', { name: /^Result/ })).toContainText('it was not acknowledged');
  await expect(page.getByRole('button', { name: 'Acknowledge', exact: true })).toBeVisible();
});
