// Error text can hold keys that redaction misses, so only operators get it.
import type { AuditEntry } from '@/lib/contract/audit';
import type { FinishedCard } from '@/lib/contract/report';
import type { Viewer } from '@/lib/contract/session';
import type { CardRecord } from '@/lib/hermes/board/card-record';
import { bookedError } from '@/lib/hermes/pure/error-text';
import { isLost } from '@/lib/rules/runs/endings';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';
import { omit } from '@/lib/util/collections';

const OPERATORS_ONLY = '[error text, shown to operators]';

export function stoppedFor(viewer: Viewer, card: StoppedCard): StoppedCard {
  return viewer.role === 'operator' ? card : { ...card, evidence: [] };
}

/** Where a run failed, whatever was written about it may quote its error. */
export function recordFor(viewer: Viewer, record: CardRecord): CardRecord {
  if (viewer.role === 'operator') return record;
  const errors = record.runs.flatMap(({ error }) => (error ? bookedError(error).slice(0, 40) : []) || []);
  const hidden = (text: string): string => (errors.some((error) => text.includes(error)) ? OPERATORS_ONLY : text);
  return {
    ...record,
    runs: record.runs.map((run) => ({
      ...run,
      error: null,
      metadata: omit(run.metadata, 'error', 'worker_output'),
      summary: isLost(run.ending) || !run.summary ? null : hidden(run.summary),
    })),
    events: record.events.map((event) => ({ ...event, detail: hidden(event.detail) })),
    comments: record.comments.map((comment) => ({ ...comment, body: hidden(comment.body) })),
  };
}

export function finishedFor(viewer: Viewer, card: FinishedCard, quotesError: boolean): FinishedCard {
  if (viewer.role === 'operator' || !quotesError) return card;
  return { ...card, result: card.result && OPERATORS_ONLY, risk: card.risk && OPERATORS_ONLY };
}

/** Older entries quote the stderr of `hermes` at the end of their detail. */
const HERMES_SAID = / Hermes said:.*/s;

export function auditFor(viewer: Viewer, entry: AuditEntry): AuditEntry {
  if (viewer.role === 'operator') return entry;
  // Settings name people's chat ids and phone numbers.
  if (entry.action === 'change_settings') return { ...entry, detail: null };
  return { ...entry, priorError: null, detail: entry.detail?.replace(HERMES_SAID, '') ?? null };
}
