import { ENDING_RULES } from '@/lib/hermes/pure/endings';
import { contains, type Period, type Window } from '@/lib/rules/spend/calendar';
import { Group, type PackedGroup } from '@/lib/rules/spend/group';
import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import { SUM_RULES, Sums, type Depth, type PackedSums } from '@/lib/rules/spend/sums';
import { groupBy } from '@/lib/util/collections';
import { createHash } from 'node:crypto';
import type { StoredBoard } from './boards';
import { endedRunsIn, readRuns, retriedCards } from './ledger-queries';
import { Store } from './store';

const DAY = 86400;
const QUARTER = 900;
/** Days are summed again in blocks, so that a year is some forty rows. */
const BLOCK = 16 * DAY;

/** The part of a window that lies in one UTC day with runs. */
interface Day {
  span: Window;
  isSummed: boolean;
}

interface Block {
  span: Window;
  days: Day[];
}

/** Steps from one day that has runs to the next, so that a window costs as much as its days. */
const DAYS_WITH_RUNS = `WITH RECURSIVE days(day) AS (
    SELECT min(ended_at) / ${DAY} FROM runs WHERE board_id = @board AND ended_at >= @since AND ended_at < @until
    UNION ALL SELECT (SELECT min(ended_at) / ${DAY} FROM runs
      WHERE board_id = @board AND ended_at >= (day + 1) * ${DAY} AND ended_at < @until) FROM days WHERE day IS NOT NULL)
  SELECT day, EXISTS (SELECT 1 FROM day_sums s WHERE board_id = @board AND s.day = days.day AND basis = @basis) AS isSummed
  FROM days WHERE day IS NOT NULL`;

const lengthOf = ({ since, until }: Window): number => until - since;

function clipped(since: number, length: number, window: Window): Window {
  return { since: Math.max(window.since, since), until: Math.min(window.until, since + length) };
}

/** One board's spend, from the sums kept for whole blocks and UTC days, and from the runs themselves for the rest. */
export class DaySums {
  private readonly basis: string;
  /** Runs that no sum covers are needed twice: for the window's sums, and to split them by day. */
  private readonly looseRuns = new Map<string, LedgerRun[]>();

  constructor(
    private readonly store: Store,
    private readonly board: StoredBoard,
    private readonly tariff: Tariff,
    private readonly now: number,
  ) {
    this.basis = createHash('sha1')
      .update(JSON.stringify([SUM_RULES, ENDING_RULES, ...tariff.prices]))
      .digest('base64');
  }

  sumsIn(window: Window, depth: Depth): Sums {
    return this.store.read(() => this.addRuns(this.endedIn(window, depth), this.goingIn(window)));
  }

  /** The same, without the runs that are going. */
  endedIn(window: Window, depth: Depth): Sums {
    const sums = new Sums(this.tariff, depth);
    return this.store.read(() => {
      for (const block of this.blocksIn(window)) {
        if (this.isSummed(block)) sums.merge(this.stored('block_sums', block.span, depth));
        else this.addDays(sums, block.days);
      }
      return sums;
    });
  }

  /** Hands each piece of the window's spend to the group of the local day that it lies in. */
  splitByDay(window: Window, dayOf: (at: number) => Period, groupOf: (day: Period) => Group): void {
    const book = (run: LedgerRun): void => groupOf(dayOf(run.endedAt ?? this.now)).addRun(run);
    this.store.read(() => {
      const cutDays: { span: Window; first: Period; last: Period }[] = [];
      for (const { span, isSummed } of this.daysIn(window)) {
        const first = dayOf(span.since);
        const last = first.until < span.until ? dayOf(first.until) : first;
        if (isSummed && first.until % QUARTER === 0 && last.until >= span.until) cutDays.push({ span, first, last });
        else this.runsIn(span).forEach(book);
      }
      const untilMidnight = this.cutsOf(cutDays.map(({ span, first }) => clipped(span.since, DAY, first)));
      const split = cutDays.filter(({ first, last }) => first !== last);
      const whole = this.cutsOf(split.map(({ span }) => span));
      for (const { span, first, last } of cutDays) {
        const before = untilMidnight[span.since] ?? {};
        groupOf(first).merge(before);
        if (last !== first)
          groupOf(last)
            .merge(whole[span.since] ?? {})
            .merge(before, -1);
      }
      this.goingIn(window).forEach(book);
    });
  }

  /** Past days and blocks that have runs and no sums, newest first, each block after its days. */
  unsummed(): Window[] {
    return this.store.read(() =>
      this.blocksIn({ since: 0, until: this.now - (this.now % DAY) })
        .flatMap((block) => [
          ...(lengthOf(block.span) === BLOCK && !this.isSummed(block) ? [block] : []),
          ...block.days.filter(({ isSummed }) => !isSummed),
        ])
        .map(({ span }) => span)
        .reverse(),
    );
  }

  /** Sums up one of `unsummed`. Only inside a write. */
  save(span: Window): void {
    if (lengthOf(span) === DAY) return this.saveDay(span);
    const days = this.daysIn(span);
    if (!days.every(({ isSummed }) => isSummed)) return;
    const sums = this.addDays(new Sums(this.tariff), days);
    this.keep(
      'block_sums',
      span,
      this.basisOf(days),
      sums,
      retriedCards(this.store, this.board, [...sums.cards.keys()]),
    );
  }

  private saveDay(span: Window): void {
    const { store, board } = this;
    const runs = endedRunsIn(store, board, span);
    const retried = this.retriedAmong(runs);
    this.keep('day_sums', span, this.basis, new Sums(this.tariff).addRuns(runs, retried), retried);
    store.run(
      'DELETE FROM block_sums WHERE board_id = ? AND day = ?',
      board.id,
      (span.since - (span.since % BLOCK)) / DAY,
    );
    store.run('DELETE FROM day_cuts WHERE board_id = ? AND at > ? AND at <= ?', board.id, span.since, span.until);
    const soFar = new Group(this.tariff);
    const quarters = groupBy(runs, ({ endedAt }) => (Math.floor((endedAt ?? 0) / QUARTER) + 1) * QUARTER);
    for (const [at, own] of [...quarters].sort(([a], [b]) => a - b)) {
      own.forEach((run) => soFar.addRun(run));
      const { all, lost } = soFar.pack();
      store.run('INSERT INTO day_cuts VALUES (?, ?, ?)', board.id, at, JSON.stringify({ all, lost }));
    }
  }

  private keep(
    table: 'day_sums' | 'block_sums',
    span: Window,
    basis: string,
    sums: Sums,
    retried: Map<string, LedgerRun[]>,
  ): void {
    const { totals, details } = sums.pack(
      (cardId) => retried.get(cardId)?.some(({ endedAt }) => !contains(span, endedAt ?? -1)) ?? false,
    );
    const cells = [this.board.id, span.since / DAY, basis, JSON.stringify(totals), JSON.stringify(details)];
    this.store.run(`REPLACE INTO ${table} VALUES (?, ?, ?, ?, ?)`, ...cells);
  }

  private daysIn(window: Window): Day[] {
    const values = { board: this.board.id, basis: this.basis, since: window.since, until: window.until };
    return this.store.all<{ day: number; isSummed: number }>(DAYS_WITH_RUNS, values).map(({ day, isSummed }) => {
      const span = clipped(day * DAY, DAY, window);
      return { span, isSummed: isSummed === 1 && lengthOf(span) === DAY };
    });
  }

  private blocksIn(window: Window): Block[] {
    const blocks = groupBy(this.daysIn(window), ({ span }) => span.since - (span.since % BLOCK));
    return [...blocks].map(([since, days]) => ({ span: clipped(since, BLOCK, window), days }));
  }

  /** A block holds while all its days do. Summing a day afresh deletes it, and the count shows a day that has lost its runs. */
  private isSummed({ span, days }: Block): boolean {
    if (lengthOf(span) < BLOCK || !days.every(({ isSummed }) => isSummed)) return false;
    const sql = 'SELECT 1 FROM block_sums WHERE board_id = ? AND day = ? AND basis = ?';
    return this.store.get(sql, this.board.id, span.since / DAY, this.basisOf(days)) !== undefined;
  }

  private basisOf(days: Day[]): string {
    return `${this.basis} ${days.length}`;
  }

  private stored(table: 'day_sums' | 'block_sums', { since }: Window, depth: Depth): PackedSums {
    const sql = `SELECT totals, ${depth === 'totals' ? `'null'` : 'details'} AS details FROM ${table} WHERE board_id = ? AND day = ?`;
    const row = this.store.get<{ totals: string; details: string }>(sql, this.board.id, since / DAY);
    if (!row) return new Sums(this.tariff).pack();
    return {
      totals: JSON.parse(row.totals) as PackedSums['totals'],
      details: JSON.parse(row.details) as PackedSums['details'],
    };
  }

  /** The totals of spans that each begin a UTC day and end on a quarter of an hour in it, by their starts. */
  private cutsOf(spans: Window[]): Partial<Record<number, PackedGroup>> {
    const sql = `SELECT '{' || coalesce(group_concat('"' || (value ->> 0) || '":' || (SELECT totals FROM day_cuts
      WHERE board_id = ? AND at > value ->> 0 AND at <= value ->> 1 ORDER BY at DESC LIMIT 1)), '') || '}' AS cuts FROM json_each(?)`;
    const bounds = JSON.stringify(spans.map(({ since, until }) => [since, until]));
    return JSON.parse(this.store.get<{ cuts: string }>(sql, this.board.id, bounds)?.cuts ?? '{}') as Record<
      number,
      PackedGroup
    >;
  }

  private runsIn(span: Window): LedgerRun[] {
    const key = `${span.since} ${span.until}`;
    const runs = this.looseRuns.get(key) ?? endedRunsIn(this.store, this.board, span);
    this.looseRuns.set(key, runs);
    return runs;
  }

  private goingIn(window: Window): LedgerRun[] {
    return contains(window, this.now) ? readRuns(this.store, this.board, 'ended_at IS NULL') : [];
  }

  private retriedAmong(runs: LedgerRun[]): Map<string, LedgerRun[]> {
    return retriedCards(
      this.store,
      this.board,
      runs.map(({ cardId }) => cardId),
    );
  }

  private addDays(sums: Sums, days: Day[]): Sums {
    for (const { span, isSummed } of days) {
      if (isSummed) sums.merge(this.stored('day_sums', span, sums.depth));
      else this.addRuns(sums, this.runsIn(span));
    }
    return sums;
  }

  private addRuns(sums: Sums, runs: LedgerRun[]): Sums {
    return sums.addRuns(runs, sums.depth !== 'totals' && runs.length > 0 ? this.retriedAmong(runs) : new Map());
  }
}
