import { ApiError } from '@/lib/contract/errors';
import { isWritable, withBoard } from '@/lib/hermes/board/file';
import { readCardRuns } from '@/lib/hermes/board/history';
import { Connection } from '@/lib/hermes/connection';
import { readLogSince } from '@/lib/hermes/host/worker-log';
import { ReadError } from '@/lib/hermes/read-error';
import type { RuleContext } from '@/lib/rules/context';
import type { Sample } from '@/lib/rules/spend/burn-rate';
import type { LedgerRun, LinkDetails } from '@/lib/rules/spend/run-cost';
import { WaveIndex } from '@/lib/rules/waves/membership';
import { StoreError } from '@/lib/store/faults';
import { LedgerView } from '@/lib/store/ledger-view';
import { Store } from '@/lib/store/store';
import { lastSessionLink } from '@/lib/store/usage-records';
import { breather } from '@/lib/util/turns';
import { BoardWatcher } from './board-watcher';
import { nowOf } from '@/lib/monitor/clock';
import type { BoardControls, BoardState, Counter, Freshness } from '@/lib/monitor/handle';
import { previewRuns } from '@/lib/monitor/sessions/preview-runs';
import { readEndedSession } from '@/lib/monitor/sessions/session-watcher';
import { despiteLocks } from '@/lib/monitor/patience';
import type { World } from '@/lib/monitor/home/world';

/** The handle on a watcher. */
export class WatcherHandle implements BoardControls {
  constructor(
    readonly watcher: BoardWatcher,
    private readonly world: World,
    private readonly publish: () => void,
  ) {}

  get slug(): string {
    return this.watcher.location.slug;
  }

  get name(): string {
    return this.watcher.location.name;
  }

  get file(): string {
    return this.watcher.location.file;
  }

  get state(): BoardState {
    return this.watcher.state;
  }

  get lastState(): BoardState | null {
    return this.watcher.lastState;
  }

  get ledger(): LedgerView {
    return this.watcher.ledger.view;
  }

  get waves(): WaveIndex {
    return this.watcher.waves.index;
  }

  get freshness(): Freshness {
    const { source, canSync, isCopying, isBackfilling } = this.watcher;
    const awaitsFirstRead = source.live === null && source.failure?.code === 'locked';
    const isGrouping = isCopying || this.watcher.waves.hasWork;
    return {
      readAt: source.readAt,
      isGrouping,
      ageSeconds: source.ageSeconds,
      awaitsFirstRead,
      canSync,
      isCopying,
      isBackfilling,
    };
  }

  read<Result>(step: (board: Connection) => Result): Promise<Result> {
    return despiteLocks(() => {
      if (this.watcher.source.failure) throw this.watcher.source.failure;
      return withBoard(this.watcher.source.file, step);
    });
  }

  async runsOfCard(cardId: string): Promise<(LedgerRun & LinkDetails)[]> {
    const kept = this.ledger.runsOfCard(cardId);
    if (!this.watcher.isBackfilling && kept.every((run) => run.parts || run.endedAt !== null)) return kept;
    const onBoard = await this.read((board) => readCardRuns(board, cardId));
    return previewRuns(this.slug, kept, onBoard, this.watcher.meter);
  }

  norms(): Map<string | null, number> {
    return this.watcher.figures.norms();
  }

  counters(): Counter[] {
    return this.watcher.isBackfilling ? [] : this.watcher.counters.read();
  }

  samplesOf(run: LedgerRun): Sample[] {
    return this.watcher.meter.samplesOf(run.key);
  }

  sessionOf(cardId: string): ReturnType<BoardControls['sessionOf']> {
    const { source, sessions } = this.watcher;
    const card = source.cardWithId(cardId);
    const [found, tail] = [card && sessions.sourceOf(card), card && sessions.viewOf(card)];
    return found && typeof tail === 'object' ? { ...found, tail } : null;
  }

  lastSessionOf(cardId: string): ReturnType<BoardControls['lastSessionOf']> {
    const { file, sessionId, endedAt } = lastSessionLink(this.world.store, this.ledger.board.id, cardId) ?? {};
    if (!file || !sessionId || !endedAt) return null;
    const tail = readEndedSession(file, sessionId);
    return tail && { file, endedAt, tail };
  }

  logTailOf(cardId: string): string {
    const { location, source } = this.watcher;
    return readLogSince(location.logFolder, cardId, source.cardWithId(cardId)?.run?.startedAt ?? 0);
  }

  async write<Result>(step: (file: string, context: RuleContext) => Result): Promise<Result> {
    const { source } = this.watcher;
    const breathe = breather();
    const result = await despiteLocks(() => {
      this.requireStore();
      if (source.failure) this.refresh();
      const { context } = this.state;
      // Never write to a file that cannot be read properly.
      const failure = source.failure ?? this.watcher.damage?.error;
      if (failure || !context) throw failure ?? new ReadError('unreadable', 'has not been read yet');
      if (!isWritable(source.file))
        throw new ApiError(503, 'board_read_only', 'The board’s file or folder is read-only.');
      return step(source.file, { ...context, now: nowOf(this.world.clock) });
    });
    await breathe();
    this.watcher.poll();
    await breathe();
    this.watcher.prepareRebuild();
    await breathe();
    this.refresh();
    return result;
  }

  record<Result>(change: (store: Store, boardId: number) => Result): Result {
    this.requireStore();
    return this.watcher.ledger.write((boardId) => change(this.world.store, boardId));
  }

  refresh(): void {
    this.watcher.poll();
    if (this.watcher.leftovers.found.length > 0) this.watcher.lookForLeftovers();
    this.publish();
  }

  private requireStore(): void {
    const { store } = this.world;
    store.checkHealth();
    if (store.failure)
      throw new StoreError(`${store.failure.brief}, so this could not be recorded.`, store.failure.code);
  }
}
