import { isApiError } from '@/lib/contract/errors';
import { log } from '@/lib/log/log';
import type { BoardControls } from '@/lib/monitor/handle';
import { addAudit, type NewAuditRecord } from '@/lib/store/audit';
import { unlessStoreFails } from '@/lib/store/faults';
import { cut } from '@/lib/util/format';

/** Audits the refusal, if that is what the error is, and throws it on. */
export function refuse(board: BoardControls, entries: Omit<NewAuditRecord, 'result'>[], error: unknown): never {
  if (!isApiError(error)) throw error;
  const refused = entries.map((entry) => ({
    ...entry,
    cardId: cut(entry.cardId, 200),
    result: 'refused' as const,
    detail: error.message,
  }));
  unlessStoreFails(
    () => board.record((store, boardId) => refused.forEach((entry) => addAudit(store, boardId, entry))),
    null,
  );
  for (const { action, cardId, actor } of refused)
    log.info({ action, board: board.slug, card: cardId, actor, result: 'refused' }, 'An action was refused');
  throw error;
}
