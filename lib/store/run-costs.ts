// Ended runs, with no more than their cost depends on: a month of them is read while a person types.
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { pagesIn, readPacked } from './ledger-queries';
import type { Store } from './store';

const PAGE = 1000;

export interface RunCost extends Pick<LedgerRun, 'key' | 'cardId' | 'profile' | 'ending' | 'isRepeat' | 'parts'> {
  waveId: string | null;
  endedAt: number;
}

type Packed = [number, string, string | null, string | null, number, LedgerRun['ending'], number];
const COLUMNS = 'id, card_id, wave_id, profile, ended_at, ending, is_repeat';

function readCosts(store: Store, board: number, rest: string, values: object): RunCost[] {
  const query = { columns: COLUMNS, rest: `had_worker AND ${rest}`, values: { board, ...values } };
  return readPacked(store, query, (run: Packed, parts) => ({
    key: run[0],
    cardId: run[1],
    waveId: run[2],
    profile: run[3],
    endedAt: run[4],
    ending: run[5],
    isRepeat: run[6] === 1,
    parts,
  }));
}

/** The window's runs a page at a time, and then the earlier runs of their cards and waves. */
export function* runCostPages(store: Store, board: number, window: Window): Generator<RunCost[]> {
  const read = (rest: string, values: object): RunCost[] => readCosts(store, board, rest, values);
  const waves = new Set<string>();
  for (const runs of pagesIn(window, PAGE, read)) {
    for (const { waveId } of runs) if (waveId !== null) waves.add(waveId);
    yield runs;
  }
  const retried = `SELECT card_id FROM runs WHERE board_id = @board AND ended_at >= @since AND ended_at < @until
    AND is_retry AND wave_id IS NULL`;
  yield read(`card_id IN (${retried}) AND +ended_at < @since`, window);
  const ofWaves = 'wave_id IN (SELECT value FROM json_each(@waves)) AND +ended_at < @since';
  yield read(ofWaves, { since: window.since, waves: JSON.stringify([...waves]) });
}
