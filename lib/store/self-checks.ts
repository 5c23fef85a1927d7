// The record of how Lapsewatch's forecasts have fared on each board.
import type { Ending } from '@/lib/hermes/facts';
import {
  CONTRADICTION_SECONDS,
  CONTRADICTIONS_NAMED,
  type Finding,
  type SelfCheckRecord,
} from '@/lib/rules/self-check/findings';
import { peek, type Readable } from './peek';
import type { Store } from './store';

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

/** One board's rows in one store. */
interface Source {
  store: Readable;
  board: number;
}

function watchedOn({ store, board }: Source, now: number): { watched: number; inside: number; found: Finding[] } {
  const [totals] = store.all<Pick<SelfCheckRecord, 'watched' | 'inside'>>(
    `SELECT count(*) AS watched, total(result = 'inside') AS inside FROM self_checks
     WHERE board_id = ? AND result <> 'renewed_while_held'`,
    board,
  );
  const found = store.all<Finding>(
    `SELECT result, run_id AS runId, at, ending, cause, seconds FROM self_checks
     WHERE board_id = ? AND at > ? AND result <> 'inside'`,
    board,
    now - CONTRADICTION_SECONDS,
  );
  return { watched: totals?.watched ?? 0, inside: totals?.inside ?? 0, found };
}

/** An unknown ending needs no forecast, so it is taken from the ledger, and goes once a newer Lapsewatch knows it. */
function recordFrom({ store, board }: Source, witness: Source, now: number): SelfCheckRecord {
  const { found, ...totals } = watchedOn(witness, now);
  const unknown = store.all<Finding>(
    `SELECT 'unknown_ending' AS result, run_id AS runId, ended_at AS at, outcome AS ending, NULL AS cause, NULL AS seconds
     FROM runs WHERE board_id = ? AND ended_at > ? AND ended_at < ? AND ending = 'other' AND outcome IS NOT NULL`,
    board,
    now - CONTRADICTION_SECONDS,
    now + CONTRADICTION_SECONDS,
  );
  const all = [...found, ...unknown].sort((a, b) => b.at - a.at || b.runId - a.runId);
  return { ...totals, contradictions: all.length, latest: all.slice(0, CONTRADICTIONS_NAMED) };
}

export const readSelfCheck = (store: Readable, board: number, now: number): SelfCheckRecord =>
  recordFrom({ store, board }, { store, board }, now);

/** The endings in a fresh ledger, with whatever the server that uses `dataDir` has watched. */
export function peekSelfCheck(fresh: Readable, dataDir: string, boardFile: string, now: number): SelfCheckRecord {
  const sourceIn = (store: Readable): Source => ({
    store,
    board: store.all<{ id: number }>('SELECT id FROM boards WHERE file = ?', boardFile)[0]?.id ?? -1,
  });
  const ledger = sourceIn(fresh);
  return (
    peek(dataDir, 'self_checks', (kept) => recordFrom(ledger, sourceIn(kept), now)) ?? recordFrom(ledger, ledger, now)
  );
}
