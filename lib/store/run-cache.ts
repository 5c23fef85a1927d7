import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import type { StoredBoard } from './boards';
import { endedRunsIn, runsIn } from './ledger-queries';
import type { Store } from './store';

/** Runs that ended this recently are always read afresh. */
const FRESH_SECONDS = 3600;
const SLICES = 16;
const KEEP_MS = 10 * 60_000;

/** Moves when an old run is added, moved or measured, or a wave grows. Indexes alone answer it. */
const SELECT_MARK = `SELECT count(*) || ' ' || total(ended_at)
    || ' ' || (SELECT count(*) FROM runs INDEXED BY runs_unsettled WHERE board_id = @id AND NOT is_settled AND ended_at < @until)
    || ' ' || (SELECT count(*) FROM runs WHERE board_id = @id AND wave_id IS NOT NULL)
  || ' ' || (SELECT count(*) FROM runs WHERE board_id = @id AND is_repeat) AS mark
  FROM runs WHERE board_id = @id AND ended_at >= @since AND ended_at < @until`;

interface Entry extends Window {
  mark: string;
  runs: LedgerRun[];
  expiry: NodeJS.Timeout;
}

/** Reading a long window in slices keeps the garbage of each small. */
function slicesOf({ since, until }: Window): Window[] {
  const edge = (index: number): number => since + Math.floor(((until - since) * index) / SLICES);
  return Array.from({ length: SLICES }, (_, index) => ({ since: edge(index), until: edge(index + 1) }));
}

/** An open spend page asks for months of runs every few seconds, and the old ones hardly ever change. */
export class RunCache {
  private readonly entries = new Map<number, Entry>();

  constructor(private readonly store: Store) {}

  /** The same answer as `runsIn`. */
  runsIn(boards: StoredBoard[], window: Window, now: number): LedgerRun[] {
    const { since, until } = window;
    if (since >= now - FRESH_SECONDS) return runsIn(this.store, boards, window, now);
    return boards.reduce<LedgerRun[]>((runs, board) => {
      const old = this.oldRuns(board, { since, until: Math.min(until, now - FRESH_SECONDS) }, now);
      const isInWindow = ({ endedAt }: LedgerRun): boolean => endedAt !== null && endedAt >= since && endedAt < until;
      return runs.concat(old.runs.filter(isInWindow), runsIn(this.store, [board], { since: old.until, until }, now));
    }, []);
  }

  private oldRuns(board: StoredBoard, window: Window, now: number): Entry {
    const known = this.entries.get(board.id);
    const covers = known && known.since <= window.since && window.since <= known.until && known.until <= now;
    if (covers && window.until - known.until < FRESH_SECONDS && known.mark === this.markOf(board, known)) return known;

    clearTimeout(known?.expiry);
    this.entries.delete(board.id);
    const entry = {
      ...window,
      mark: this.markOf(board, window),
      runs: slicesOf(window).flatMap((slice) => endedRunsIn(this.store, board, slice)),
      expiry: setTimeout(() => this.entries.delete(board.id), KEEP_MS).unref(),
    };
    this.entries.set(board.id, entry);
    return entry;
  }

  private markOf({ id }: StoredBoard, { since, until }: Window): string {
    return `${this.store.generation} ${this.store.get<{ mark: string }>(SELECT_MARK, { id, since, until })?.mark}`;
  }
}
