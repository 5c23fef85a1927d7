import { WITHDRAWN } from '@/lib/contract/audit';
import { ApiError } from '@/lib/contract/errors';
import type { AcknowledgeBody } from '@/lib/contract/inputs';
import type { Viewer } from '@/lib/contract/session';
import { log } from '@/lib/log/log';
import type { BoardControls, BoardHandle, Boards } from '@/lib/monitor/handle';
import type { TrackedCondition } from '@/lib/rules/verdict/conditions';
import { spansBoards } from '@/lib/rules/verdict/incidents';
import { requireBoard } from '@/lib/service/lookup';
import { requireOperator } from '@/lib/service/permission';
import { saveAcknowledgement } from '@/lib/store/acknowledgements';
import { addAudit } from '@/lib/store/audit';
import { duration } from '@/lib/util/format';
import { markOf } from '@/lib/util/members-mark';
import { refuse } from './refusals';

const conditionOn = ({ state }: BoardHandle, wanted: string): TrackedCondition | undefined =>
  state.conditions.find(({ key, severity, acknowledged }) => key === wanted && (severity === 'act' || acknowledged));

/** What the order covers on each board. Throws unless that is as the person saw it. */
function coveredBy(
  monitor: Boards<BoardControls>,
  board: BoardControls,
  { key, seconds, seen }: AcknowledgeBody,
): { own: BoardControls; members: string[] }[] {
  const condition = conditionOn(board, key);
  if (!condition)
    throw new ApiError(409, 'condition_gone', 'That problem has cleared, or is not one that can be acknowledged.');
  const { acknowledged } = condition;
  if (seen && seen.until !== (acknowledged?.until ?? null))
    throw new ApiError(
      409,
      'condition_changed',
      acknowledged
        ? `${acknowledged.by} has acknowledged it meanwhile, for another ${duration(acknowledged.until - monitor.now)}. Nothing was changed.`
        : 'That acknowledgement has already ended, so nothing was changed.',
    );

  // One cause is one incident, however many boards it touches.
  const touched = (spansBoards(condition) ? monitor.boards : [board]).flatMap((own) => {
    const members = conditionOn(own, key)?.members;
    return members ? { own, members } : [];
  });
  if (!seen || seconds === 0) return touched;
  const shown = touched.filter(({ own }) => own === board || Object.hasOwn(seen.marks, own.slug));
  if (shown.some((part) => markOf(part) !== seen.marks[part.own.slug]))
    throw new ApiError(
      409,
      'condition_changed',
      `That problem has changed since you looked, so it was not acknowledged. It is now: ${condition.text}.`,
    );
  return shown;
}

export function acknowledge(
  monitor: Boards<BoardControls>,
  slug: string,
  body: AcknowledgeBody,
  viewer: Viewer,
): { until: number } {
  const board = requireBoard(monitor, slug);
  const condition = conditionOn(board, body.key);
  const { now } = monitor;
  const entry = {
    action: 'acknowledge',
    at: now,
    actor: viewer.actor,
    name: body.name || null,
    cardId: condition?.card?.id ?? '',
    title: condition?.card?.title ?? null,
    priorReason: condition?.text ?? null,
  } as const;
  let covered: ReturnType<typeof coveredBy>;
  try {
    requireOperator(viewer);
    covered = coveredBy(monitor, board, body);
  } catch (error) {
    refuse(board, [entry], error);
  }

  const until = now + body.seconds;
  const by = body.name && viewer.hasToken ? `${body.name} (${viewer.actor})` : body.name || viewer.actor;
  const detail = body.seconds ? `For ${duration(body.seconds)}.` : WITHDRAWN;
  for (const { own, members } of covered) {
    own.record((store, boardId) => {
      saveAcknowledgement(store, boardId, { key: body.key, by, until, members }, now);
      if (own === board) addAudit(store, boardId, { ...entry, result: 'done', detail });
    });
    own.refresh();
  }
  log.info(
    { action: 'acknowledge', board: board.slug, condition: body.key, actor: viewer.actor, until },
    'An action was taken',
  );
  return { until };
}
