import { unixNow } from '@/test/support/site';
import { running } from '@/test/support/stories';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { boardPath, cardPath } from '@/lib/util/paths';
import { expect, panel, shoot, test } from './fixtures';

test('a card counts all its children, and stops beating when it is deleted', async ({ page, site }) => {
  const id = running(site.board, unixNow());
  for (let index = 0; index < 250; index += 1)
    site.board.card(`Child ${index}`, unixNow(), { parents: [id], status: 'todo' });
  const { url } = await site.serve();
  await page.goto(url + cardPath('default', id));
  await expect(panel(page, 'Children')).toContainText(/^Children250.*Show 242 more/);
  await expect(page.getByText('Beating').first()).toBeVisible();
  site.board.run('DELETE FROM tasks WHERE id = ?', id);
  await expect(page.getByRole('main').getByRole('alert')).toContainText(id);
  await expect(page.getByText('Beating')).toHaveCount(0);
  await shoot(page, 'deleted-card');
});

test('the command menu names a board that it could not search', async ({ page, site }) => {
  const folder = join(site.home.root, 'kanban', 'boards', 'broken');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'kanban.db'), 'not a database '.repeat(100));
  const { url } = await site.serve();
  await page.goto(url + boardPath('default'));
  await expect(page.getByTestId('freshness')).toContainText('Live');
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('combobox', { name: /Go to/ }).fill('checkout');
  await expect(page.getByRole('dialog')).toContainText(/Cards were not searched on broken/i);
  await expect(page.getByRole('dialog')).not.toContainText('Nothing matches');
  await shoot(page, 'unsearched-board');
});
