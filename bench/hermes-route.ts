import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { envIn, ROOT } from '@/test/support/launch';
import type { BenchHome } from './boards';
import { medianGet, timedGet } from './timing';

/** Hermes migrates the board as it opens it, so this comes after every other measure. */
export async function hermesRoute(python: string, { folder, home }: BenchHome): Promise<{ ms: number; bytes: number }> {
  const child = spawn(python, [join(ROOT, 'bench/hermes_route.py')], {
    env: { ...envIn(folder), HERMES_HOME: home.root },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const { value: port } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    const url = `http://127.0.0.1:${port}/board`;
    const warmUp = await timedGet(url);
    return { ms: await medianGet(url, 3), bytes: Buffer.byteLength(warmUp.body) };
  } finally {
    if (child.kill()) await once(child, 'exit');
  }
}
