// Prints the table in docs/performance.md, or only the shapes that are named. It reads /proc, so it needs Linux.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { backtest } from './backtest';
import { oneBoard } from './board-shapes';
import { crowd, pauseHome, startTogether } from './crowd';
import { loops } from './loops';
import { gateCall } from './gate';
import { firstStart, hub, idleBoards, yearOfRuns } from './other-shapes';
import { recorderFor, table, type Recorder } from './record';
import { weekOfAYear } from './report';

const SHAPES: Record<string, (folder: string, record: Recorder) => Promise<void> | void> = {
  usual: (folder, record) => oneBoard('usual', folder, record),
  large: (folder, record) => oneBoard('large', folder, record),
  hub,
  gate: gateCall,
  year: yearOfRuns,
  report: weekOfAYear,
  '100-boards': idleBoards,
  '200-boards': firstStart,
  '200-workers': crowd,
  '500-starts': startTogether,
  pause: pauseHome,
  outlook(_, record) {
    for (const [precedents, likeness] of [
      [10, 0],
      [200, 0],
      [200, 0.4],
    ] as const) {
      const held = backtest(500, precedents, likeness);
      for (const [unit, share] of Object.entries(held))
        record(`${unit} held, with ${precedents} cards and likeness ${likeness}`, 100 * share, '%');
    }
  },
};

const [first, file] = process.argv.slice(2);
const named = first === 'loops' ? [first] : process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(SHAPES)) {
  const measure = name === 'loops' ? loops(file) : SHAPES[name];
  if (!measure) throw new Error(`The shapes are: ${Object.keys(SHAPES).join(', ')}, and loops FILE.`);
  const folder = mkdtempSync(join(tmpdir(), 'lapsewatch-bench-'));
  const startedMs = performance.now();
  try {
    await measure(folder, recorderFor(name));
    console.error(`${name} took ${Math.round((performance.now() - startedMs) / 1000)} s`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n\n${table()}`);
