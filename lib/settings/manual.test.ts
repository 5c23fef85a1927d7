import { ROOT } from '@/test/support/launch';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { expect, it } from 'vitest';
import { KEYS } from './keys';

const MANUAL = join(ROOT, 'docs/settings.md');
const TABLE = /<!-- keys: (.*?) -->.*?<!-- end -->/gs;
const STARS = { prices: '.MODEL', boards: '.SLUG', profiles: '.NAME' };

const keysUnder = (names) => [...KEYS].filter(([key]) => names.split(' ').includes(key.split('.')[0]));

function table(names) {
  const rows = keysUnder(names).map(([key, { description, default: usual, unit, unset, flag }]) => [
    `\`${key.replace(/(\w+)\.\*/, (_, parent) => parent + (STARS[parent] ?? '[]'))}\`${flag ? ` or \`${flag}\`` : ''}`,
    usual === null ? (unset ?? 'None') : `\`${usual}\``,
    unit && !key.endsWith(`_${unit}`) ? `${description} (${unit})` : description,
  ]);
  return [['Key', 'Default', 'Meaning'], ['-', '-', '-'], ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

it('describes every key, and gives each a table', () => {
  expect([...KEYS].filter(([, { description }]) => !description)).toEqual([]);
  const listed = [...readFileSync(MANUAL, 'utf8').matchAll(TABLE)].flatMap(([, names]) => keysUnder(names));
  expect(listed.map(([key]) => key).sort()).toEqual([...KEYS.keys()].sort());
});

it('has current tables in the manual (to write them: npx vitest run --project unit manual -u)', async () => {
  const current = readFileSync(MANUAL, 'utf8').replace(
    TABLE,
    (_, names) => `<!-- keys: ${names} -->\n\n${table(names)}\n\n<!-- end -->`,
  );
  await expect(await format(current, { ...(await resolveConfig(MANUAL)), filepath: MANUAL })).toMatchFileSnapshot(
    MANUAL,
  );
});
