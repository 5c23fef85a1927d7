import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { site } from '@/test/support/world';
import { resolveOptions } from './options';
import { readSettingsFile } from './file';

const CLEAN = 'home: équipe\nport: 9200\nread_only: true\nbudget:\n  usd: 500\n';

function saved(content) {
  const file = join(site().folder, 'settings.yaml');
  writeFileSync(file, content);
  return file;
}

it.each([
  ['with Windows line ends and a byte order mark', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['with bare CRs after a comment', `# Ours\n${CLEAN}`.replaceAll('\n', '\r')],
  ['with no-break spaces from a web page', CLEAN.replaceAll(' ', '\u00A0')],
  ['as UTF-16 by PowerShell', Buffer.from(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
  [
    'with quoted numbers, "yes", and an emptied section',
    `${CLEAN.replace('9200', '"9200"').replace('true', 'yes')}alerts:\n  # channels: []\n`,
  ],
])('reads a file saved %s', (_, content) => {
  expect(readSettingsFile(saved(content))).toEqual({
    home: 'équipe',
    port: 9200,
    read_only: true,
    budget: { usd: 500 },
  });
});

it.each([
  [
    'port: 1\nthresholds:\n  quiet_secs: 5\n',
    'line 3: unknown key "thresholds.quiet_secs". Did you mean "quiet_seconds"?',
  ],
  [
    'alerts:\n  channels:\n    - type: slack\n      ulr: https://a.example\n',
    'line 4: unknown key "alerts.channels.0.ulr". Did you mean "url"?',
  ],
  ['budget:\n  usd: €500\n', 'line 2: budget.usd must be a number, in dollars'],
  ['budget: { usd: 1,200 }\n', 'line 1: budget has a number that a comma splits in two'],
  ['chat_tokens: 15.000\n', 'line 1: chat_tokens is ambiguous: write 15000 or 15'],
  ['port: 1\nport: 2\n', 'line 2: "port" is given twice'],
  ['budget:\n\tusd: 5\n', 'line 2: Tabs are not allowed'],
])('names the fault in %j', (content, message) => {
  expect(() => readSettingsFile(saved(content))).toThrow(message);
});

it('lets flags win, and takes paths from the file’s own folder', () => {
  const config = saved(CLEAN);
  expect(resolveOptions({ config, port: 1 }, {})).toMatchObject({
    port: 1,
    home: join(config, '../équipe'),
    policy: { isReadOnly: true },
  });
});
