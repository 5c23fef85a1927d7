import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { inject, onTestFinished } from 'vitest';
import { SimFile } from '@/lib/demo/sim-file';
import { envIn } from '@/test/support/launch';

/** The real Hermes, at work in a site's home. See driver.py for what a step can be. */
export async function realHermes(site, { journal = 'wal', env = {} } = {}) {
  const child = spawn(inject('python'), [join(import.meta.dirname, 'driver.py'), journal], {
    env: { ...envIn(site.folder), HERMES_HOME: site.home.root, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const boardFile = join(site.home.root, 'kanban.db');
  const run = async (steps, file = boardFile) => {
    child.stdin.write(`${JSON.stringify({ file, steps })}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error('Hermes raised an error, which is printed above.');
    return JSON.parse(value);
  };
  await run([]);
  const board = new SimFile(boardFile, '', journal);
  onTestFinished(() => {
    board.db.close();
    child.stdin.end();
  });
  return {
    board,
    run,
    call: async (at, name, given = {}) => (await run([[at, name, given]]))[0],
    /** Returns the new cards' ids. */
    create: (at, cards) =>
      run(cards.map((card) => [at, 'create_task', { title: 'A card', assignee: 'coder', ...card }])),
  };
}

/** Steps that happen in the same second keep their order. */
export const inOrder = (steps) => steps.toSorted(([a], [b]) => a - b);

export function ticks(from, to, interval, settings) {
  return Array.from({ length: (to - from) / interval + 1 }, (_, index) => [from + index * interval, 'tick', settings]);
}
