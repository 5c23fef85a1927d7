import { BoardFile, storageOf, type Storage } from '@/lib/hermes/board/file';
import { LiveBoardReader } from '@/lib/hermes/board/live-board';
import { OddCellSurvey, type OddCells } from '@/lib/hermes/board/odd-cells';
import { schemaGaps, type SchemaGap } from '@/lib/hermes/board/schema';
import type { Connection } from '@/lib/hermes/connection';
import type { LiveBoard } from '@/lib/hermes/facts';
import type { BoardLocation } from '@/lib/hermes/host/home';
import { ReadError, toReadError } from '@/lib/hermes/read-error';
import { nowOf, pace, type Clock } from './clock';

const RETRY_MS = 1000;
const RECHECK_DAMAGE_MS = 60_000;

/** The last good reading of one board's file, and what has gone wrong since. */
export class BoardSource {
  live: LiveBoard | null = null;
  storage: Storage | null = null;
  gaps: SchemaGap[] = [];
  oddCells: OddCells | null = null;
  failure: ReadError | null = null;
  /** Damage met outside the live cards, where a refresh never goes. It stands until the file is mended or replaced. */
  damage: ReadError | null = null;
  readAt: number | null = null;
  /** Starts from the time, so that it also differs after a restart. */
  revision = Date.now();
  readonly file: BoardFile;
  private board: Connection | null = null;
  private readonly reader: LiveBoardReader;
  private readonly mayRetry: () => boolean;
  private damagedMs = 0;
  private isDirty = true;
  private goodReadMs: number | null = null;
  private replacedMs: number | null = null;
  private survey: { pass: OddCellSurvey; revision: number } | null = null;

  constructor(
    location: BoardLocation,
    private readonly clock: Clock,
  ) {
    this.file = new BoardFile(location.file);
    this.reader = new LiveBoardReader(location.logFolder);
    this.mayRetry = pace(clock, RETRY_MS);
  }

  get ageSeconds(): number | null {
    return this.secondsSince(this.goodReadMs);
  }

  get secondsSinceReplaced(): number | null {
    return this.secondsSince(this.replacedMs);
  }

  /** The open connection, for reads beyond the live cards. */
  get connection(): Connection {
    if (this.board?.db.open) return this.board;
    throw this.failure ?? new ReadError('unreadable', 'is not open');
  }

  /** Returns whether there is anything new to show. It costs a stat and a pragma when there is not. */
  poll(): boolean {
    const before = this.failure;
    if (before && before.code !== 'locked' && !this.mayRetry()) return false;
    try {
      const hasRead = this.read();
      this.failure = null;
      this.goodReadMs = this.clock.elapsedMs();
      this.readAt = nowOf(this.clock);
      return hasRead || (before !== null && before.code !== 'locked');
    } catch (error) {
      this.failure = toReadError(error);
      if (this.failure.code !== 'locked') this.file.close();
      return this.failure.code !== 'locked' && this.failure.code !== before?.code;
    }
  }

  noteDamage(error: ReadError): void {
    this.damage = error;
    this.damagedMs = this.clock.elapsedMs();
  }

  /** Takes one step through the board's cells, and returns whether there was one to take. */
  surveyCells(): boolean {
    if (!this.survey || (this.survey.pass.isDone && this.survey.revision !== this.revision)) {
      this.survey = { pass: new OddCellSurvey(this.survey?.pass), revision: this.revision };
    }
    const { pass } = this.survey;
    if (pass.isDone) return false;
    pass.step(this.connection);
    if (pass.isDone) this.oddCells = pass.found;
    return true;
  }

  private read(): boolean {
    // A repair can arrive as an ordinary commit, so a damaged board is looked at afresh now and then.
    if (this.damage && this.clock.elapsedMs() - this.damagedMs >= RECHECK_DAMAGE_MS) {
      this.file.close();
      this.oddCells = null;
    }
    const { board, change } = this.file.poll();
    this.board = board;
    if (change === 'replaced') this.replacedMs = this.clock.elapsedMs();
    if (change === 'opened' || change === 'replaced') {
      this.reader.forget();
      this.storage = this.damage = this.survey = null;
    }
    this.isDirty ||= change !== 'none';
    if (!this.isDirty) return false;

    this.storage ??= storageOf(board, this.file.path);
    this.gaps = schemaGaps(board);
    this.live = this.reader.read(board, nowOf(this.clock));
    this.revision += 1;
    this.isDirty = false;
    return true;
  }

  private secondsSince(elapsedMs: number | null): number | null {
    return elapsedMs === null ? null : (this.clock.elapsedMs() - elapsedMs) / 1000;
  }
}
