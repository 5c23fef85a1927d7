// The record of how Lapsewatch's forecasts have fared on each board.
import Database from '#sqlite';
import type { Ending } from '@/lib/hermes/facts';
import {
  CONTRADICTION_SECONDS,
  CONTRADICTIONS_NAMED,
  type Finding,
  type SelfCheckRecord,
} from '@/lib/rules/self-check/findings';
import { statSync } from 'node:fs';
import { storeFile, type Store } from './store';

export interface RunRef {
  cardId: string;
  runId: number;
  startedAt: number;
}

/** Only inside a write. */
export function saveFinding(store: Store, board: number, finding: Finding & RunRef): void {
  store.run(
    `INSERT OR IGNORE INTO self_checks
     VALUES (@board, @cardId, @runId, @startedAt, @result, @at, @ending, @cause, @seconds)`,
    { board, ...finding },
  );
}

export function endingOf(store: Store, board: number, run: RunRef): { ending: Ending; at: number } | undefined {
  return store.get(
    `SELECT ending, ended_at AS at FROM runs
     WHERE board_id = @board AND card_id = @cardId AND run_id = @runId AND started_at = @startedAt AND ending IS NOT NULL`,
    { board, ...run },
  );
}

/** An unknown ending needs no forecast, so it is taken from the ledger, and goes once a newer Lapsewatch knows it. */
export function readSelfCheck(store: Pick<Store, 'all'>, board: number, now: number): SelfCheckRecord {
  const [totals] = store.all<Pick<SelfCheckRecord, 'watched' | 'inside'>>(
    `SELECT count(*) AS watched, total(result = 'inside') AS inside FROM self_checks
     WHERE board_id = ? AND result <> 'renewed_while_held'`,
    board,
  );
  const contradictions = store.all<Finding>(
    `SELECT result, run_id AS runId, at, ending, cause, seconds FROM self_checks
     WHERE board_id = @board AND at > @since AND result <> 'inside'
     UNION ALL SELECT 'unknown_ending', run_id, ended_at, outcome, NULL, NULL FROM runs
     WHERE board_id = @board AND ended_at > @since AND ended_at < @until AND ending = 'other' AND outcome IS NOT NULL
     ORDER BY at DESC, runId DESC`,
    { board, since: now - CONTRADICTION_SECONDS, until: now + CONTRADICTION_SECONDS },
  );
  return {
    watched: totals?.watched ?? 0,
    inside: totals?.inside ?? 0,
    contradictions: contradictions.length,
    latest: contradictions.slice(0, CONTRADICTIONS_NAMED),
  };
}

/** Reads what a server has recorded, without making or upgrading its store. Null if it has no record of the board. */
export function peekSelfCheck(dataDir: string, boardFile: string, now: number): SelfCheckRecord | null {
  const file = storeFile(dataDir);
  if (!statSync(file, { throwIfNoEntry: false })) return null;
  const db = new Database(file, { readonly: true });
  const all = <Row>(sql: string, ...values: unknown[]): Row[] => db.prepare(sql).all(...values) as Row[];
  try {
    if (all(`SELECT 1 FROM sqlite_master WHERE name = 'self_checks'`).length === 0) return null;
    const [board] = all<{ id: number }>('SELECT id FROM boards WHERE file = ?', boardFile);
    return board ? readSelfCheck({ all }, board.id, now) : null;
  } finally {
    db.close();
  }
}
