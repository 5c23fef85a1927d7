import { START, type CardEvent, type Cursor, type HistoryRun, type RunKey } from '@/lib/hermes/board/history';
import type { Lineage } from '@/lib/hermes/board/lineage';
import type { Run, EndingEvidence } from '@/lib/hermes/facts';
import { classifyEnding } from '@/lib/hermes/pure/endings';
import { repeatsIn } from '@/lib/rules/runs/reruns';
import { unique } from '@/lib/util/collections';
import { boardId, saveBoard, type BoardRef, type StoredBoard } from './boards';
import { LedgerView } from './ledger-view';
import { saveNotes } from './run-notes';
import { stopEvidence } from './stops';
import type { Store } from './store';

export interface Cursors {
  runs: Cursor;
  events: Cursor;
}

export interface KnownRun extends RunKey, Pick<Run, 'endedAt' | 'outcome'> {
  key: number;
}

/** A restore is likeliest to undo the latest endings. */
const ENDINGS_RECHECKED = 20;

export interface LedgerEntry {
  runs?: HistoryRun[];
  events?: CardEvent[];
  lineage?: Lineage[];
  /** Open runs that are no longer on the board. */
  gone?: { runs: KnownRun[]; at: number };
  cursors?: Cursors;
}

const UPSERT_RUN = `
  INSERT INTO runs (board_id, card_id, run_id, started_at, ended_at, outcome, evidence, ending, counted, exit_code,
    had_worker, is_retry, profile, tenant, title, answered, changed_files, wave_id, is_settled, admitted_session,
    admitted_file, reported_session, is_fresh_start)
  SELECT @board, @cardId, @id, @startedAt, @endedAt, @outcome, @evidence, @ending, @counted, @exitCode, @hadWorker,
    EXISTS (SELECT 1 FROM runs WHERE board_id = @board AND card_id = @cardId AND run_id < @id),
    @profile, @tenant, @title, @answered, @changedFiles,
    (SELECT wave_id FROM wave_cards WHERE board_id = @board AND card_id = @cardId),
    NOT @hadWorker OR @profile IS NULL, @admittedSessionId, @admittedStateFile, @reportedSessionId, @isFreshStart
  -- A board that was copied within its home did not pay for these runs again.
  WHERE NOT EXISTS (SELECT 1 FROM runs r CROSS JOIN boards b ON b.id = r.board_id
    WHERE r.card_id = @cardId AND r.run_id = @id AND r.started_at = @startedAt AND b.id <> @board AND b.home = @home)
    OR EXISTS (SELECT 1 FROM runs WHERE board_id = @board AND card_id = @cardId AND run_id = @id AND started_at = @startedAt)
  ON CONFLICT (board_id, card_id, run_id, started_at) DO UPDATE SET
    ended_at = @endedAt, outcome = @outcome, evidence = @evidence, ending = @ending, counted = @counted,
    exit_code = @exitCode, had_worker = @hadWorker, title = @title, answered = @answered, changed_files = @changedFiles,
    is_settled = excluded.is_settled OR (is_settled AND ended_at IS @endedAt), active_at = iif(ended_at IS @endedAt, active_at, NULL),
    is_fresh_start = @isFreshStart,
    admitted_session = @admittedSessionId, admitted_file = @admittedStateFile, reported_session = @reportedSessionId
  -- After Hermes's gc, a second reading of the same ending would know less than the first.
  WHERE ending IS NULL OR ending = 'deleted' OR ended_at IS NOT @endedAt OR outcome <> @outcome
    OR (@hasItsEvents AND evidence IS NOT @evidence)`;

/** One board's runs and blocks, kept for longer than Hermes keeps them and indexed by time. */
export class Ledger {
  /** Moves with every write, for caches. */
  version = 0;
  /** Moves when new evidence of lineage is saved. */
  lineageVersion = 0;

  constructor(
    readonly store: Store,
    readonly ref: BoardRef,
  ) {}

  get board(): StoredBoard {
    return { id: boardId(this.store, this.ref), slug: this.ref.slug, file: this.ref.file };
  }

  get view(): LedgerView {
    return new LedgerView(this.store, this.board);
  }

  write<Result>(change: (boardId: number) => Result): Result {
    this.version += 1;
    return this.store.write(() => change(saveBoard(this.store, this.ref)));
  }

  cursors(): Cursors {
    const row = this.store.get<{ run_cursor: number; run_mark: string; event_cursor: number; event_mark: string }>(
      'SELECT run_cursor, run_mark, event_cursor, event_mark FROM boards WHERE file = ?',
      this.ref.file,
    );
    return {
      runs: { id: row?.run_cursor ?? 0, mark: row?.run_mark ?? '' },
      events: { id: row?.event_cursor ?? 0, mark: row?.event_mark ?? '' },
    };
  }

  /** The runs that are open, and the last to have ended. */
  runsToRevisit(): KnownRun[] {
    const select = `SELECT id AS key, run_id AS id, card_id AS cardId, started_at AS startedAt, ended_at AS endedAt, outcome
      FROM runs WHERE board_id = @board`;
    return this.store.all(
      `${select} AND ended_at IS NULL
       UNION ALL SELECT * FROM (${select} AND ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT ${ENDINGS_RECHECKED})`,
      { board: this.board.id },
    );
  }

  /** Rows and cursors are saved together, so a crash neither skips nor repeats anything. */
  record({ runs = [], events = [], lineage = [], gone, cursors }: LedgerEntry): void {
    this.write((board) => {
      for (const { key } of gone?.runs ?? []) {
        this.store.run(`UPDATE runs SET ended_at = max(started_at, ?), ending = 'deleted' WHERE id = ?`, gone?.at, key);
      }
      for (const run of runs) this.saveRun(board, run);
      for (const cardId of unique(runs.filter((run) => !run.isFreshStart).map((run) => run.cardId)))
        this.markRepeats(cardId);
      for (const link of [...runs.flatMap((run) => run.lineage), ...lineage]) {
        const sql = 'INSERT OR IGNORE INTO lineage VALUES (@board, @cardId, @evidence, @ownerId)';
        this.lineageVersion += this.store.run(sql, { board, ...link }).changes;
      }
      for (const event of events) {
        const sql =
          event.kind === 'no_block'
            ? `DELETE FROM card_events WHERE board_id = @board AND kind = 'block' AND at = @at AND card_id = @cardId AND event_id = @id`
            : 'INSERT OR IGNORE INTO card_events VALUES (@board, @kind, @at, @cardId, @id, @title)';
        this.store.run(sql, { board, ...event });
      }
      if (cursors) {
        this.store.run(
          'UPDATE boards SET run_cursor = ?, run_mark = ?, event_cursor = ?, event_mark = ? WHERE id = ?',
          cursors.runs.id,
          cursors.runs.mark,
          cursors.events.id,
          cursors.events.mark,
          board,
        );
      }
    });
  }

  /** For a board that was archived or deleted. If it comes back, it is copied afresh. */
  retire(now: number): void {
    const runs = this.runsToRevisit().filter(({ endedAt }) => endedAt === null);
    if (runs.length > 0) this.record({ gone: { runs, at: now }, cursors: { runs: START, events: START } });
  }

  private saveRun(board: number, run: HistoryRun): void {
    const files = run.handoff?.changedFiles ?? [];
    const stop = run.ending === 'scheduled' ? stopEvidence(this.store, board, run) : null;
    const evidence: EndingEvidence | null = run.evidence && {
      ...run.evidence,
      ...stop,
      neverBeat: run.heartbeatAt === null || undefined,
    };
    this.store.run(UPSERT_RUN, {
      ...run,
      ending: evidence && stop ? classifyEnding(evidence).ending : run.ending,
      board,
      home: this.ref.home,
      evidence: evidence && JSON.stringify(evidence),
      hasItsEvents: Number(run.hasItsEvents),
      // Once gc has taken the events, nothing shows that no person stepped in.
      isFreshStart: Number(run.isFreshStart || !run.hasItsEvents),
      counted: run.counted === null ? null : Number(run.counted),
      hadWorker: Number(run.hadWorker),
      answered: run.handoff?.answered.join(' ') ?? null,
      changedFiles: files.length ? JSON.stringify(files) : null,
    });
    saveNotes(this.store, board, run);
  }

  private markRepeats(cardId: string): void {
    const runs = this.view.attemptsOf(cardId);
    const repeats = new Set(repeatsIn(runs));
    for (const run of runs) {
      if (run.isRepeat !== repeats.has(run))
        this.store.run('UPDATE runs SET is_repeat = ? WHERE id = ?', Number(!run.isRepeat), run.key);
    }
  }
}
