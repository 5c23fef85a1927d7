import { readCardDetails } from '@/lib/hermes/board/card-details';
import { decodeCard, SELECT_CARDS } from '@/lib/hermes/board/card-rows';
import { json } from '@/lib/hermes/cells';
import { Connection } from '@/lib/hermes/connection';
import type { CardDetails, CardRow } from '@/lib/hermes/facts';
import { guardOn } from '@/lib/hermes/pure/guards';
import { releaseOf } from '@/lib/hermes/releases';
import { CardWriter, writeBoard } from './card-writer';

export interface UnblockRequest {
  cards: { id: string; blockId?: string }[];
  note: string | null;
  author: string;
  now: number;
  cooldownSeconds: number;
}

export type Refusal = 'not_found' | 'not_blocked' | 'stale_block';

export type UnblockOutcome =
  | { id: string; ok: true; status: string; eventId: number; before: CardRow; details: CardDetails }
  | { id: string; ok: false; refusal: Refusal; status?: string };

const PHASE_EVENTS = `('blocked', 'block_loop_detected', 'dependency_wait', 'gave_up', 'unblocked', 'changes_requested',
  'review_reopened', 'status', 'reclaimed', 'stale', 'timed_out', 'crashed', 'spawn_failed', 'rate_limited')`;

function resumePhase(board: Connection, cardId: string): 'ready' | 'review' {
  const sql = `SELECT payload FROM {task_events} WHERE task_id = ? AND kind IN ${PHASE_EVENTS} ORDER BY id DESC LIMIT 1`;
  const payload = json(board.value(sql, cardId));
  return [payload.resume_status, payload.retry_status, payload.source_status].includes('review') ? 'review' : 'ready';
}

function unblockOne(
  board: Connection,
  { id, blockId }: UnblockRequest['cards'][number],
  request: UnblockRequest,
): UnblockOutcome {
  const { now, note, cooldownSeconds } = request;
  const row = board.get(`${SELECT_CARDS} WHERE t.id = ?`, id);
  if (!row) return { id, ok: false, refusal: 'not_found' };

  const release = releaseOf(board);
  const before = decodeCard(row);
  const details = readCardDetails(board, release, before, now);
  const isUnclaimed = before.claimLock === null && before.run === null && before.workerPid === null;
  const isGuarded =
    before.status === 'ready' &&
    isUnclaimed &&
    guardOn(before, details, { release, cooldownSeconds, now })?.name === 'blocker_auth';
  if (before.status !== 'blocked' && !isGuarded)
    return { id, ok: false, refusal: 'not_blocked', status: before.status };
  if (blockId !== undefined && blockId !== details.stopMark) {
    return { id, ok: false, refusal: 'stale_block', status: before.status };
  }

  const writer = new CardWriter(board, id, now);
  if (note) writer.comment(request.author, `UNBLOCK: ${note}`);
  if (isGuarded) writer.schedule();
  return { id, ok: true, before, details, ...writer.unblock(isGuarded ? 'ready' : resumePhase(board, id)) };
}

/**
 * Checks and frees the cards in one transaction. `beforeCommit` sees the outcomes while they can still be undone: if it
 * throws, the board is untouched.
 */
export function unblockCards(
  file: string,
  request: UnblockRequest,
  beforeCommit: (outcomes: UnblockOutcome[]) => void,
): UnblockOutcome[] {
  return writeBoard(file, (board) => {
    const outcomes = request.cards.map((card) => unblockOne(board, card, request));
    beforeCommit(outcomes);
    return outcomes;
  });
}
