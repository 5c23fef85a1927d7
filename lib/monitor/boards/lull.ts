import { lastWriteOf } from '@/lib/hermes/change';

/** The commits of one tick or one heartbeat follow each other more closely than this. */
const LULL_MS = 20;
const LONGEST_WAIT_MS = 200;
/** Ten times what fifty workers write. */
const FLOOD = { writes: 20, withinMs: 1000 };
const FLOOD_REFRESH_MS = 1000;

/**
 * Keeps background reads out of a burst of commits. A read that overlaps a commit delays it in DELETE mode. In WAL mode
 * it can cut a checkpoint short, which Hermes up to 0.19 mistakes for a torn file, and then abandons its tick.
 */
export class Lull {
  /** In a flood the next commit is always near, so the only way to meet fewer is to refresh less often. */
  mayRefresh = true;
  isFlooded = false;
  private waitingSince: number | null = null;
  private lastWrite: number | null = null;
  private writesSeenAt: number[] = [];
  private refreshedAt = -Infinity;

  constructor(private readonly file: string) {}

  get isAwaited(): boolean {
    return this.waitingSince !== null;
  }

  /** How long until the lull, if nothing more is written. */
  get msLeft(): number {
    return Math.min(LULL_MS, (this.lastWrite ?? 0) + LULL_MS - Date.now());
  }

  check(nowMs: number): void {
    const write = lastWriteOf(this.file);
    if (write !== this.lastWrite) this.writesSeenAt = [...this.writesSeenAt, nowMs].slice(-FLOOD.writes);
    this.lastWrite = write;

    const wasJustWritten = write !== null && Math.abs(Date.now() - write) < LULL_MS;
    const since = this.waitingSince ?? nowMs;
    this.waitingSince = wasJustWritten && nowMs - since < LONGEST_WAIT_MS ? since : null;

    this.isFlooded = nowMs - (this.writesSeenAt.at(-FLOOD.writes) ?? -Infinity) < FLOOD.withinMs;
    this.mayRefresh = !this.isAwaited && (!this.isFlooded || nowMs - this.refreshedAt >= FLOOD_REFRESH_MS);
    if (this.mayRefresh) this.refreshedAt = nowMs;
  }
}
