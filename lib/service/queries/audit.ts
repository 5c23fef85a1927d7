import type { AuditEntry } from '@/lib/contract/audit';
import { whatHappened } from '@/lib/contract/audit-words';
import type { AuditQuery } from '@/lib/contract/inputs';
import type { Answers } from '@/lib/contract/routes';
import type { Viewer } from '@/lib/contract/session';
import type { Boards } from '@/lib/monitor/handle';
import { boardsFor, ledgersFor } from '@/lib/service/lookup';
import { hasEvery, wordsOf } from '@/lib/util/search';
import { auditFor } from './visibility';

const AUDIT_PAGE = 500;

export function auditLog(
  monitor: Boards,
  slug: string | undefined,
  viewer: Viewer,
  { q, cursor = 0, limit = AUDIT_PAGE }: AuditQuery = {},
): Answers['GET /api/audit'] {
  // Looking at a board is what settles its pending records.
  boardsFor(monitor, slug);
  const words = wordsOf(q);
  const names = new Map(monitor.boards.map(({ slug: own, name }) => [own, name]));
  // Only what this viewer is shown is searched, or a search could spell out a masked key.
  const matches = (entry: AuditEntry): boolean => {
    const { cardId, title, action, result, note, priorReason, priorError, board } = entry;
    const shown = [whatHappened(entry), cardId, title, action, result, note, priorReason, priorError, names.get(board)];
    return hasEvery(words, shown.join(' '));
  };
  const entries = ledgersFor(monitor, slug)
    .flatMap((ledger) => ledger.audit(words.length > 0 ? {} : { limit: cursor + limit + 1 }))
    .map((entry) => auditFor(viewer, entry))
    .filter(matches)
    .sort((a, b) => b.at - a.at);
  return {
    entries: entries.slice(cursor, cursor + limit),
    nextCursor: entries.length > cursor + limit ? cursor + limit : null,
  };
}
