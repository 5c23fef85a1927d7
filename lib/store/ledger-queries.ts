import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Ending, Pricing, UsagePart } from '@/lib/hermes/facts';
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, LinkDetails, WaveRef } from '@/lib/rules/spend/run-cost';
import type { FileChange } from '@/lib/rules/waves/overlaps';
import { groupBy, memoised, unique } from '@/lib/util/collections';
import type { StoredBoard } from './boards';
import type { Store } from './store';

export type PackedPart = [
  model: string,
  pricing: Pricing,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  usd: number,
];

type PackedRun = [
  key: number,
  cardId: string,
  runId: number,
  title: string,
  profile: string | null,
  tenant: string | null,
  startedAt: number,
  endedAt: number | null,
  ending: Ending | null,
  counted: number | null,
  exitCode: number | null,
  hadWorker: number,
  isRetry: number,
  answered: string | null,
  waveId: string | null,
  subagents: number,
  isFreshStart: number,
  isRepeat: number,
  lateTokens: number,
];

const PACKED_COLUMNS = `id, card_id, run_id, title, profile, tenant, started_at, ended_at, ending, counted, exit_code,
  had_worker, is_retry, answered, wave_id, subagents, is_fresh_start, is_repeat, late_tokens`;

export function unpackPart(part: PackedPart): UsagePart {
  return {
    model: part[0],
    pricing: part[1],
    input: part[2],
    output: part[3],
    cacheRead: part[4],
    cacheWrite: part[5],
    usd: part[6],
  };
}

function readWave(store: Store, board: number, id: string): WaveRef | null {
  const sql = `SELECT wave_id AS id, kind, cards,
      (SELECT count(*) FROM runs WHERE board_id = @board AND wave_id = @id AND had_worker) AS runs
    FROM wave_cards WHERE board_id = @board AND card_id = @id`;
  return store.get<WaveRef>(sql, { board, id }) ?? null;
}

/** SQLite builds one JSON text, which is several times faster to parse than rows are to fetch one by one. */
export function readRuns(store: Store, board: StoredBoard, rest: string, values: object = {}): LedgerRun[] {
  const row = store.get<{ runs: string; parts: string }>(
    `SELECT json_group_array(json_array(${PACKED_COLUMNS})) AS runs,
       '[' || coalesce(group_concat(coalesce(parts, 'null')), '') || ']' AS parts
     FROM (SELECT ${PACKED_COLUMNS}, parts FROM runs WHERE board_id = @board AND ${rest})`,
    { board: board.id, ...values },
  );
  const parts = JSON.parse(row?.parts ?? '[]') as (PackedPart[] | null)[];
  const waveOf = memoised((id: string) => readWave(store, board.id, id));
  const questionsIn = memoised((list: string) => list.split(' ').filter(Boolean) as HandoffQuestion[]);
  return (JSON.parse(row?.runs ?? '[]') as PackedRun[]).map((run, index) => ({
    key: run[0],
    board: board.slug,
    cardId: run[1],
    runId: run[2],
    title: run[3],
    profile: run[4],
    tenant: run[5],
    startedAt: run[6],
    endedAt: run[7],
    ending: run[8],
    counted: run[9] === null ? null : run[9] === 1,
    exitCode: run[10],
    hadWorker: run[11] === 1,
    isRetry: run[12] === 1,
    answered: run[13] === null ? null : questionsIn(run[13]),
    wave: run[14] === null ? null : waveOf(run[14]),
    subagents: run[15],
    isFreshStart: run[16] === 1,
    isRepeat: run[17] === 1,
    lateTokens: run[18],
    parts: parts[index]?.map(unpackPart) ?? null,
  }));
}

export function endedRunsIn(store: Store, board: StoredBoard, { since, until }: Window): LedgerRun[] {
  return readRuns(store, board, 'ended_at >= @since AND ended_at < @until', { since, until });
}

/** Every run, oldest first, of those of these cards that have had more than one. */
export function retriedCards(store: Store, board: StoredBoard, cardIds: string[]): Map<string, LedgerRun[]> {
  const retried = `card_id IN (SELECT value FROM json_each(@cardIds)
    WHERE (SELECT 1 FROM runs o WHERE o.board_id = @board AND o.card_id = value LIMIT 1 OFFSET 1)) ORDER BY card_id, run_id`;
  return groupBy(readRuns(store, board, retried, { cardIds: JSON.stringify(unique(cardIds)) }), ({ cardId }) => cardId);
}

export function runsOfCard(store: Store, board: StoredBoard, cardId: string): (LedgerRun & LinkDetails)[] {
  const links = store.all<Pick<LinkDetails, 'method'> & Record<Exclude<keyof LinkDetails, 'method'> | 'key', number>>(
    `SELECT id AS key, link_method AS method, is_ambiguous AS isAmbiguous,
       has_uncounted_reasoning AS hasUncountedReasoning, main_calls AS mainCalls
     FROM runs WHERE board_id = ? AND card_id = ?`,
    board.id,
    cardId,
  );
  const byKey = new Map(links.map((link) => [link.key, link]));
  return readRuns(store, board, 'card_id = @cardId ORDER BY run_id', { cardId }).map((run) => {
    const link = byKey.get(run.key);
    return {
      ...run,
      method: link?.method ?? null,
      isAmbiguous: Boolean(link?.isAmbiguous),
      hasUncountedReasoning: Boolean(link?.hasUncountedReasoning),
      mainCalls: link?.mainCalls ?? 0,
    };
  });
}

export function latestFinishedRuns(store: Store, board: StoredBoard): LedgerRun[] {
  return readRuns(store, board, `ended_at IS NOT NULL AND ending = 'completed' ORDER BY ended_at DESC LIMIT 1000`);
}

/** The card of each block in the window: explicit blocks, which close a run, and the breaker's, which do not. */
export function blockedCardsIn(store: Store, board: StoredBoard, { since, until }: Window): string[] {
  const rows = store.all<{ card_id: string }>(
    `SELECT card_id FROM runs WHERE board_id = @id AND ended_at >= @since AND ended_at < @until AND ending = 'blocked'
     UNION ALL SELECT card_id FROM card_events WHERE board_id = @id AND kind = 'block' AND at >= @since AND at < @until`,
    { id: board.id, since, until },
  );
  return rows.map((row) => row.card_id);
}

export function fileChangesIn(store: Store, board: StoredBoard, { since, until }: Window): FileChange[] {
  const rows = store.all<Omit<FileChange, 'files'> & { files: string }>(
    `SELECT card_id AS cardId, title, profile, started_at AS startedAt, ended_at AS endedAt, changed_files AS files
     FROM runs WHERE board_id = ? AND ended_at >= ? AND ended_at < ? AND changed_files IS NOT NULL
     ORDER BY ended_at DESC LIMIT 1000`,
    board.id,
    since,
    until,
  );
  return rows.map((row) => ({ ...row, files: JSON.parse(row.files) as string[] }));
}
