import { parkedCards, type ParkedCard } from './pauses';
import type { AuditEntry } from '@/lib/contract/audit';
import type { Intent } from '@/lib/contract/intents';
import type { ListedRun } from '@/lib/contract/runs';
import type { ReportedRun } from '@/lib/rules/report/reported-run';
import { contains, type Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, LinkDetails, Tariff } from '@/lib/rules/spend/run-cost';
import type { FileChange } from '@/lib/rules/waves/overlaps';
import { holdsOf, listAudit, listInterventions } from './audit';
import type { StoredBoard } from './boards';
import { DaySums } from './day-sums';
import { openIntents } from './intents';
import { blockedCardsIn, endedRunsIn, fileChangesIn, readRuns, runsOfCard } from './ledger-queries';
import { runCostPages, type RunCost } from './run-costs';
import { withNotes } from './run-notes';
import { runsEndedAcross } from './run-totals';
import { Store } from './store';

const PAGE = 200;
/** Keeps the search for the runs that span a moment from reading every later one. */
const LONGEST_RUN_SECONDS = 7 * 86400;
const PRECEDENTS = 200;

/** What can be read of one board's history. */
export class LedgerView {
  constructor(
    private readonly store: Store,
    readonly board: StoredBoard,
  ) {}

  /** Moves whenever an answer may have changed. */
  get version(): string {
    return this.store.versionOf(this.board.id);
  }

  /** A run counts once: at its end, or at `now` while it is going. So adjacent windows add up. */
  runsIn(window: Window, now: number): LedgerRun[] {
    return endedRunsIn(this.store, this.board, window).concat(contains(window, now) ? this.goingRuns() : []);
  }

  /** The same runs, oldest first, a few at a time. Those that are going are read at once, since they may end meanwhile. */
  runPagesIn(window: Window, now: number): Generator<LedgerRun[]> {
    return this.pagesBefore(contains(window, now) ? this.goingRuns() : [], window);
  }

  private *pagesBefore(going: LedgerRun[], window: Window): Generator<LedgerRun[]> {
    const goingKeys = new Set(going.map(({ key }) => key));
    const next = `ended_at >= @at AND ended_at < @until AND (ended_at > @at OR id > @key) ORDER BY ended_at, id LIMIT ${PAGE}`;
    for (let after = { at: window.since, key: 0 }; ;) {
      const runs = readRuns(this.store, this.board, next, { ...after, until: window.until });
      const last = runs[PAGE - 1];
      yield runs.filter(({ key }) => !goingKeys.has(key));
      if (!last) break;
      after = { at: last.endedAt ?? window.until, key: last.key };
    }
    yield going;
  }

  runCostPages(window: Window): Generator<RunCost[]> {
    return runCostPages(this.store, this.board.id, window);
  }

  withNotes(runs: LedgerRun[]): ReportedRun[] {
    return withNotes(this.store, runs);
  }

  goingRuns(): LedgerRun[] {
    return readRuns(this.store, this.board, 'ended_at IS NULL');
  }

  /** Those that were going at that moment, whether or not they have ended since. */
  runsGoingAt(at: number): LedgerRun[] {
    const ended = 'ended_at >= @at AND ended_at < @by AND started_at < @at';
    return readRuns(this.store, this.board, ended, { at, by: at + LONGEST_RUN_SECONDS }).concat(
      this.goingRuns().filter(({ startedAt }) => startedAt < at),
    );
  }

  newestRunsIn(window: Window, limit: number): LedgerRun[] {
    return readRuns(
      this.store,
      this.board,
      'ended_at >= @since AND ended_at < @until ORDER BY ended_at DESC LIMIT @limit',
      { ...window, limit },
    );
  }

  runsWithKeys(keys: number[]): LedgerRun[] {
    return keys.flatMap((key) => readRuns(this.store, this.board, 'id = @key', { key }));
  }

  runsWithIds(runIds: number[]): LedgerRun[] {
    return readRuns(this.store, this.board, 'run_id IN (SELECT value FROM json_each(@runIds))', {
      runIds: JSON.stringify(runIds),
    });
  }

  runsOfWave(root: string): LedgerRun[] {
    return readRuns(this.store, this.board, 'wave_id = @root', { root });
  }

  runsOfLatestFinishedCards(): LedgerRun[] {
    const latest = `SELECT card_id FROM runs WHERE board_id = @board AND ended_at IS NOT NULL AND ending = 'completed' AND had_worker
      ORDER BY ended_at DESC LIMIT ${PRECEDENTS}`;
    return readRuns(this.store, this.board, `card_id IN (${latest}) ORDER BY card_id, run_id`);
  }

  firstRunAt(): number | undefined {
    const sql =
      'SELECT started_at AS at FROM runs WHERE board_id = ? AND ended_at IS NOT NULL ORDER BY ended_at LIMIT 1';
    return this.store.get<{ at: number }>(sql, this.board.id)?.at;
  }

  /** The first ending from the window's start on, the last before its end, and the first from its end on. */
  endsAround(window: Window): Record<'first' | 'last' | 'next', number | null> {
    const end = (pick: string, test: string): string =>
      `(SELECT ${pick}(ended_at) FROM runs WHERE board_id = @board AND ended_at ${test})`;
    const sql = `SELECT ${end('min', '>= @since')} AS first, ${end('max', '< @until')} AS last, ${end('min', '>= @until')} AS next`;
    return this.store.get(sql, { board: this.board.id, ...window }) ?? { first: null, last: null, next: null };
  }

  runsEndedAcross(at: number): LedgerRun[] {
    return runsEndedAcross(this.store, this.board, at);
  }

  days(tariff: Tariff, now: number): DaySums {
    return new DaySums(this.store, this.board, tariff, now);
  }

  runsOfCard(cardId: string): (LedgerRun & LinkDetails)[] {
    return runsOfCard(this.store, this.board, cardId);
  }

  blockedCardsIn(window: Window): string[] {
    return blockedCardsIn(this.store, this.board, window);
  }

  /** The breaker's blocks, which close no run. */
  runlessBlocksIn({ since, until }: Window): ListedRun[] {
    const sql = `SELECT card_id AS cardId, title, at FROM card_events WHERE board_id = ? AND kind = 'block' AND at >= ? AND at < ?`;
    return this.store
      .all<{ cardId: string; title: string; at: number }>(sql, this.board.id, since, until)
      .map(({ at, ...card }) => ({
        ...card,
        board: this.board.slug,
        runId: null,
        profile: null,
        startedAt: at,
        endedAt: at,
        ending: 'blocked',
        exitCode: null,
        counted: null,
        isRepeat: false,
        spend: null,
      }));
  }

  fileChangesIn(window: Window): FileChange[] {
    return fileChangesIn(this.store, this.board, window);
  }

  holdsOf(cardId: string): ReturnType<typeof holdsOf> {
    return holdsOf(this.store, this.board.id, cardId);
  }

  interventionsIn(
    window: Window,
    filter: Parameters<typeof listInterventions>[3],
  ): ReturnType<typeof listInterventions> {
    return listInterventions(this.store, this.board, window, filter);
  }

  parkedCards(): ParkedCard[] {
    return parkedCards(this.store, this.board.id);
  }

  intents(): Intent[] {
    return openIntents(this.store, this.board.id);
  }

  audit(filter: Parameters<typeof listAudit>[2]): AuditEntry[] {
    return listAudit(this.store, this.board, filter);
  }
}
