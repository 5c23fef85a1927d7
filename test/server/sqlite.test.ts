import { BIN, envIn } from '@/test/support/launch';
import { site } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it('says why and what to run when the addon does not load, from a tarball or a checkout', () => {
  const { folder } = site();
  const broken = `data:text/javascript,process.dlopen = () => { throw new Error('invalid ELF header'); }`;
  const { status, stderr } = spawnSync(process.execPath, ['--import', broken, BIN, 'check'], {
    env: envIn(folder),
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/^lapsewatch: SQLite’s addon does not load on Node .*invalid ELF header.* npm .*\n$/);
  expect(status).toBe(3);
});
