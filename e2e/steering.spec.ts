import { unixNow } from '@/lib/monitor/clock';
import { calling } from '@/test/support/stories';
import { expect, expectAccessible, panel, postsOf, shoot, test } from './fixtures';

for (const [screen, viewport] of Object.entries({
  desk: { width: 1440, height: 900 },
  phone: { width: 390, height: 800 },
})) {
  test(`on a ${screen}, the demo’s loop is held in two clicks and released in one`, async ({ page, site }) => {
    await page.setViewportSize(viewport);
    await page.goto(`${(await site.serve(['--demo'])).url}/boards/default`);
    const incident = panel(page, 'Verdict').getByRole('listitem').first();
    await expect(incident).toContainText(/Make the checkout test pass.*same command \d+ times.*an hour/);
    await incident.getByRole('button', { name: 'Stop…' }).click();
    await expect(page.getByRole('dialog')).toContainText(/throws away.*of work and .*tokens/);
    await shoot(page, `${screen}-steer`);
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Hold', exact: true }).click();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expect(panel(page, 'Held')).toContainText(/held by.*same command.*had cost/);
    await shoot(page, `${screen}-held`);
    await expectAccessible(page);
    await panel(page, 'Held').getByRole('button', { name: 'Release Make the checkout test pass' }).click();
    await expect(page.getByRole('region', { name: /^Result/ })).toContainText(/next tick|waits its turn/);
  });
}

test('a card shows folded steps with no key, follows a nudge, and says why it cannot be stopped from here', async ({
  page,
  site,
}) => {
  const { id, state, session } = calling(site, unixNow(), { claimer: { host: 'elsewhere' } });
  site.board.log(id, '┊ $ deploy --token sk-live-1234567890abcdef');
  await page.goto(`${(await site.serve()).url}/boards/default/cards/${id}`);
  await expect(panel(page, 'Steps')).toContainText(/terminal × 12.*make test.*deploy --token \[redacted\]/s);
  await page.getByRole('button', { name: 'Nudge or stop…' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText(/another host.*hermes kanban --board=default schedule/);
  await expect(dialog.getByRole('button', { name: 'Retry' })).toBeDisabled();

  await dialog.getByLabel('A message').fill('Read the error first');
  const sent = postsOf(page);
  await dialog.getByRole('button', { name: 'Nudge' }).dblclick({ delay: 100 });
  await expect(dialog.getByRole('status')).toContainText('Sent');
  state.steer(session, unixNow() + 1);
  await expect(dialog.getByRole('status')).toHaveText('It was delivered.');
  expect(sent).toMatchObject([{ action: 'nudge', runId: expect.any(Number), seen: { status: 'running' } }]);
});

async function heldCard(site) {
  const id = site.board.card('Ship it', unixNow() - 60, { assignee: 'coder', status: 'ready' });
  const { url, post } = await site.serve();
  const act = async (action, more = {}) =>
    expect(
      (await post(`/api/boards/default/cards/${id}/actions`, { action, name: 'night shift', ...more })).status,
    ).toBe(200);
  await act('hold', { note: 'Wait for legal' });
  return { id, url, act };
}

test('a held card waits for a person on the home page and Triage, and a double click releases it once', async ({
  page,
  site,
}) => {
  site.home.board('second');
  const { id, url } = await heldCard(site);
  await page.goto(url);
  await expect(panel(page, 'Verdict')).toContainText('1 held card waits for a person');
  await expect(panel(page, 'Held')).toContainText(/Ship it.*held by night shift.*Wait for legal/);
  await page.getByRole('link', { name: 'Triage' }).click();
  await expect(page.getByText('No card is stopped.')).toBeVisible();
  const sent = postsOf(page);
  await page.getByRole('button', { name: 'Release Ship it' }).dblclick();
  await expect(panel(page, 'Held')).toContainText('This hold has ended');
  expect(sent).toMatchObject([{ action: 'release', seen: { status: 'scheduled', holdId: expect.any(Number) } }]);
  expect(site.board.row(id).status).toBe('ready');
});

test('a release is refused, saying who did what, if the card was held anew on the way', async ({ page, site }) => {
  const { id, url, act } = await heldCard(site);
  await page.goto(`${url}/triage`);
  await page.route('**/actions', async (route) => {
    await act('release');
    await act('hold');
    await route.continue();
  });
  await page.getByRole('button', { name: 'Release Ship it' }).click();
  await expect(page.getByRole('region', { name: /^Result/ })).toContainText(
    /changed since you looked.*night shift.*held it/,
  );
  expect(site.board.row(id).status).toBe('scheduled');
});

test('Release does not turn into Hold when someone else releases the card', async ({ page, site }) => {
  const { id, url, act } = await heldCard(site);
  await page.goto(`${url}/boards/default/cards/${id}`);
  await page.getByRole('button', { name: 'Reassign…' }).click();
  const dialog = page.getByRole('dialog');
  const release = dialog.getByRole('button', { name: 'Release' });
  const place = await release.boundingBox();
  await act('release');
  await expect(dialog).toContainText(/night shift.*released it.*it is ready/);
  await expect(release).toBeDisabled();
  await expect(dialog.getByRole('button', { name: 'Hold' })).toHaveCount(0);
  expect(await release.boundingBox()).toEqual(place);
  await shoot(page, 'moved');
});

test('Reassign waits for a difference, and a held card keeps its steps', async ({ page, site }) => {
  await page.goto(`${(await site.serve(['--demo'])).url}/boards/default`);
  await panel(page, 'Verdict').getByRole('button', { name: 'Stop…' }).first().click();
  const reassign = page.getByRole('button', { name: 'Reassign', exact: true });
  await expect(reassign).toBeDisabled();
  await page.getByRole('dialog').getByLabel('Profile').selectOption({ index: 1 });
  await expect(reassign).toBeEnabled();
  await page.getByRole('button', { name: 'Hold', exact: true }).click();
  await panel(page, 'Held').getByRole('link').click();
  await expect(panel(page, 'Steps')).toContainText(/Of its last run.*terminal × \d+/s);
});

test('an action that a lock delays is an incident, whose dialog follows it to its end', async ({ page, site }) => {
  const { id, url } = await heldCard(site);
  await page.goto(url);
  const release = panel(page, 'Held').getByRole('button', { name: 'Release Ship it' });
  await expect(release).toBeVisible();
  site.board.db.exec('BEGIN IMMEDIATE');
  await release.click();
  await panel(page, 'Verdict').getByRole('button', { name: 'Actions… Ship it' }).click();
  await expect(page.getByRole('dialog')).toContainText(/asked to release it.*has not been released/);
  site.board.db.exec('ROLLBACK');
  await expect(page.getByRole('dialog')).toContainText('released it.');
  expect(site.board.row(id).status).toBe('ready');
});
