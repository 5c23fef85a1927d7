import { withBoard } from '@/lib/hermes/board/file';
import { Connection } from '@/lib/hermes/connection';
import type { BoardLocation } from '@/lib/hermes/host/home';
import { ReadError, toReadError } from '@/lib/hermes/read-error';
import { Ledger } from '@/lib/store/ledger';
import { Attention } from './attention';
import { BoardAssessor } from './board-assessor';
import { BoardFigures } from '@/lib/monitor/history/board-figures';
import { BoardSource } from './board-source';
import { nowOf, pace } from '@/lib/monitor/clock';
import { Counters } from '@/lib/monitor/history/counters';
import { DayKeeper } from '@/lib/monitor/history/day-keeper';
import type { BoardState } from '@/lib/monitor/handle';
import { HistoryCopier } from '@/lib/monitor/history/history-copier';
import { LeftoverWatcher } from './leftover-watcher';
import { LiveLinker } from '@/lib/monitor/sessions/live-linker';
import { SessionWatcher } from '@/lib/monitor/sessions/session-watcher';
import { UsageMeter } from '@/lib/monitor/sessions/usage-meter';
import { Supervisor } from './supervisor';
import { WaveKeeper } from './wave-keeper';
import type { World } from '@/lib/monitor/home/world';

const SESSIONS_MS = 2000;
/** A guardrail's count comes sooner than `going`, and then takes its place. */
const MEASURE_MS = { changed: 2000, going: 7000, idle: 10_000 };
/** Heartbeats hold nothing for the ledger, so they move its cursor only this often. */
const BEATS_COPIED_MS = 10_000;
const LEFTOVERS_MS = 10_000;
const UNSETTLED_MS = 500;
const SURVEY_SLICE_MS = 3;

type Job = (board: Connection) => void;

/** Keeps one board's state current. */
export class BoardWatcher {
  readonly source: BoardSource;
  readonly attention: Attention;
  readonly ledger: Ledger;
  readonly figures: BoardFigures;
  readonly meter: UsageMeter;
  readonly sessions: SessionWatcher;
  readonly leftovers: LeftoverWatcher;
  readonly waves: WaveKeeper;
  readonly counters: Counters;
  /** Damage met outside the live cards, where a refresh never goes. It stands until the job that met it succeeds. */
  damage: { error: ReadError; job: Job } | null = null;
  /** A poll has found a change that no snapshot shows yet. */
  isOutdated = false;

  private readonly supervisor: Supervisor;
  private readonly copier: HistoryCopier;
  private readonly assessor: BoardAssessor;
  private readonly days: DayKeeper;
  private readonly isUpkeepDue: () => boolean;
  private readonly areSessionsDue: () => boolean;
  private readonly areLeftoversDue: () => boolean;
  private readonly areBeatsDue: () => boolean;
  private needsMeasuring = true;
  private measured = { atMs: -Infinity, ledgerVersion: -1 };
  private current: BoardState | null = null;
  private built = { atMs: -Infinity, isUnsettled: true, ledgerVersion: -1 };

  constructor(
    public location: BoardLocation,
    private readonly world: World,
  ) {
    const { home, clock } = world;
    this.supervisor = new Supervisor(location.slug, clock);
    this.source = new BoardSource(location, home, clock);
    this.attention = new Attention(location.file, clock);
    this.ledger = new Ledger(world.store, { file: location.file, slug: location.slug, home: world.ledgerHome });
    this.copier = new HistoryCopier(this.ledger);
    this.waves = new WaveKeeper(this.ledger, clock);
    this.figures = new BoardFigures(
      this.ledger,
      world,
      () => this.isBackfilling,
      (run) => this.meter.samplesOf(run.key),
    );
    const linker = new LiveLinker(world, () => this.source.live?.cards ?? []);
    this.meter = new UsageMeter(this.ledger, world, linker);
    this.sessions = new SessionWatcher(world, linker);
    this.leftovers = new LeftoverWatcher(this.ledger, this.meter.workingOn, home);
    this.areLeftoversDue = pace(clock, LEFTOVERS_MS);
    this.days = new DayKeeper(this.ledger, world);
    this.counters = new Counters(this.ledger, world);
    this.areSessionsDue = pace(clock, SESSIONS_MS);
    this.areBeatsDue = pace(clock, BEATS_COPIED_MS);
    this.assessor = new BoardAssessor(this, world);
    this.isUpkeepDue = pace(clock, 1000);
  }

  get state(): BoardState {
    return this.current ?? this.rebuild();
  }

  get lastState(): BoardState | null {
    return this.current;
  }

  get builtAtMs(): number {
    return this.built.atMs;
  }

  get isCopying(): boolean {
    return this.copier.isBehind;
  }

  get isBackfilling(): boolean {
    return this.isCopying || this.needsMeasuring || this.meter.progress.runsLeft > 0;
  }

  get isReadingHistory(): boolean {
    return this.canSync && (this.isCopying || !this.source.oddCells);
  }

  get canSync(): boolean {
    const { store } = this.world;
    return !this.source.failure && !this.damage && !(store.failure && store.isDurable);
  }

  /** It has no open card and nothing to report, so only a commit or a change around it can alter its verdict. */
  get isDormant(): boolean {
    return (
      this.source.live?.cards.length === 0 &&
      this.leftovers.found.length === 0 &&
      this.current?.snapshot.verdict === 'ok'
    );
  }

  /** Then none of its deadlines is a matter of seconds. */
  get hasNothingRunning(): boolean {
    return this.source.live !== null && !this.source.live.counts.running && this.leftovers.found.length === 0;
  }

  get hasUnshownFigures(): boolean {
    return this.isOutdated || this.built.ledgerVersion !== this.ledger.version;
  }

  get hasFailed(): boolean {
    return this.supervisor.hasFailed;
  }

  /** A board that is failing or catching up changes with no commit, and is never left for more than a moment. */
  isOlderThan(ms: number): boolean {
    const isUnsettled = this.built.isUnsettled || !this.canSync || this.hasFailed;
    return this.isOutdated || this.world.clock.elapsedMs() - this.built.atMs >= (isUnsettled ? UNSETTLED_MS : ms);
  }

  /** Returns whether the board has changed. */
  poll(): boolean {
    const hasNews = this.pollBoard();
    this.followSessions();
    return hasNews;
  }

  pollBoard(): boolean {
    const hasChanged = this.readBoard();
    return this.copyNews() || hasChanged;
  }

  readBoard(): boolean {
    return this.forNews(() => {
      const { source } = this;
      const { replacements } = source;
      const hasChanged = source.poll();
      if (hasChanged || source.failure?.code === 'locked') this.attention.stir();
      if (source.failure) return hasChanged;

      if (source.replacements !== replacements) {
        this.attention.release();
        this.followMoves();
      }
      if (hasChanged && this.damage) this.attempt(this.damage.job);
      this.copier.hasWork ||= hasChanged && (!source.live?.hasOnlyBeaten || this.areBeatsDue());
      return hasChanged;
    });
  }

  /** A run that has just ended belongs in the same snapshot as the card it left. */
  copyNews(): boolean {
    return this.forNews(() => {
      const { version } = this.ledger;
      if (this.copier.hasWork && !this.isCopying && this.canSync) this.attempt(this.copy);
      return version !== this.ledger.version;
    });
  }

  followSessions(): void {
    this.forNews(() => {
      if (!this.source.failure && this.areSessionsDue()) this.sessions.refresh();
      return false;
    });
  }

  /** Does one small piece of the work that can wait, and returns whether there was any. */
  work(): boolean {
    return this.supervisor.run(() => {
      if (this.sessions.isBehind) {
        this.sessions.catchUp();
        return true;
      }
      if (!this.canSync) return false;
      if (this.copier.hasWork) return this.attempt(this.copy);
      if (this.waves.hasWork) return this.attempt(this.group);
      if (this.needsMeasuring) this.measure();
      else if (!this.source.oddCells) return this.attempt(this.survey);
      else if (this.meter.progress.runsLeft > 0) this.measureBacklog();
      else return this.days.step();
      return true;
    });
  }

  /** The steady work of a board that is up to date, once a second. */
  maintain(): void {
    this.supervisor.run(() => {
      if (!this.isUpkeepDue() || !this.canSync) return false;
      this.copier.hasWork ||= this.copier.isForAnotherStore;
      this.counters.save();
      if (!this.isCopying && this.isMeasureDue) this.measure();
      const mayHaveLeftovers = !this.meter.isIdle || this.meter.workingOn.size > 0 || this.leftovers.found.length > 0;
      if (mayHaveLeftovers && !this.isBackfilling && this.areLeftoversDue()) this.lookForLeftovers();
      // In a flood of commits every read delays some, and odd cells can wait.
      if (this.attention.isFlooded) return false;
      return this.source.oddCells !== null && this.source.hasCellsToSurvey && this.attempt(this.survey);
    });
  }

  /** Measures every running run now. Returns whether all that they have booked could be read. */
  recount(): boolean {
    return this.supervisor.run(() => this.canSync && !this.isCopying && this.measureLive());
  }

  followMoves(): void {
    this.supervisor.run(() => this.canSync && this.attempt((board) => this.copier.followMoves(board)));
  }

  lookForLeftovers(): void {
    const now = nowOf(this.world.clock);
    if (this.leftovers.gather(now)) this.attempt(this.leftovers.readClaims);
    this.leftovers.look(now);
  }

  prepareRebuild(): void {
    this.supervisor.run(() => {
      this.assessor.prepare();
      return false;
    });
  }

  rebuild(): BoardState {
    try {
      this.current = this.assessor.assess();
    } catch (error) {
      this.supervisor.note(error);
      this.current = this.assessor.failed(this.current);
    }
    this.isOutdated = false;
    this.built = {
      ledgerVersion: this.ledger.version,
      atMs: this.world.clock.elapsedMs(),
      isUnsettled: this.isReadingHistory || this.isBackfilling || this.hasFailed,
    };
    return this.current;
  }

  private readonly copy: Job = (board) => {
    this.copier.step(board, nowOf(this.world.clock));
    if (!this.copier.isBehind) this.waves.notice(board);
    this.needsMeasuring ||= this.copier.isBehind;
  };

  private readonly group: Job = (board) => this.waves.step(board);

  private readonly survey: Job = (board) => this.source.surveyCells(board, SURVEY_SLICE_MS);

  private get isMeasureDue(): boolean {
    const state =
      this.measured.ledgerVersion !== this.ledger.version ? 'changed' : this.meter.isIdle ? 'idle' : 'going';
    return this.world.clock.elapsedMs() - this.measured.atMs >= MEASURE_MS[state];
  }

  private measureLive(): boolean {
    this.measured.atMs = this.world.clock.elapsedMs();
    const isWhole = this.meter.measureLive();
    this.measured.ledgerVersion = this.ledger.version;
    return isWhole;
  }

  private measure(): void {
    this.measureLive();
    if (!this.needsMeasuring) return;
    this.needsMeasuring = false;
    this.waves.distrust();
    this.lookForLeftovers();
  }

  private measureBacklog(): void {
    this.meter.measureBacklog();
    if (this.meter.progress.runsLeft > 0) return;
    this.waves.distrust();
    this.lookForLeftovers();
  }

  /** Returns whether the board let the job be done. If not, it is tried again later. */
  private attempt(job: Job): boolean {
    try {
      withBoard(this.source.file, job);
      if (this.damage?.job === job) this.damage = null;
      return true;
    } catch (cause) {
      const error = toReadError(cause);
      if (error.code === 'corrupt') this.damage = { error, job };
      else if (error.code !== 'locked') this.source.distrust();
      return false;
    }
  }

  /** For a step that returns whether it found any. A failure of our own is news too. */
  private forNews(step: () => boolean): boolean {
    const hasNews = this.supervisor.run(step, true);
    this.isOutdated ||= hasNews;
    return hasNews;
  }
}
