import type { Intent } from '@/lib/contract/intents';
import { addAudit, amendAudit, type AuditChange, type NewAuditRecord } from './audit';
import type { Store } from './store';

/** Oldest first. */
export function openIntents(store: Store, board: number): Intent[] {
  return store
    .all<Intent<string, string>>(
      `SELECT id, scope, target, wish, steps, trouble, action, at, actor, name, title, guardrail
       FROM intents CROSS JOIN audit USING (id) WHERE intents.board_id = ? ORDER BY id`,
      board,
    )
    .map((row) => ({ ...row, wish: JSON.parse(row.wish), steps: JSON.parse(row.steps) }));
}

/** Only inside a write. Returns its id. */
export function addIntent(
  store: Store,
  board: number,
  entry: Omit<NewAuditRecord, 'result'>,
  { scope, target, wish }: Pick<Intent, 'scope' | 'target' | 'wish'>,
): number {
  const id = addAudit(store, board, { ...entry, result: 'pending' });
  const sql = 'INSERT INTO intents (id, board_id, scope, target, wish) VALUES (?, ?, ?, ?, ?)';
  store.run(sql, id, board, scope, target, JSON.stringify(wish));
  return id;
}

/** Only inside a write. A `result` ends the intent. */
export function saveIntent(store: Store, { id, steps, trouble }: Intent, change: AuditChange): void {
  amendAudit(store, id, change);
  if (change.result) store.run('DELETE FROM intents WHERE id = ?', id);
  else store.run('UPDATE intents SET steps = ?, trouble = ? WHERE id = ?', JSON.stringify(steps), trouble, id);
}
