import { ApiError } from '@/lib/contract/errors';
import type { Viewer } from '@/lib/contract/session';
import type { Boards } from '@/lib/monitor/handle';

export function requireOperator(viewer: Viewer): void {
  if (viewer.role !== 'operator') throw new ApiError(403, 'forbidden', 'This needs an operator token.');
}

export function requireWriter({ policy }: Boards, viewer: Viewer): void {
  requireOperator(viewer);
  if (policy.isReadOnly) throw new ApiError(403, 'read_only', 'Lapsewatch was started read-only.');
}

/** Who asked and why, as the audit keeps it. */
export const askedBy = (
  { actor }: Viewer,
  { name, note }: { name?: string | null; note?: string | null },
): { actor: string; name: string | null; note: string | null } => ({
  actor,
  name: name?.toWellFormed() || null,
  note: note?.trim().toWellFormed() || null,
});
