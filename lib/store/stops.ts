import type { RunKey } from '@/lib/hermes/board/history';
import type { Store } from './store';

export function wasStoppedHere(store: Store, board: number, { cardId, id, startedAt }: RunKey): boolean {
  const sql = `SELECT 1 FROM audit WHERE board_id = ? AND card_id = ? AND prior_run_id = ? AND at >= ?
    AND action IN ('hold', 'retry', 'reassign') AND result IN ('pending', 'done')`;
  return store.get(sql, board, cardId, id, startedAt) !== undefined;
}
