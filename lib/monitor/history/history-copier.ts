import { readTitles } from '@/lib/hermes/board/card-search';
import { readEventBatch, readRunBatch, revisitRuns, sampleRuns, START, verifyCursor } from '@/lib/hermes/board/history';
import { hasEvent } from '@/lib/hermes/board/steered-card';
import type { Connection } from '@/lib/hermes/connection';
import { amendAudit, pendingUnblocks } from '@/lib/store/audit';
import type { Cursors, Ledger } from '@/lib/store/ledger';
import { cardsToRetitle, markRetitled, retitle } from '@/lib/store/masking';
import { followMoves } from './follow-moves';

/** Most events are of no interest, so the cursor alone is saved only this often. */
const UNSAVED_EVENTS = 5000;
const TITLES_A_STEP = 200;

/** Copies a board's runs and blocks into the ledger, one small batch at a time. */
export class HistoryCopier {
  /** More than one batch is waiting, so the ledger's windows are incomplete. */
  isBehind = true;
  hasWork = true;
  private position: { cursors: Cursors; savedEventId: number; generation: number } | null = null;
  /** Cards whose titles were stored under other masking rules. Null once there is nothing left to do. */
  private staleTitles: string[] | null = null;

  constructor(private readonly ledger: Ledger) {}

  /** Gives the board any history that was stored under another path, and then copies it afresh. */
  followMoves(board: Connection): void {
    if (followMoves(this.ledger, sampleRuns(board))) this.position = null;
    this.hasWork = true;
  }

  /** The store was reopened, and may hold something else. */
  get isForAnotherStore(): boolean {
    return this.position?.generation !== this.ledger.store.generation;
  }

  step(board: Connection, now: number): void {
    const { generation } = this.ledger.store;
    const from = this.isForAnotherStore ? null : this.position;
    if (!from) {
      this.followMoves(board);
      this.staleTitles = cardsToRetitle(this.ledger.store, this.ledger.board.id);
    }
    const before = from?.cursors ?? this.ledger.cursors();
    const eventsFrom = verifyCursor(board, 'task_events', before.events);
    // The board has gone back in time, so any of its runs may since have ended another way.
    const isRestored = eventsFrom.id < before.events.id;
    const { changed, gone } = revisitRuns(board, this.ledger.runsToRevisit());
    const runs = readRunBatch(board, isRestored ? START : verifyCursor(board, 'task_runs', before.runs));
    const events = readEventBatch(board, eventsFrom);
    const cursors = { runs: runs.cursor, events: events.cursor };

    const hasNews = [changed, gone, runs.runs, events.events, events.lineage].some((list) => list.length > 0);
    const shouldSave = hasNews || !from || Math.abs(cursors.events.id - from.savedEventId) >= UNSAVED_EVENTS;
    if (shouldSave) {
      const { events: cardEvents, lineage } = events;
      this.ledger.record({
        runs: [...changed, ...runs.runs],
        lineage,
        events: cardEvents,
        gone: { runs: gone, at: now },
        cursors,
      });
    }
    this.position = { cursors, generation, savedEventId: shouldSave ? cursors.events.id : from.savedEventId };
    this.resolveInterruptedUnblocks(board);
    this.restoreTitles(board);
    this.isBehind = !runs.isLast || !events.isLast;
    this.hasWork = this.isBehind || this.staleTitles !== null;
  }

  private restoreTitles(board: Connection): void {
    if (!this.staleTitles) return;
    const { store } = this.ledger;
    const titles = readTitles(board, this.staleTitles.slice(0, TITLES_A_STEP));
    const rest = this.staleTitles.slice(TITLES_A_STEP);
    this.ledger.write((boardId) => {
      retitle(store, boardId, titles);
      if (rest.length === 0) markRetitled(store, boardId);
    });
    this.staleTitles = rest.length > 0 ? rest : null;
  }

  /** A crash between the audit record and the board's commit leaves the record pending. The board knows how it ended. */
  private resolveInterruptedUnblocks(board: Connection): void {
    const { store } = this.ledger;
    const results = pendingUnblocks(store, this.ledger.board.id).map(
      (entry) => [entry.id, hasEvent(board, entry.cardId, 'unblocked', entry)] as const,
    );
    if (results.length === 0) return;
    this.ledger.write(() => {
      for (const [id, wasApplied] of results)
        amendAudit(store, id, { result: wasApplied ? 'unblocked' : 'not_applied' });
    });
  }
}
