import type { AuditRecord } from '@/lib/contract/audit';
import type { UnblockBody } from '@/lib/contract/inputs';
import type { Viewer } from '@/lib/contract/session';
import type { UnblockResult } from '@/lib/contract/triage';
import { bookedError } from '@/lib/hermes/pure/error-text';
import { unblockCards, type UnblockOutcome } from '@/lib/hermes/write/unblock';
import { log } from '@/lib/log/log';
import type { BoardControls, BoardHandle, Boards } from '@/lib/monitor/handle';
import { requireBoard } from '@/lib/service/lookup';
import { askedBy, requireWriter } from '@/lib/service/permission';
import { actorOf } from '@/lib/service/queries/recoveries';
import { addAudit, type NewAuditRecord } from '@/lib/store/audit';
import { unique } from '@/lib/util/collections';
import { refuse } from './refusals';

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

/** Tells the slower of two people who got there first. */
function withWinner({ ledger }: BoardHandle, result: UnblockResult, now: number): UnblockResult {
  if (result.error?.code !== 'not_blocked') return result;
  const first = ledger
    .audit({ cardId: result.id, since: now - 3600, limit: 20 })
    .find((entry) => entry.result === 'unblocked');
  return first
    ? {
        ...result,
        error: { ...result.error, message: `${actorOf(first)} unblocked it first. ${result.error.message}` },
      }
    : result;
}

function toAudit(
  board: BoardHandle,
  outcome: UnblockOutcome,
  by: Pick<AuditRecord, 'action' | 'at' | 'actor' | 'name' | 'note'>,
): NewAuditRecord {
  if (!outcome.ok)
    return { ...by, cardId: outcome.id, result: 'refused', detail: toResult(outcome).error?.message ?? null };
  const { before, details } = outcome;
  const seen = board.state.assessment?.stopped.find((card) => card.blockId === details.stopMark);
  const errors = unique([...(seen?.evidence ?? []), ...(before.lastError ? [bookedError(before.lastError)] : [])]);
  return {
    ...by,
    cardId: outcome.id,
    title: before.title,
    result: 'pending',
    detail: outcome.status,
    eventId: outcome.eventId,
    cause: seen?.cause ?? null,
    fault: seen?.fault ?? null,
    profile: seen?.profile ?? before.assignee,
    priorReason: seen?.reason ?? null,
    priorError: errors.join('\n') || null,
    priorRunId: details.runs[0]?.id ?? null,
  };
}

export async function unblock(
  monitor: Boards<BoardControls>,
  slug: string,
  body: UnblockBody,
  viewer: Viewer,
): Promise<{ results: UnblockResult[] }> {
  const board = requireBoard(monitor, slug);
  const by = { ...askedBy(viewer, body), action: 'unblock' } as const;
  try {
    requireWriter(monitor, viewer);
  } catch (error) {
    const entries = body.cards.map(({ id }) => ({ ...by, at: monitor.now, cardId: id }));
    refuse(board, entries, error);
  }

  // Reading the board back, which `write` does, is what confirms the audit's pending records.
  const outcomes = await board.write((file, { now, settings: { cooldownSeconds } }) => {
    const request = { cards: body.cards, note: by.note, author: by.name ?? by.actor, now, cooldownSeconds };
    // The audit is saved before the board commits, so a crash can leave a record with no write, but never the reverse.
    return unblockCards(file, request, (checked) => {
      const records = checked.map((outcome) => toAudit(board, outcome, { ...by, at: now }));
      board.record((store, boardId) => records.forEach((record) => addAudit(store, boardId, record)));
    });
  });
  for (const { id, ok } of outcomes)
    log.info({ action: 'unblock', board: board.slug, card: id, actor: viewer.actor, ok }, 'An action was taken');
  return { results: outcomes.map((outcome) => withWinner(board, toResult(outcome), monitor.now)) };
}
