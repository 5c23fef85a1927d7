import { ROOT } from '@/test/support/launch';
import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';

/** The young generation's largest size, in MiB, while much that is made stays alive for a while. */
function largestYoung() {
  const script = `
    import { getHeapSpaceStatistics } from 'node:v8';
    import { keepHeapSmall } from './bin/heap.js';
    keepHeapSmall();
    const kept = [];
    let most = 0;
    for (let index = 0; index < 2e6; index += 1) {
      kept[index % 1e5] = { name: 'run ' + index };
      if (index % 5000) continue;
      await new Promise((done) => setImmediate(done));
      most = Math.max(most, getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size);
    }
    console.log(most / 2 ** 20);`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT, env: {} }));
}

it('keeps the young generation to 16 MiB with no flag to Node', () => {
  const size = largestYoung();
  expect(size).toBeGreaterThan(4);
  expect(size).toBeLessThanOrEqual(16);
});
