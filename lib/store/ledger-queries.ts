// Reads runs in bulk. SQLite builds one JSON text, which is several times faster to parse than rows are to fetch one by one.
import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Ending, Pricing, UsagePart } from '@/lib/hermes/facts';
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, WaveRef } from '@/lib/rules/spend/run-cost';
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

function unpackPart(part: PackedPart): UsagePart {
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

/** `rest` goes on from `WHERE`. `unpack` gets the cells of `columns`, and the run's usage. */
export function readPacked<Cells, Run>(
  store: Store,
  { columns, rest, values }: { columns: string; rest: string; values: object },
  unpack: (cells: Cells, parts: UsagePart[] | null) => Run,
): Run[] {
  const row = store.get<{ runs: string; parts: string }>(
    `SELECT json_group_array(json_array(${columns})) AS runs,
       '[' || coalesce(group_concat(coalesce(parts, 'null')), '') || ']' AS parts
     FROM (SELECT ${columns}, parts FROM runs WHERE board_id = @board AND ${rest})`,
    values,
  );
  const parts = JSON.parse(row?.parts ?? '[]') as (PackedPart[] | null)[];
  return (JSON.parse(row?.runs ?? '[]') as Cells[]).map((cells, index) =>
    unpack(cells, parts[index]?.map(unpackPart) ?? null),
  );
}

export function readRuns(store: Store, board: StoredBoard, rest: string, values: object = {}): LedgerRun[] {
  const waveOf = memoised((id: string) => readWave(store, board.id, id));
  const questionsIn = memoised((list: string) => list.split(' ').filter(Boolean) as HandoffQuestion[]);
  const query = { columns: PACKED_COLUMNS, rest, values: { board: board.id, ...values } };
  const unpack = (run: PackedRun, parts: UsagePart[] | null): LedgerRun => ({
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
    parts,
  });
  return store.read(() => readPacked(store, query, unpack));
}

/** The runs that ended in a window, oldest first, so many at a time. Nothing is held between pages. */
export function* pagesIn<Run extends Pick<LedgerRun, 'key' | 'endedAt'>>(
  { since, until }: Window,
  size: number,
  read: (rest: string, values: object) => Run[],
): Generator<Run[]> {
  const next = `ended_at >= @at AND ended_at < @until AND (ended_at > @at OR id > @key) ORDER BY ended_at, id LIMIT ${size}`;
  for (let after = { at: since, key: 0 }; ;) {
    const runs = read(next, { ...after, until });
    yield runs;
    const last = runs[size - 1];
    if (!last) return;
    after = { at: last.endedAt ?? until, key: last.key };
  }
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
