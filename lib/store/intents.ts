import type { Intent } from '@/lib/contract/intents';
import type { PauseWish } from '@/lib/contract/pauses';
import { addAudit, amendAudit, markShared, type AuditChange, type NewAuditRecord } from './audit';
import type { Store } from './store';

function readIntents(store: Store, test: string, value: unknown): Intent[] {
  return store
    .recall<Intent<string, string>>(
      `SELECT id, scope, target, wish, steps, trouble, action, at, actor, name, title, guardrail
       FROM intents CROSS JOIN audit USING (id) WHERE ${test} ORDER BY id`,
      value,
    )
    .map((row) => ({ ...row, wish: JSON.parse(row.wish), steps: JSON.parse(row.steps) }));
}

/** The actions on one board's cards, oldest first. */
export const openIntents = (store: Store, board: number): Intent[] =>
  readIntents(store, `intents.board_id = ? AND action NOT IN ('pause', 'resume')`, board);

/** A home's pauses, and the resumes that have not ended. Each is filed under a board, which may since have been archived. */
export const pauseIntents = (store: Store, home: string): Intent<PauseWish>[] =>
  readIntents(
    store,
    `action IN ('pause', 'resume') AND intents.board_id IN (SELECT id FROM boards WHERE home = ?)`,
    home,
  ) as Intent<PauseWish>[];

/** Only inside a write. Returns its id. */
export function addIntent(
  store: Store,
  board: number,
  entry: Omit<NewAuditRecord, 'result'> & Partial<NewAuditRecord>,
  { scope, target, wish }: Pick<Intent, 'scope' | 'target' | 'wish'>,
): number {
  const id = addAudit(store, board, { result: 'pending', ...entry });
  const sql = 'INSERT INTO intents (id, board_id, scope, target, wish) VALUES (?, ?, ?, ?, ?)';
  store.run(sql, id, board, scope, target, JSON.stringify(wish));
  // The intent goes when it ends, and the report must still know which boards a pause reached.
  if ((wish as Partial<PauseWish>).board === null) markShared(store, id);
  return id;
}

/** Only inside a write. A `result` ends the intent. */
export function saveIntent(
  store: Store,
  { id, steps, trouble }: Pick<Intent, 'id' | 'steps' | 'trouble'>,
  change: AuditChange,
): void {
  amendAudit(store, id, change);
  if (change.result) store.run('DELETE FROM intents WHERE id = ?', id);
  else store.run('UPDATE intents SET steps = ?, trouble = ? WHERE id = ?', JSON.stringify(steps), trouble, id);
}
