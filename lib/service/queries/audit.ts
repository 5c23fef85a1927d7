import type { AuditQuery } from '@/lib/contract/inputs';
import type { Answers } from '@/lib/contract/routes';
import type { Viewer } from '@/lib/contract/session';
import type { Boards } from '@/lib/monitor/handle';
import { boardsFor, ledgersFor } from '@/lib/service/lookup';
import { auditFor } from './visibility';

const AUDIT_PAGE = 500;

export function auditLog(
  monitor: Boards,
  slug: string | undefined,
  viewer: Viewer,
  { q, cursor = 0, limit = AUDIT_PAGE }: AuditQuery,
): Answers['GET /api/audit'] {
  // Looking at a board is what settles its pending records.
  boardsFor(monitor, slug);
  const entries = ledgersFor(monitor, slug)
    .flatMap((ledger) => ledger.audit({ q, limit: cursor + limit + 1 }))
    .sort((a, b) => b.at - a.at);
  return {
    entries: entries.slice(cursor, cursor + limit).map((entry) => auditFor(viewer, entry)),
    nextCursor: entries.length > cursor + limit ? cursor + limit : null,
  };
}
