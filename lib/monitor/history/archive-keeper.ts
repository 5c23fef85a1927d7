import { withBoard } from '@/lib/hermes/board/file';
import { readRunBatch, START } from '@/lib/hermes/board/history';
import { listArchives, type Archive } from '@/lib/hermes/host/archives';
import { toReadError } from '@/lib/hermes/read-error';
import { log } from '@/lib/log/log';
import { nowOf, pace } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import { LiveLinker } from '@/lib/monitor/sessions/live-linker';
import { UsageMeter } from '@/lib/monitor/sessions/usage-meter';
import { Ledger } from '@/lib/store/ledger';
import { readMark, saveMark } from '@/lib/store/marks';
import { DayKeeper } from './day-keeper';

const REPEAT_MS = 15 * 60_000;

/** Returns null for a file that cannot be read. The next pass tries it again. */
function unlessUnreadable<Result>(file: string, read: () => Result): Result | null {
  try {
    return read();
  } catch (error) {
    log.warn({ file }, `An archive ${toReadError(error).message}`);
    return null;
  }
}

/** Keeps the spend of archived boards, which have no watcher, and may never have had one. */
export class ArchiveKeeper {
  private pass: Generator<void> | null = null;
  private readonly isDue: () => boolean;

  constructor(private readonly world: World) {
    this.isDue = pace(world.clock, REPEAT_MS);
  }

  /** Does one small piece of the work, and returns whether any is left. */
  step(): boolean {
    this.pass ??= this.isDue() ? this.keepAll() : null;
    if (this.pass?.next().done) this.pass = null;
    return this.pass !== null;
  }

  private *keepAll(): Generator<void> {
    const { home, store, ledgerHome } = this.world;
    for (const archive of unlessUnreadable(home.kanbanRoot, () => listArchives(home)) ?? []) {
      const ledger = new Ledger(store, { file: archive.file, slug: archive.slug, home: ledgerHome });
      yield* this.copy(archive, ledger);
      yield* this.measure(ledger);
    }
  }

  /** Runs that the ledger already has, from when the board was watched, stay where they are. */
  private *copy({ file, changedAt }: Archive, ledger: Ledger): Generator<void> {
    const { store, clock } = this.world;
    const mark = `archive_read ${file}`;
    for (let cursor = START; readMark(store, mark) !== changedAt; yield) {
      const batch = unlessUnreadable(file, () => withBoard(file, (board) => readRunBatch(board, cursor)));
      if (!batch) return;
      ledger.write(() => {
        ledger.record({ runs: batch.runs });
        ledger.retire(Math.min(changedAt, nowOf(clock)));
        if (batch.isLast) saveMark(store, mark, changedAt);
      });
      cursor = batch.cursor;
    }
  }

  private *measure(ledger: Ledger): Generator<void> {
    const { world } = this;
    const meter = new UsageMeter(ledger, world, new LiveLinker(world, () => []));
    meter.measureLive();
    while (meter.progress.runsLeft > 0) yield meter.measureBacklog();
    const days = new DayKeeper(ledger, world);
    do yield;
    while (days.step());
  }
}
