import { assertIsIntact, storageOf, touchBoard, withBoard, type FileStorage } from '@/lib/hermes/board/file';
import { LiveBoardReader } from '@/lib/hermes/board/live-board';
import { OddCellSurvey, type OddCells } from '@/lib/hermes/board/odd-cells';
import { schemaGaps, type SchemaGap } from '@/lib/hermes/board/schema';
import { ChangeDetector } from '@/lib/hermes/change';
import { Connection } from '@/lib/hermes/connection';
import type { LiveBoard, LiveCard } from '@/lib/hermes/facts';
import { profileFolder, type BoardLocation, type Home } from '@/lib/hermes/host/home';
import { ReadError, toReadError } from '@/lib/hermes/read-error';
import { cached, nowOf, pace, type Clock } from '@/lib/monitor/clock';

const RETRY_MS = 1000;
/** A lock writes nothing, and outside WAL mode it keeps Hermes out too, so such a board is opened now and then. */
const TOUCH_MS = 2000;
/** A survey that takes many steps would otherwise never stop on a board that is written to. */
const LONG_SURVEY = { steps: 30, restMs: 300_000 };

/** The last good reading of one board's file, and what has gone wrong since. */
export class BoardSource {
  live: LiveBoard | null = null;
  storage: FileStorage | null = null;
  gaps: SchemaGap[] = [];
  oddCells: OddCells | null = null;
  failure: ReadError | null = null;
  readAt: number | null = null;
  /** Starts from the time, so that it also differs after a restart. */
  revision = Date.now();
  replacements = 0;
  readonly file: string;

  private readonly detector: ChangeDetector;
  private readonly reader: LiveBoardReader;
  private readonly mayRetry: () => boolean;
  private readonly isTouchDue: () => boolean;
  private readonly cardsById: () => Map<string, LiveCard>;
  private isDirty = true;
  private goodReadMs: number | null = null;
  private replacedMs: number | null = null;
  private survey: { pass: OddCellSurvey; revision: number; lastStepMs: number } | null = null;

  constructor(
    location: BoardLocation,
    home: Home,
    private readonly clock: Clock,
  ) {
    this.file = location.file;
    this.detector = new ChangeDetector(location.file);
    this.reader = new LiveBoardReader({ cards: location.logFolder, ofProfile: (name) => profileFolder(home, name) });
    this.cardsById = cached(
      clock,
      Infinity,
      () => this.live,
      () => new Map(this.live?.cards.map((card) => [card.id, card])),
    );
    this.mayRetry = pace(clock, RETRY_MS);
    this.isTouchDue = pace(clock, TOUCH_MS);
  }

  get ageSeconds(): number | null {
    return this.secondsSince(this.goodReadMs);
  }

  get secondsSinceReplaced(): number | null {
    return this.secondsSince(this.replacedMs);
  }

  get hasCellsToSurvey(): boolean {
    if (!this.survey?.pass.isDone) return true;
    const { revision, pass, lastStepMs } = this.survey;
    const restMs = pass.steps > LONG_SURVEY.steps ? LONG_SURVEY.restMs : 0;
    return revision !== this.revision && this.clock.elapsedMs() - lastStepMs >= restMs;
  }

  /** Returns whether there is anything new to show. It costs two stats when there is not. */
  poll(): boolean {
    const before = this.failure;
    if (before && before.code !== 'locked' && !this.mayRetry()) return false;
    try {
      const hasRead = this.read();
      this.failure = null;
      this.goodReadMs = this.clock.elapsedMs();
      this.readAt = nowOf(this.clock);
      return hasRead;
    } catch (error) {
      this.isDirty = true;
      this.failure = toReadError(error);
      if (this.failure.code === 'locked') return false;
      this.forget();
      return this.failure.code !== before?.code;
    }
  }

  cardWithId(id: string): LiveCard | undefined {
    return this.cardsById().get(id);
  }

  /** The next poll reads the board, whether or not it looks changed. */
  distrust(): void {
    this.isDirty = true;
  }

  /** Looks through the board's cells, from where the last call stopped, for about this long. */
  surveyCells(board: Connection, budgetMs: number): void {
    if (!this.survey || this.survey.pass.isDone) {
      assertIsIntact(board);
      this.survey = { pass: new OddCellSurvey(this.survey?.pass), revision: this.revision, lastStepMs: 0 };
    }
    const { pass } = this.survey;
    this.survey.lastStepMs = this.clock.elapsedMs();
    const deadline = performance.now() + budgetMs;
    do pass.step(board);
    while (!pass.isDone && performance.now() < deadline);
    if (pass.isDone) this.oddCells = pass.found;
  }

  private read(): boolean {
    const change = this.detector.poll(this.clock.elapsedMs());
    if (change === 'replaced') {
      this.replacedMs = this.clock.elapsedMs();
      this.replacements += 1;
      this.forget();
    }
    this.isDirty ||= change !== 'none';
    if (!this.isDirty) {
      if (this.storage?.journalMode !== 'WAL' && this.isTouchDue()) touchBoard(this.file);
      return false;
    }

    withBoard(this.file, (board) => {
      if (!this.survey) assertIsIntact(board);
      this.storage = storageOf(board, this.file);
      this.gaps = schemaGaps(board);
      this.live = this.reader.read(board, nowOf(this.clock));
    });
    this.revision += 1;
    this.isDirty = false;
    return true;
  }

  private forget(): void {
    this.reader.forget();
    this.survey = null;
  }

  private secondsSince(elapsedMs: number | null): number | null {
    return elapsedMs === null ? null : (this.clock.elapsedMs() - elapsedMs) / 1000;
  }
}
