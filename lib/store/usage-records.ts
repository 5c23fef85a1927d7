import type { LinkMethod, Usage } from '@/lib/hermes/facts';
import type { SessionLink } from '@/lib/hermes/sessions/link';
import { tokensOf } from '@/lib/rules/spend/run-cost';
import { sumOf } from '@/lib/util/collections';
import type { PackedPart } from './ledger-queries';
import type { Store } from './store';

/** A run whose usage may still change, or has not been looked for. */
export interface UnsettledRun {
  key: number;
  cardId: string;
  runId: number;
  title: string;
  profile: string;
  startedAt: number;
  endedAt: number | null;
  nextStartedAt: number | null;
  admittedSessionId: string | null;
  admittedStateFile: string | null;
  reportedSessionId: string | null;
  sessionId: string | null;
  method: LinkMethod | null;
  tokens: number | null;
  mainCalls: number;
  isAmbiguous: 0 | 1;
  lateTokens: number;
  /** Its worker died by itself without one heartbeat. */
  diedAtStart: 0 | 1;
  /** Set while a settled run's worker may still be going. */
  activeAt: number | null;
}

export interface Measurement {
  stateFile: string;
  link: SessionLink;
  usage: Usage;
  /** When the session was last written to, for a run that has ended. */
  activeAt: number | null;
  lateTokens: number;
  /** The run has ended, and its worker had not stopped by `activeAt`. */
  worksOn?: boolean;
}

const SELECT_RUNS = `SELECT id AS key, card_id AS cardId, run_id AS runId, title, profile, started_at AS startedAt,
    ended_at AS endedAt, admitted_session AS admittedSessionId, admitted_file AS admittedStateFile,
    reported_session AS reportedSessionId, session_id AS sessionId, link_method AS method, tokens,
    main_calls AS mainCalls, is_ambiguous AS isAmbiguous, late_tokens AS lateTokens, active_at AS activeAt,
    coalesce(ending IN ('crashed', 'credentials', 'vanished', 'gateway_fault') AND evidence ->> 'neverBeat', 0) AS diedAtStart,
    (SELECT min(started_at) FROM runs n WHERE n.board_id = r.board_id AND n.card_id = r.card_id AND n.run_id > r.run_id
       AND n.started_at >= r.started_at AND n.had_worker) AS nextStartedAt
  FROM runs r WHERE board_id = @board`;
const SELECT_UNSETTLED = `${SELECT_RUNS} AND NOT is_settled`;

export function lingeringRuns(store: Store, board: number): readonly UnsettledRun[] {
  return store.recall(`${SELECT_RUNS} AND active_at IS NOT NULL AND is_settled`, { board });
}

export function unsettledProfiles(store: Store, board: number): string[] {
  const sql = 'SELECT DISTINCT profile FROM runs INDEXED BY runs_unsettled WHERE board_id = ? AND NOT is_settled';
  return store.recall<{ profile: string }>(sql, board).map((row) => row.profile);
}

/** Runs that are going, or ended after `endedAfter`. */
export function liveRuns(store: Store, board: number, profile: string, endedAfter: number): UnsettledRun[] {
  const own = `${SELECT_UNSETTLED} AND profile = @profile`;
  return store.all(`${own} AND ended_at IS NULL UNION ALL ${own} AND ended_at > @endedAfter`, {
    board,
    profile,
    endedAfter,
  });
}

/** The newest runs that ended by `endedBy`. */
export function backlog(store: Store, board: number, profile: string, endedBy: number): UnsettledRun[] {
  const sql = `${SELECT_UNSETTLED} AND profile = @profile AND ended_at <= @endedBy ORDER BY ended_at DESC LIMIT 100`;
  return store.all(sql, { board, profile, endedBy });
}

export function backlogSize(store: Store, board: number, profile: string, endedBy: number): number {
  const sql = `SELECT count(*) AS runs FROM runs INDEXED BY runs_unsettled
    WHERE board_id = ? AND NOT is_settled AND profile = ? AND ended_at <= ?`;
  return store.get<{ runs: number }>(sql, board, profile, endedBy)?.runs ?? 0;
}

/** Among one home's runs: a backup's runs have the same sessions, and take nothing from the originals. */
export function sessionOwner(
  store: Store,
  home: string,
  stateFile: string,
  sessionId: string,
): { key: number; method: LinkMethod } | undefined {
  const sql = `SELECT r.id AS key, link_method AS method FROM runs r CROSS JOIN boards b ON b.id = r.board_id
    WHERE session_id = ? AND state_file = ? AND b.home = ?`;
  return store.get(sql, sessionId, stateFile, home);
}

export const usageTokens = (usage: Usage): number => sumOf(usage.parts, tokensOf);
export const isExact = (method: LinkMethod | null): boolean => method === 'event' || method === 'metadata';

/** Only inside a write. A session belongs to one run, and an exact link takes it from an inferred one. */
export function saveMeasurement(
  store: Store,
  home: string,
  key: number,
  { stateFile, link, usage, lateTokens }: Measurement,
): void {
  const owner = sessionOwner(store, home, stateFile, link.sessionId);
  if (owner && owner.key !== key) {
    if (isExact(owner.method) || !isExact(link.method)) return;
    store.noteWriteTo('any');
    store.run(
      `UPDATE runs SET session_id = NULL, link_method = NULL, parts = NULL, tokens = NULL, subagents = 0, main_calls = 0, late_tokens = 0,
         is_settled = 0 WHERE id = ?`,
      owner.key,
    );
  }
  const parts = usage.parts.map((part): PackedPart => [
    part.model,
    part.pricing,
    part.input,
    part.output,
    part.cacheRead,
    part.cacheWrite,
    part.usd,
  ]);
  store.run(
    `UPDATE runs SET state_file = ?, session_id = ?, link_method = ?, is_ambiguous = ?, parts = ?, tokens = ?, subagents = ?,
       main_calls = ?, has_uncounted_reasoning = ?, late_tokens = ? WHERE id = ?`,
    stateFile,
    link.sessionId,
    link.method,
    Number(link.isAmbiguous),
    JSON.stringify(parts),
    usageTokens(usage),
    usage.subagents,
    usage.mainCalls,
    Number(usage.hasUncountedReasoning),
    lateTokens,
    key,
  );
}

/** Only inside a write. For a run that has no session because it never got as far as one. */
export function saveNoCalls(store: Store, key: number): void {
  store.run(`UPDATE runs SET parts = '[]', tokens = 0 WHERE id = ?`, key);
}

/** Only inside a write. */
export function settle(store: Store, key: number, activeAt: number | null): void {
  store.run('UPDATE runs SET is_settled = 1, active_at = ? WHERE id = ?', activeAt, key);
}

/** How many sessions a profile had begun by `until`, when its runs with no session were given up on. */
export interface SessionCount {
  profile: string;
  until: number;
  sessions: number;
}

export function sessionCounts(store: Store, board: number): readonly SessionCount[] {
  return store.recall('SELECT profile, until, sessions FROM session_counts WHERE board_id = ?', board);
}

/** Only inside a write. */
export function saveSessionCount(store: Store, board: number, { profile, until, sessions }: SessionCount): void {
  store.run('REPLACE INTO session_counts VALUES (?, ?, ?, ?)', board, profile, until, sessions);
}

/** Only inside a write. */
export function retryUnlinked(store: Store, board: number, profile: string): void {
  store.run(
    `UPDATE runs SET is_settled = 0 WHERE board_id = ? AND profile = ? AND is_settled AND parts IS NULL AND had_worker`,
    board,
    profile,
  );
}

/** Where the session of a card's latest run lies. */
export function lastSessionLink(
  store: Store,
  board: number,
  cardId: string,
): { file: string | null; sessionId: string | null; endedAt: number | null } | undefined {
  const sql = `SELECT state_file AS file, session_id AS sessionId, ended_at AS endedAt FROM runs
    WHERE board_id = ? AND card_id = ? AND had_worker ORDER BY run_id DESC LIMIT 1`;
  return store.get(sql, board, cardId);
}
