// Records pauses and resumes. The reconciler carries them out.
import type { Intent } from '@/lib/contract/intents';
import type { Pause, PauseWish } from '@/lib/contract/pauses';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import { ApiError } from '@/lib/contract/errors';
import { entrySubject, hadBeenPaused, newLimitText } from '@/lib/rules/pauses/wording';
import { loopKey } from '@/lib/rules/runs/guardrails';
import type { NewAuditRecord } from '@/lib/store/audit';
import { addIntent, saveIntent } from '@/lib/store/intents';
import { saveAllowance } from '@/lib/store/pauses';
import { duration } from '@/lib/util/format';

export type Asker = Pick<NewAuditRecord, 'actor' | 'name' | 'note' | 'guardrail'>;

export interface PauseOrder extends Pick<Intent, 'scope' | 'target' | 'title'> {
  wish: PauseWish;
}

/** The board in whose audit a pause is filed. */
export function filingBoard({ boards }: ActionHost, slug: string | null): BoardControls {
  const board = boards.find((own) => own.slug === slug) ?? boards[0];
  if (!board) throw new ApiError(409, 'no_board', 'There is no live board.');
  return board;
}

const cardIdOf = ({ scope, target }: Pick<Intent, 'scope' | 'target'>): string =>
  scope === 'card' || scope === 'wave' ? target : '';

/** Its audit entry is done at once; its intent stays for as long as the pause does. */
export function recordPause(monitor: ActionHost, order: PauseOrder, by: Asker): number {
  const { scope, target, title, wish } = order;
  const boardName = monitor.boards.find(({ slug }) => slug === wish.board)?.name ?? wish.board;
  const what = entrySubject({ scope, boardName, profile: target });
  // A span, since the entry's own time is shown in its reader's zone.
  const span = wish.until === null ? 'until it is resumed' : `for ${duration(wish.until - monitor.now)}`;
  const entry = { ...by, title, at: monitor.now, cardId: cardIdOf(order), detail: `${what} waits ${span}.` };
  return filingBoard(monitor, wish.board).record((store, boardId) =>
    addIntent(store, boardId, { ...entry, action: 'pause', result: 'done' }, order),
  );
}

/** `more` is how much further a limit's pause may go; null leaves its limit alone. Returns the resume's id. */
export function recordResume(monitor: ActionHost, pause: Pause, by: Asker, more: number | null): number {
  const { now } = monitor;
  const { id, scope, title, limit, board, runId, guardrail } = pause;
  const target = pause.cardId ?? pause.profile ?? '';
  const raised = limit && more !== null ? { ...limit, limit: Math.max(limit.limit, limit.spent) + more } : null;
  const entry = {
    ...by,
    title,
    at: now,
    cardId: cardIdOf({ scope, target }),
    priorReason: hadBeenPaused(pause),
    detail: raised && newLimitText(raised),
  };
  const wish: PauseWish = { board, runId, limit: raised, until: null, reason: null, stopsUngated: false };
  return filingBoard(monitor, board).record((store, boardId) => {
    saveIntent(store, { id, steps: {}, trouble: null }, { result: 'done' });
    if (raised) saveAllowance(store, boardId, raised.key, raised.limit, now);
    if (guardrail === 'loop' && board) saveAllowance(store, boardId, loopKey(board, runId), now, now);
    return addIntent(store, boardId, { ...entry, action: 'resume' }, { scope, target, wish });
  });
}
