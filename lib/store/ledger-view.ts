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
import { endedRunsIn, pagesIn, readRuns } from './ledger-queries';
import { parkedCards, type ParkedCard } from './pauses';
import { runCostPages, type RunCost } from './run-costs';
import { withNotes } from './run-notes';
import { runsEndedAcross } from './run-totals';
import type { Store } from './store';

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

  /** Runs many queries, of any board, under one lock. */
  together<Result>(queries: () => Result): Result {
    return this.store.read(queries);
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
    for (const runs of pagesIn(window, PAGE, (rest, values) => this.runs(rest, values)))
      yield runs.filter(({ key }) => !goingKeys.has(key));
    yield going;
  }

  runCostPages(window: Window): Generator<RunCost[]> {
    return runCostPages(this.store, this.board.id, window);
  }

  withNotes(runs: LedgerRun[]): ReportedRun[] {
    return withNotes(this.store, runs);
  }

  goingRuns(): LedgerRun[] {
    return this.runs('ended_at IS NULL');
  }

  /** Those that were going at that moment, whether or not they have ended since. */
  runsGoingAt(at: number): LedgerRun[] {
    const ended = 'ended_at >= @at AND ended_at < @by AND started_at < @at';
    return this.runs(ended, { at, by: at + LONGEST_RUN_SECONDS }).concat(
      this.goingRuns().filter(({ startedAt }) => startedAt < at),
    );
  }

  newestRunsIn(window: Window, limit: number): LedgerRun[] {
    return this.runs('ended_at >= @since AND ended_at < @until ORDER BY ended_at DESC LIMIT @limit', {
      ...window,
      limit,
    });
  }

  runsWithKeys(keys: number[]): LedgerRun[] {
    return keys.flatMap((key) => this.runs('id = @key', { key }));
  }

  runsWithIds(runIds: number[]): LedgerRun[] {
    return this.runs('run_id IN (SELECT value FROM json_each(@runIds))', {
      runIds: JSON.stringify(runIds),
    });
  }

  runsOfWave(root: string): LedgerRun[] {
    return this.runs('wave_id = @root ORDER BY +run_id', { root });
  }

  latestFinishedRuns(): LedgerRun[] {
    return this.runs(`ended_at IS NOT NULL AND ending = 'completed' ORDER BY ended_at DESC LIMIT 1000`);
  }

  runsOfLatestFinishedCards(): LedgerRun[] {
    const latest = `SELECT card_id FROM runs WHERE board_id = @board AND ended_at IS NOT NULL AND ending = 'completed' AND had_worker
      ORDER BY ended_at DESC LIMIT ${PRECEDENTS}`;
    return this.runs(`card_id IN (${latest}) ORDER BY card_id, run_id`);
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

  /** Oldest first. */
  attemptsOf(cardId: string): LedgerRun[] {
    return this.runs('card_id = @cardId ORDER BY run_id', { cardId });
  }

  /** The same, with how each was linked to its session. */
  runsOfCard(cardId: string): (LedgerRun & LinkDetails)[] {
    const links = this.store.all<
      Pick<LinkDetails, 'method'> & Record<Exclude<keyof LinkDetails, 'method'> | 'key', number>
    >(
      `SELECT id AS key, link_method AS method, is_ambiguous AS isAmbiguous,
         has_uncounted_reasoning AS hasUncountedReasoning, main_calls AS mainCalls
       FROM runs WHERE board_id = ? AND card_id = ?`,
      this.board.id,
      cardId,
    );
    const byKey = new Map(links.map((link) => [link.key, link]));
    return this.attemptsOf(cardId).map((run) => {
      const link = byKey.get(run.key);
      return Object.assign(run, {
        method: link?.method ?? null,
        isAmbiguous: Boolean(link?.isAmbiguous),
        hasUncountedReasoning: Boolean(link?.hasUncountedReasoning),
        mainCalls: link?.mainCalls ?? 0,
      });
    });
  }

  /** The card of each block in the window: explicit blocks, which close a run, and the breaker's, which do not. */
  blockedCardsIn({ since, until }: Window): string[] {
    const sql = `SELECT card_id FROM runs WHERE board_id = @id AND ended_at >= @since AND ended_at < @until AND ending = 'blocked'
      UNION ALL SELECT card_id FROM card_events WHERE board_id = @id AND kind = 'block' AND at >= @since AND at < @until`;
    return this.store.all<{ card_id: string }>(sql, { id: this.board.id, since, until }).map((row) => row.card_id);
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

  fileChangesIn({ since, until }: Window): FileChange[] {
    const sql = `SELECT json_group_array(json_object('cardId', card_id, 'title', title, 'profile', profile,
        'startedAt', started_at, 'endedAt', ended_at, 'files', json(changed_files))) AS changes
      FROM (SELECT card_id, title, profile, started_at, ended_at, changed_files FROM runs
        WHERE board_id = ? AND ended_at >= ? AND ended_at < ? AND changed_files IS NOT NULL ORDER BY ended_at DESC LIMIT 1000)`;
    return JSON.parse(
      this.store.get<{ changes: string }>(sql, this.board.id, since, until)?.changes ?? '[]',
    ) as FileChange[];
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

  private runs(rest: string, values: object = {}): LedgerRun[] {
    return readRuns(this.store, this.board, rest, values);
  }
}
