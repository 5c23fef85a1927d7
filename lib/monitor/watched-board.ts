import { ApiError } from '@/lib/contract/errors';
import { readCardRuns } from '@/lib/hermes/board/history';
import { Connection } from '@/lib/hermes/connection';
import type { RuleContext } from '@/lib/rules/context';
import type { Sample } from '@/lib/rules/spend/burn-rate';
import type { LedgerRun, LinkDetails } from '@/lib/rules/spend/run-cost';
import { LedgerView } from '@/lib/store/ledger-view';
import { Store } from '@/lib/store/store';
import { BoardWatcher } from './board-watcher';
import { nowOf } from './clock';
import type { BoardControls, BoardState, Freshness } from './handle';
import { despiteLocks } from './patience';
import type { World } from './world';

/** The handle on a watcher. */
export class WatchedBoard implements BoardControls {
  constructor(
    private readonly watcher: BoardWatcher,
    private readonly world: World,
  ) {}

  get slug(): string {
    return this.watcher.location.slug;
  }

  get name(): string {
    return this.watcher.location.name;
  }

  get state(): BoardState {
    return this.watcher.state;
  }

  get ledger(): LedgerView {
    return this.watcher.ledger.view;
  }

  get freshness(): Freshness {
    const { source, canSync, isCopying, isBackfilling } = this.watcher;
    const awaitsFirstRead = source.live === null && source.failure?.code === 'locked';
    return { readAt: source.readAt, ageSeconds: source.ageSeconds, awaitsFirstRead, canSync, isCopying, isBackfilling };
  }

  read<Result>(step: (board: Connection) => Result): Promise<Result> {
    return despiteLocks(() => {
      if (this.watcher.source.failure) throw this.watcher.source.failure;
      return step(this.watcher.source.connection);
    });
  }

  async runsOfCard(cardId: string): Promise<(LedgerRun & LinkDetails)[]> {
    const kept = this.ledger.runsOfCard(cardId);
    if (!this.watcher.isBackfilling && kept.every((run) => run.parts || run.endedAt !== null)) return kept;

    const identity = (runId: number, startedAt: number): string => `${runId} ${startedAt}`;
    const runs = new Map(kept.map((run) => [identity(run.runId, run.startedAt), run]));
    const onBoard = await this.read((board) => readCardRuns(board, cardId));
    for (const run of this.watcher.meter.preview(onBoard)) {
      const known = runs.get(identity(run.runId, run.startedAt));
      if (!known?.parts) runs.set(identity(run.runId, run.startedAt), { ...run, wave: known?.wave ?? null });
    }
    return [...runs.values()].sort((a, b) => a.runId - b.runId);
  }

  norms(): Map<string | null, number> {
    return this.watcher.figures.norms();
  }

  samplesOf(run: LedgerRun): Sample[] {
    return this.watcher.meter.samplesOf(run.key);
  }

  async write<Result>(step: (file: string, context: RuleContext) => Result): Promise<Result> {
    const { source } = this.watcher;
    this.requireStore();
    const result = await despiteLocks(() => {
      if (source.failure) this.refresh();
      const { context } = this.state;
      // Never write to a file that cannot be read properly.
      if (source.failure || source.damage || !context) throw source.failure ?? source.damage;
      if (!source.file.isWritable())
        throw new ApiError(503, 'board_read_only', 'The board’s file or folder is read-only.');
      return step(source.file.path, { ...context, now: nowOf(this.world.clock) });
    });
    this.refresh();
    return result;
  }

  record<Result>(change: (store: Store, boardId: number) => Result): Result {
    this.requireStore();
    return this.watcher.ledger.write((boardId) => change(this.world.store, boardId));
  }

  refresh(): void {
    this.watcher.poll();
    this.world.publish(this.watcher);
  }

  private requireStore(): void {
    const { store } = this.world;
    store.checkHealth();
    if (store.failure)
      throw new ApiError(503, 'store_unwritable', 'Lapsewatch cannot record this just now, so nothing was changed.');
  }
}
