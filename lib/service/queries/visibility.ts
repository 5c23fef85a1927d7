// Error text can hold keys that redaction misses, so only operators get it.
import type { AuditEntry } from '@/lib/contract/audit';
import type { Viewer } from '@/lib/contract/session';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';

export function stoppedFor(viewer: Viewer, card: StoppedCard): StoppedCard {
  return viewer.role === 'operator' ? card : { ...card, evidence: [] };
}

export function auditFor(viewer: Viewer, entry: AuditEntry): AuditEntry {
  return viewer.role === 'operator' ? entry : { ...entry, priorError: null };
}
