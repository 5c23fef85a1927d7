import { statSync } from 'node:fs';

/** The commits of one tick or one heartbeat follow each other more closely than this. */
const LULL_MS = 20;
const LONGEST_WAIT_MS = 200;

function wasJustWritten(file: string): boolean {
  try {
    const stats = statSync(`${file}-wal`, { throwIfNoEntry: false }) ?? statSync(file);
    return Math.abs(Date.now() - stats.mtimeMs) < LULL_MS;
  } catch {
    // The next read names what is wrong with the file.
    return false;
  }
}

/**
 * Keeps background reads out of a burst of commits. A read that overlaps a commit delays it in DELETE mode. In WAL mode
 * it can cut a checkpoint short, which Hermes up to 0.19 mistakes for a torn file, and then abandons its tick.
 */
export class Lull {
  private waitingSince: number | null = null;

  constructor(private readonly file: string) {}

  get isAwaited(): boolean {
    return this.waitingSince !== null;
  }

  check(nowMs: number): void {
    const since = this.waitingSince ?? nowMs;
    this.waitingSince = wasJustWritten(this.file) && nowMs - since < LONGEST_WAIT_MS ? since : null;
  }
}
