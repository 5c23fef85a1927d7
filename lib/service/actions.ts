import type { AcknowledgeBody, UnblockBody } from '@/lib/api/schemas';
import type { Viewer } from '@/lib/api/viewer';
import { bookedError } from '@/lib/hermes/pure/error-text';
import { unblockCards, type UnblockOutcome } from '@/lib/hermes/unblock';
import type { BoardWatcher } from '@/lib/monitor/board-watcher';
import type { Monitor } from '@/lib/monitor/monitor';
import { saveAcknowledgement } from '@/lib/store/acknowledgements';
import { addAudit, type AuditRecord } from '@/lib/store/audit';
import { ApiError } from '@/lib/util/api-error';
import { unique } from '@/lib/util/collections';
import { despiteLocks, requireBoard } from './lookup';

export interface UnblockResult {
  id: string;
  ok: boolean;
  status?: string;
  error?: { code: string; message: string };
}

function requireOperator(viewer: Viewer): void {
  if (viewer.role !== 'operator') throw new ApiError(403, 'forbidden', 'This needs an operator token.');
}

function requireStore({ store }: Monitor): void {
  store.checkHealth();
  if (store.failure)
    throw new ApiError(503, 'store_unwritable', 'Lapsewatch cannot record this just now, so nothing was changed.');
}

function toResult(outcome: UnblockOutcome): UnblockResult {
  const { id, ok, status } = outcome;
  if (outcome.ok) return { id, ok, status };
  const messages = {
    not_found: 'This board has no such card.',
    not_blocked: `The card is ${status}, not stopped, so it was left alone.`,
    stale_block: 'The card has been stopped again since you looked. Read its new reason first.',
  };
  return { id, ok, status, error: { code: outcome.refusal, message: messages[outcome.refusal] } };
}

function toAudit(
  watcher: BoardWatcher,
  outcome: UnblockOutcome,
  by: Pick<AuditRecord, 'at' | 'actor' | 'name' | 'note'>,
): AuditRecord {
  const nothing = {
    title: null,
    eventId: null,
    cause: null,
    profile: null,
    priorReason: null,
    priorError: null,
    priorRunId: null,
  };
  if (!outcome.ok)
    return {
      ...by,
      ...nothing,
      cardId: outcome.id,
      result: 'refused',
      detail: toResult(outcome).error?.message ?? null,
    };
  const { before, details } = outcome;
  const seen = watcher.state.assessment?.stopped.find((card) => card.blockId === details.stopMark);
  const errors = unique([...(seen?.evidence ?? []), ...(before.lastError ? [bookedError(before.lastError)] : [])]);
  return {
    ...by,
    cardId: outcome.id,
    title: before.title,
    result: 'pending',
    detail: outcome.status,
    eventId: outcome.eventId,
    cause: seen?.cause ?? null,
    profile: seen?.profile ?? before.assignee,
    priorReason: seen?.reason ?? null,
    priorError: errors.join('\n') || null,
    priorRunId: details.runs[0]?.id ?? null,
  };
}

export async function unblock(
  monitor: Monitor,
  slug: string,
  body: UnblockBody,
  viewer: Viewer,
): Promise<{ results: UnblockResult[] }> {
  requireOperator(viewer);
  if (monitor.policy.isReadOnly) throw new ApiError(403, 'read_only', 'Lapsewatch was started read-only.');
  const watcher = requireBoard(monitor, slug);
  requireStore(monitor);
  const { source, ledger } = watcher;
  const note = body.note?.trim().toWellFormed() || null;
  const name = body.name?.toWellFormed() || null;

  const outcomes = await despiteLocks(() => {
    if (source.failure) monitor.board(watcher.location.slug);
    const { context } = watcher.state;
    // Never write to a file that cannot be read properly.
    if (source.failure || source.damage || !context) throw source.failure ?? source.damage;
    if (!source.file.isWritable())
      throw new ApiError(503, 'board_read_only', 'The board’s file or folder is read-only.');
    const { now } = monitor;
    const request = {
      cards: body.cards,
      note,
      author: name ?? viewer.actor,
      now,
      cooldownSeconds: context.settings.cooldownSeconds,
    };
    // The audit is saved before the board commits, so a crash can leave a record with no write, but never the reverse.
    return unblockCards(source.file.path, request, (checked) => {
      const records = checked.map((outcome) => toAudit(watcher, outcome, { at: now, actor: viewer.actor, name, note }));
      ledger.write((board) => records.forEach((record) => addAudit(ledger.store, board, record)));
    });
  });
  // Reading the board back is what confirms the audit's pending records.
  monitor.board(watcher.location.slug);
  return { results: outcomes.map(toResult) };
}

export function acknowledge(monitor: Monitor, slug: string, body: AcknowledgeBody, viewer: Viewer): { until: number } {
  requireOperator(viewer);
  const watcher = requireBoard(monitor, slug);
  requireStore(monitor);
  const condition = watcher.state.conditions.find(
    ({ key, severity, acknowledged }) => key === body.key && (severity === 'act' || acknowledged),
  );
  if (!condition)
    throw new ApiError(409, 'condition_gone', 'That problem has cleared, or is not one that can be acknowledged.');
  const until = monitor.now + body.seconds;
  const by = body.name && viewer.hasToken ? `${body.name} (${viewer.actor})` : body.name || viewer.actor;
  saveAcknowledgement(watcher.ledger, { key: body.key, by, until, members: condition.members }, monitor.now);
  monitor.publish(watcher);
  return { until };
}
