import { readBirths, readCreatingSessions, readLinks, readMembers, structureMark } from '@/lib/hermes/board/lineage';
import { Connection } from '@/lib/hermes/connection';
import { groupIntoWaves, WaveIndex, type Wave } from '@/lib/rules/waves/membership';
import { Ledger } from '@/lib/store/ledger';
import { lineageBySession, saveWaveRow, storedLineage, storedWaveRows, type WaveRow } from '@/lib/store/wave-records';
import { unique } from '@/lib/util/collections';

import type { Clock } from './clock';

const ROWS_A_STEP = 200;
/** Grouping reads every link, so it rests this many times as long as it took. */
const REST_FACTOR = 30;
const BRIEF_MS = 5;

const rowsOf = ({ root, kind, cardIds }: Wave): WaveRow[] => {
  const others = cardIds.filter((id) => id !== root);
  return [
    { cardId: root, root, kind, cards: others.length },
    ...others.map((cardId) => ({ cardId, root, kind, cards: 0 })),
  ];
};

/** Keeps one board's cards grouped into waves, in memory and in the ledger. */
export class WaveKeeper {
  index = new WaveIndex();
  private marks = { seen: '', grouped: '' };
  private unsaved: WaveRow[] = [];
  private restsUntilMs = -Infinity;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  get hasWork(): boolean {
    return (
      this.unsaved.length > 0 || (this.marks.seen !== this.marks.grouped && this.clock.elapsedMs() >= this.restsUntilMs)
    );
  }

  notice(board: Connection): void {
    this.marks.seen = [structureMark(board), this.ledger.lineageVersion, this.ledger.store.generation].join();
  }

  /** Runs have been linked to their sessions, which may have made cards. */
  distrust(): void {
    this.marks.grouped = '';
  }

  step(board: Connection): void {
    if (this.unsaved.length === 0) this.group(board);
    const rows = this.unsaved.slice(0, ROWS_A_STEP);
    if (rows.length > 0) this.ledger.write((id) => rows.forEach((row) => saveWaveRow(this.ledger.store, id, row)));
    this.unsaved.splice(0, ROWS_A_STEP);
  }

  private group(board: Connection): void {
    const startedMs = performance.now();
    const {
      store,
      board: { id },
    } = this.ledger;
    const lineage = [...storedLineage(store, id), ...lineageBySession(store, id, readCreatingSessions(board))];
    const links = readLinks(board);
    const stored = storedWaveRows(store, id);
    const births = readBirths(
      board,
      unique([
        ...lineage.flatMap(({ cardId, ownerId }) => [cardId, ownerId]),
        ...links.flat(),
        ...stored.map(({ cardId }) => cardId),
      ]),
    );
    const waves = groupIntoWaves(lineage, links, births);
    const roots = readMembers(
      board,
      waves.map(({ root }) => root),
    );
    this.index = new WaveIndex(waves, new Map(roots.map((root) => [root.id, root.title])));

    const wanted = new Map(waves.flatMap(rowsOf).map((row) => [row.cardId, row]));
    for (const row of stored) {
      const now = wanted.get(row.cardId);
      if (now?.root === row.root && now.kind === row.kind && now.cards === row.cards) wanted.delete(row.cardId);
      // A deleted card keeps its row: what it spent was spent on that job.
      else if (!now && births.has(row.cardId)) wanted.set(row.cardId, { ...row, root: null });
    }
    this.unsaved = [...wanted.values()];
    this.marks.grouped = this.marks.seen;
    const tookMs = performance.now() - startedMs;
    this.restsUntilMs = this.clock.elapsedMs() + (tookMs > BRIEF_MS ? Math.min(10_000, tookMs * REST_FACTOR) : 0);
  }
}
