import { ENDING_RULES } from '@/lib/hermes/pure/endings';
import { contains, type Period, type Window } from '@/lib/rules/spend/calendar';
import { Group, type PackedGroup } from '@/lib/rules/spend/group';
import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import { SUM_RULES, Sums, type PackedSums } from '@/lib/rules/spend/sums';
import { groupBy } from '@/lib/util/collections';
import { createHash } from 'node:crypto';
import type { StoredBoard } from './boards';
import { endedRunsIn, readRuns, retriedCards } from './ledger-queries';
import { Store } from './store';

const DAY = 86400;
const QUARTER = 900;

const spanOf = (day: number): Window => ({ since: day * DAY, until: (day + 1) * DAY });

/** Steps from one day that has runs to the next, so that a window costs as much as its days. */
const DAYS_WITH_RUNS = `WITH RECURSIVE days(day) AS (
    SELECT min(ended_at) / ${DAY} FROM runs WHERE board_id = @board AND ended_at >= @since AND ended_at < @until
    UNION ALL SELECT (SELECT min(ended_at) / ${DAY} FROM runs
      WHERE board_id = @board AND ended_at >= (day + 1) * ${DAY} AND ended_at < @until) FROM days WHERE day IS NOT NULL)
  SELECT day, EXISTS (SELECT 1 FROM day_sums s WHERE board_id = @board AND s.day = days.day AND basis = @basis) AS isSummed
  FROM days WHERE day IS NOT NULL`;

/** One board's spend, from the sums kept for each whole UTC day, and from the runs themselves for the rest. */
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

  /** With `totals`, only the total and its endings are whole. */
  sumsIn(window: Window, depth: 'totals' | 'details'): Sums {
    const sums = new Sums(this.tariff);
    this.store.read(() => {
      for (const { day, span, isSummed } of this.daysIn(window)) {
        if (isSummed) sums.merge(this.stored(day, depth));
        else this.addRuns(sums, this.runsIn(span), depth);
      }
    });
    return this.addRuns(sums, this.goingIn(window), depth);
  }

  /** Hands each piece of the window's spend to the group of the local day that it lies in. */
  splitByDay(window: Window, dayOf: (at: number) => Period, groupOf: (day: Period) => Group): void {
    const book = (run: LedgerRun): void => groupOf(dayOf(run.endedAt ?? this.now)).addRun(run);
    this.store.read(() => {
      for (const { span, isSummed } of this.daysIn(window)) {
        const first = dayOf(span.since);
        const second = first.until < span.until ? dayOf(first.until) : null;
        if (!isSummed || first.until % QUARTER !== 0 || (second && second.until < span.until)) {
          this.runsIn(span).forEach(book);
          continue;
        }
        const total = this.cutAt(span.since, span.until);
        const before = second ? this.cutAt(span.since, first.until) : total;
        groupOf(first).merge(before);
        if (second) groupOf(second).merge(total).merge(before, -1);
      }
    });
    this.goingIn(window).forEach(book);
  }

  sumsOf(runs: LedgerRun[]): Sums {
    return this.addRuns(new Sums(this.tariff), runs, 'details');
  }

  /** Past days that have runs and no sums. */
  unsummedDays(): number[] {
    return this.daysIn({ since: 0, until: this.now - (this.now % DAY) })
      .filter(({ isSummed }) => !isSummed)
      .map(({ day }) => day);
  }

  /** Only inside a write. */
  save(day: number): void {
    const { store, board, basis } = this;
    const span = spanOf(day);
    const runs = endedRunsIn(store, board, span);
    const retried = retriedCards(
      store,
      board,
      runs.map(({ cardId }) => cardId),
    );
    const spansDays = (cardId: string): boolean =>
      retried.get(cardId)?.some(({ endedAt }) => !contains(span, endedAt ?? -1)) ?? false;
    const { totals, details } = new Sums(this.tariff).addRuns(runs, retried).pack(spansDays);
    store.run(
      'REPLACE INTO day_sums VALUES (?, ?, ?, ?, ?)',
      board.id,
      day,
      basis,
      JSON.stringify(totals),
      JSON.stringify(details),
    );
    store.run('DELETE FROM day_cuts WHERE board_id = ? AND at > ? AND at <= ?', board.id, span.since, span.until);
    const soFar = new Group(this.tariff);
    const quarters = groupBy(runs, ({ endedAt }) => (Math.floor((endedAt ?? 0) / QUARTER) + 1) * QUARTER);
    for (const [at, own] of [...quarters].sort(([a], [b]) => a - b)) {
      own.forEach((run) => soFar.addRun(run));
      store.run('INSERT INTO day_cuts VALUES (?, ?, ?)', board.id, at, JSON.stringify(soFar.pack().slice(0, 2)));
    }
  }

  private daysIn({ since, until }: Window): { day: number; span: Window; isSummed: boolean }[] {
    const rows = this.store.all<{ day: number; isSummed: number }>(DAYS_WITH_RUNS, {
      board: this.board.id,
      basis: this.basis,
      since,
      until,
    });
    return rows.map(({ day, isSummed }) => {
      const span = { since: Math.max(since, day * DAY), until: Math.min(until, (day + 1) * DAY) };
      return { day, span, isSummed: isSummed === 1 && span.until - span.since === DAY };
    });
  }

  private stored(day: number, depth: 'totals' | 'details'): PackedSums {
    const sql = `SELECT totals, ${depth === 'details' ? 'details' : `'null'`} AS details FROM day_sums WHERE board_id = ? AND day = ?`;
    const row = this.store.get<{ totals: string; details: string }>(sql, this.board.id, day);
    if (!row) return new Sums(this.tariff).pack();
    return {
      totals: JSON.parse(row.totals) as PackedSums['totals'],
      details: JSON.parse(row.details) as PackedSums['details'],
    };
  }

  private cutAt(dayStart: number, at: number): PackedGroup {
    const sql = 'SELECT totals FROM day_cuts WHERE board_id = ? AND at > ? AND at <= ? ORDER BY at DESC LIMIT 1';
    return JSON.parse(
      this.store.get<{ totals: string }>(sql, this.board.id, dayStart, at)?.totals ?? '[]',
    ) as PackedGroup;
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

  private addRuns(sums: Sums, runs: LedgerRun[], depth: 'totals' | 'details'): Sums {
    const isDetailed = depth === 'details' && runs.length > 0;
    return sums.addRuns(
      runs,
      isDetailed
        ? retriedCards(
            this.store,
            this.board,
            runs.map(({ cardId }) => cardId),
          )
        : new Map(),
    );
  }
}
