// Notices change in a SQLite file from outside SQLite. These plain reads are safe only because no connection outlives a
// call: closing a descriptor drops the process's POSIX locks on that file.
import { readBytes } from '@/lib/util/files';
import { statSync, watch, type BigIntStats } from 'node:fs';
import { basename, dirname } from 'node:path';

const EAGER_RECHECK_MS = 1500;
const LAST_RECHECK_MS = 100_000;

export const isInWalMode = (file: string): boolean => readBytes(file, 18, 1)[0] === 2;

/** An empty -wal holds nothing, and our own reads leave one behind. */
function walOf(file: string): BigIntStats | null {
  const wal = statSync(`${file}-wal`, { bigint: true, throwIfNoEntry: false });
  return wal?.size ? wal : null;
}

/** In Unix milliseconds; null if the file cannot be seen, which the next read will name. */
export function lastWriteOf(file: string): number | null {
  try {
    const times = [walOf(file), statSync(file, { bigint: true, throwIfNoEntry: false })].flatMap((stats) =>
      stats ? Number(stats.mtimeNs / 1000n) / 1000 : [],
    );
    return times.length ? Math.max(...times) : null;
  } catch {
    return null;
  }
}

/** Calls back on each write, where the file system reports them. Returns a function that stops it. */
export function onWrite(file: string, listener: () => void): () => void {
  const names = new Set([basename(file), `${basename(file)}-wal`]);
  try {
    const watcher = watch(
      dirname(file),
      { persistent: false },
      (_, name) => (name === null || names.has(name)) && listener(),
    );
    watcher.on('error', () => watcher.close());
    return () => watcher.close();
  } catch {
    // Polling still finds every change.
    return () => undefined;
  }
}

export type Change = 'none' | 'written' | 'replaced';

export class ChangeDetector {
  private last: { stats: BigIntStats; stamp: string; counter: string; seenMs: number; recheckMs: number } | null = null;

  constructor(private readonly file: string) {}

  /** Call it before reading, so that whatever the read misses shows as the next change. Throws if the file is gone. */
  poll(nowMs: number): Change {
    const stats = statSync(this.file, { bigint: true });
    const wal = walOf(this.file);
    const stamp = [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs, wal?.size, wal?.mtimeNs].join();
    const { last } = this;
    if (last?.stamp !== stamp) {
      this.last = { stats, stamp, counter: this.commitCounter(wal), seenMs: nowMs, recheckMs: nowMs };
      return last && isAnotherFile(last.stats, stats) ? 'replaced' : 'written';
    }

    // A commit becomes visible only after its sync, which a stat does not show, and two commits can share an mtime.
    if (nowMs < last.recheckMs) return 'none';
    const age = nowMs - last.seenMs;
    last.recheckMs = age < EAGER_RECHECK_MS ? nowMs : age < LAST_RECHECK_MS ? last.seenMs + 4 * age : Infinity;
    const before = last.counter;
    last.counter = this.commitCounter(wal);
    return last.counter === before ? 'none' : 'written';
  }

  /** The last committed frame and the salts of the WAL's index, or else the database's own change counter. */
  private commitCounter(wal: BigIntStats | null): string {
    return (wal ? readBytes(`${this.file}-shm`, 16, 24) : readBytes(this.file, 24, 4)).toString('hex');
  }
}

/** A deleted file's inode is reused at once. Where the system keeps no birth time, it reports the ctime in its place. */
function isAnotherFile(before: BigIntStats, after: BigIntStats): boolean {
  return (
    before.ino !== after.ino || (before.birthtimeNs !== before.ctimeNs && before.birthtimeNs !== after.birthtimeNs)
  );
}
