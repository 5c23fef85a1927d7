import { BIN, envIn } from '@/test/support/launch';
import { site } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { expect, it } from 'vitest';

function withSystemctl(s, ...args) {
  const bin = join(s.folder, 'bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, 'systemctl'), '#!/bin/sh\necho "$@" >> "$HOME/calls"\n', { mode: 0o755 });
  return spawnSync(process.execPath, [BIN, ...args], {
    env: { ...envIn(s.folder), PATH: bin },
    cwd: s.folder,
    encoding: 'utf8',
  });
}

it('writes a unit that systemd accepts and that runs from anywhere, and removes it again', () => {
  const s = site();
  const unit = join(s.folder, '.config/systemd/user/lapsewatch.service');
  const flags = ['--home', 'home', '--data-dir', '100% of $my data', '--port', '9999'];
  const printed = withSystemctl(s, 'service', 'install', '--print', ...flags).stdout;
  expect([existsSync(unit), existsSync(join(s.folder, 'calls'))]).toEqual([false, false]);
  expect(withSystemctl(s, 'service', 'install', ...flags).stdout).toContain('Started it, at http://127.0.0.1:9999');
  expect(readFileSync(unit, 'utf8')).toBe(printed);

  const verified = spawnSync('systemd-analyze', ['verify', '--man=no', unit], { encoding: 'utf8' });
  expect([
    verified.status,
    verified.stderr
      .split('\n')
      .filter((line) => line.includes('lapsewatch.service') && !line.includes('world-inaccessible')),
  ]).toEqual([0, []]);
  const [node, ...args] = split(/^ExecStart=(.*)/m.exec(printed)[1].replace(/([%$])\1/g, '$1'));
  expect(spawnSync(node, [...args, 'check'], { cwd: '/', env: { HOME: s.folder } }).status).toBe(0);
  expect(existsSync(join(s.folder, '100% of $my data/lapsewatch.db'))).toBe(true);

  withSystemctl(s, 'service', 'uninstall');
  expect(existsSync(unit)).toBe(false);
  expect(readFileSync(join(s.folder, 'calls'), 'utf8')).toMatch(
    /--user enable lapsewatch\n--user restart lapsewatch\n--user disable --now lapsewatch\n$/,
  );
});
