// Ended runs, with no more than their cost depends on: a month of them is read while a person types.
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { unpackPart, type PackedPart } from './ledger-queries';
import type { Store } from './store';

const PAGE = 1000;

export interface RunCost extends Pick<LedgerRun, 'key' | 'cardId' | 'profile' | 'ending' | 'isRepeat' | 'parts'> {
  waveId: string | null;
  endedAt: number;
}

type Packed = [number, string, string | null, string | null, number, LedgerRun['ending'], number];
const COLUMNS = 'id, card_id, wave_id, profile, ended_at, ending, is_repeat';

function read(store: Store, rest: string, values: object): RunCost[] {
  const row = store.get<{ runs: string; parts: string }>(
    `SELECT json_group_array(json_array(${COLUMNS})) AS runs,
       '[' || coalesce(group_concat(coalesce(parts, 'null')), '') || ']' AS parts
     FROM (SELECT ${COLUMNS}, parts FROM runs WHERE board_id = @board AND had_worker AND ${rest})`,
    values,
  );
  const parts = JSON.parse(row?.parts ?? '[]') as (PackedPart[] | null)[];
  return (JSON.parse(row?.runs ?? '[]') as Packed[]).map((run, index) => ({
    key: run[0],
    cardId: run[1],
    waveId: run[2],
    profile: run[3],
    endedAt: run[4],
    ending: run[5],
    isRepeat: run[6] === 1,
    parts: parts[index]?.map(unpackPart) ?? null,
  }));
}

/** The window's runs a page at a time, and then the earlier runs of their cards and waves. */
export function* runCostPages(store: Store, board: number, { since, until }: Window): Generator<RunCost[]> {
  const next = `ended_at >= @at AND ended_at < @until AND (ended_at > @at OR id > @key) ORDER BY ended_at, id LIMIT ${PAGE}`;
  const waves = new Set<string>();
  for (let after = { at: since, key: 0 }; ;) {
    const runs = read(store, next, { board, until, ...after });
    for (const { waveId } of runs) if (waveId !== null) waves.add(waveId);
    yield runs;
    const last = runs[PAGE - 1];
    if (!last) break;
    after = { at: last.endedAt, key: last.key };
  }
  const retried = `SELECT card_id FROM runs WHERE board_id = @board AND ended_at >= @since AND ended_at < @until
    AND is_retry AND wave_id IS NULL`;
  yield read(store, `card_id IN (${retried}) AND +ended_at < @since`, { board, since, until });
  const ofWaves = 'wave_id IN (SELECT value FROM json_each(@waves)) AND +ended_at < @since';
  yield read(store, ofWaves, { board, since, waves: JSON.stringify([...waves]) });
}
