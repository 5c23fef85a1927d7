import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ROOT } from '@/test/support/launch';

/** A file of deploy/ as it is shipped, with only its addresses and paths changed. */
export function shipped(name, replacements = {}) {
  return Object.entries(replacements).reduce(
    (text, [from, to]) => {
      expect(text).toContain(from);
      return text.replaceAll(from, to);
    },
    readFileSync(join(ROOT, 'deploy', name), 'utf8'),
  );
}

export async function runUntilTestEnds(command, args) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  await once(child, 'spawn');
  onTestFinished(async () => void (child.kill() && (await once(child, 'exit'))));
}
