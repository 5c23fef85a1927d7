// Error text can hold keys that redaction misses, so only operators get it.
import type { Viewer } from '@/lib/api/viewer';
import type { StoppedCard } from '@/lib/rules/stopped-cards';
import type { AuditEntry } from '@/lib/store/audit';

export function stoppedFor(viewer: Viewer, card: StoppedCard): StoppedCard {
  return viewer.role === 'operator' ? card : { ...card, evidence: [] };
}

export function auditFor(viewer: Viewer, entry: AuditEntry): AuditEntry {
  return viewer.role === 'operator' ? entry : { ...entry, priorError: null };
}
