// Left alone, V8 lets garbage take several times the room of what is live, the more so on a large machine.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Both halves of the young generation, as under `--max-semi-space-size=8`. */
const YOUNG_BYTES = 16 * 2 ** 20;

const youngBytes = () => getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_size ?? 0;

/** That flag is read only as Node starts, so the young generation's growth is switched off whenever it is large enough. */
export function keepHeapSmall() {
  let factor = 1;
  const grow = () => setFlagsFromString(`--semi-space-growth-factor=${factor}`);
  setFlagsFromString('--heap-growing-percent=25');
  // On so small a heap, helper threads cost more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  grow();
  new PerformanceObserver(() => {
    const wanted = youngBytes() <= YOUNG_BYTES / 2 ? 2 : 1;
    if (wanted === factor) return;
    factor = wanted;
    grow();
  }).observe({ entryTypes: ['gc'] });
}
