import { filingBoard } from '@/lib/control/pause-orders';
import type { ActionHost } from '@/lib/monitor/handle';
import { addAudit, amendAudit, type NewAuditRecord } from '@/lib/store/audit';

/** Audits a change to the set-up before it is made. Returns what ends the entry. */
export function beginDeed(
  monitor: ActionHost,
  entry: Pick<NewAuditRecord, 'action' | 'actor' | 'name' | 'detail'>,
): (result: 'done' | 'failed', detail: string) => void {
  const board = filingBoard(monitor, null);
  const id = board.record((store, boardId) =>
    addAudit(store, boardId, { ...entry, cardId: '', at: monitor.now, result: 'pending' }),
  );
  return (result, detail) => board.record((store) => amendAudit(store, id, { result, detail }));
}
