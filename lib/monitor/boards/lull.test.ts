import { NOW, site } from '@/test/support/world';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { Lull } from './lull';

afterEach(() => vi.useRealTimers());

/** Times are milliseconds since the start. */
function watched(suffix = '') {
  const file = join(site({ hasBoard: false }).folder, 'kanban.db');
  const lull = new Lull(file);
  const writeAt = (ms) => {
    writeFileSync(file + suffix, 'A commit');
    // Half a millisecond early, since the file system rounds.
    utimesSync(file + suffix, NOW, NOW + (ms - 0.5) / 1000);
  };
  const mayRefreshAt = (ms) => {
    vi.setSystemTime(NOW * 1000 + ms);
    lull.check(ms);
    return lull.mayRefresh;
  };
  /** Each write is seen after its lull has passed. */
  const refreshesAfter = (writes) =>
    writes.flatMap((ms) => {
      writeAt(ms - 20);
      return mayRefreshAt(ms) ? [ms] : [];
    });
  return { writeAt, mayRefreshAt, refreshesAfter };
}

const every = (ms, count) => Array.from({ length: count }, (_, index) => index * ms);

it.each(['', '-wal'])('waits 20 ms after a write to kanban.db%s', (suffix) => {
  const { writeAt, mayRefreshAt } = watched(suffix);
  writeAt(0);
  expect([0, 19, 20].map(mayRefreshAt)).toEqual([false, false, true]);
});

it('stops waiting for a lull after 200 ms', () => {
  const { writeAt, mayRefreshAt } = watched();
  const answers = [0, 199, 200].map((ms) => {
    writeAt(ms);
    return mayRefreshAt(ms);
  });
  expect(answers).toEqual([false, false, true]);
});

it('refreshes after every write until 20 fall within a second', () => {
  const spread = [...every(50, 19), 1000];
  expect(watched().refreshesAfter(spread)).toEqual(spread);
  expect(watched().refreshesAfter([...every(50, 19), 999])).toEqual(every(50, 19));
});

it('refreshes once a second in a flood, and at once when it is over', () => {
  const { refreshesAfter, mayRefreshAt } = watched();
  expect(refreshesAfter(every(25, 80)).slice(18)).toEqual([450, 1450]);
  expect([2000, 2449, 2450, 2499, 2500, 2501].map(mayRefreshAt)).toEqual([false, false, true, false, true, true]);
});

it('does not hold back the read that will name a missing file', () => {
  expect(watched().mayRefreshAt(0)).toBe(true);
});
