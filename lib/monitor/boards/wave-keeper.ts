import {
  type Birth,
  readBirths,
  readCreatingSessions,
  readLinks,
  readMembers,
  structureMark,
} from '@/lib/hermes/board/lineage';
import { Connection } from '@/lib/hermes/connection';
import { groupIntoWaves, WaveIndex, type Wave } from '@/lib/rules/waves/membership';
import { Ledger } from '@/lib/store/ledger';
import { lineageBySession, saveWaveRow, storedLineage, storedWaveRows, type WaveRow } from '@/lib/store/wave-records';
import { unique } from '@/lib/util/collections';
import type { Clock } from '@/lib/monitor/clock';

const ROWS_A_STEP = 200;
const CARDS_A_READ = 2000;
const SLICE_MS = 8;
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

/** A pass pauses at each `yield`, which hands it the connection to go on with. */
type Pass<Result> = Generator<void, Result, Connection>;

function* readInTurns<Item>(ids: string[], read: (board: Connection, ids: string[]) => Iterable<Item>): Pass<Item[]> {
  const items: Item[] = [];
  for (let at = 0; at < ids.length; at += CARDS_A_READ) items.push(...read(yield, ids.slice(at, at + CARDS_A_READ)));
  return items;
}

/** The rows that must be written for the stored ones to say the same as these waves. */
function changedRows(waves: Wave[], stored: WaveRow[], births: Map<string, Birth>): WaveRow[] {
  const wanted = new Map(waves.flatMap(rowsOf).map((row) => [row.cardId, row]));
  for (const row of stored) {
    const now = wanted.get(row.cardId);
    if (now?.root === row.root && now.kind === row.kind && now.cards === row.cards) wanted.delete(row.cardId);
    // A deleted card keeps its row: what it spent was spent on that job.
    else if (!now && births.has(row.cardId)) wanted.set(row.cardId, { ...row, root: null });
  }
  return [...wanted.values()];
}

/** Keeps one board's cards grouped into waves, in memory and in the ledger. */
export class WaveKeeper {
  index = new WaveIndex();
  private marks = { seen: '', grouped: '' };
  private unsaved: WaveRow[] = [];
  private pass: { steps: Pass<void>; tookMs: number } | null = null;
  private restsUntilMs = -Infinity;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  get hasWork(): boolean {
    return (
      this.pass !== null ||
      this.unsaved.length > 0 ||
      (this.marks.seen !== this.marks.grouped && this.clock.elapsedMs() >= this.restsUntilMs)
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
    if (!this.pass) this.marks.grouped = this.marks.seen;
    const pass = (this.pass ??= { steps: this.regroup(), tookMs: 0 });
    try {
      do if (pass.steps.next(board).done) this.pass = null;
      while (this.pass && performance.now() - startedMs < SLICE_MS);
    } catch (error) {
      // A pass that fails is begun again.
      this.pass = null;
      this.distrust();
      throw error;
    }
    pass.tookMs += performance.now() - startedMs;
    const restMs = pass.tookMs > BRIEF_MS ? Math.min(10_000, pass.tookMs * REST_FACTOR) : 0;
    if (!this.pass) this.restsUntilMs = this.clock.elapsedMs() + restMs;
  }

  private *regroup(): Pass<void> {
    const { store, board } = this.ledger;
    const lineage = [
      ...storedLineage(store, board.id),
      ...lineageBySession(store, board.id, readCreatingSessions(yield)),
    ];
    const links = readLinks(yield);
    const stored = storedWaveRows(store, board.id);
    const ids = [
      ...lineage.flatMap(({ cardId, ownerId }) => [cardId, ownerId]),
      ...links.flat(),
      ...stored.map(({ cardId }) => cardId),
    ];
    const births = new Map(yield* readInTurns(unique(ids), readBirths));
    yield;
    const waves = groupIntoWaves(lineage, links, births);
    const roots = yield* readInTurns(
      waves.map(({ root }) => root),
      readMembers,
    );
    yield;
    this.index = new WaveIndex(waves, new Map(roots.map((root) => [root.id, root.title])));
    this.unsaved = changedRows(waves, stored, births);
  }
}
