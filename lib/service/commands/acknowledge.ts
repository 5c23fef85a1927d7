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

export function acknowledge(
  monitor: Boards<BoardControls>,
  slug: string,
  body: AcknowledgeBody,
  viewer: Viewer,
): { until: number } {
  requireOperator(viewer);
  const board = requireBoard(monitor, slug);
  const conditionOn = ({ state }: BoardHandle): TrackedCondition | undefined =>
    state.conditions.find(
      ({ key, severity, acknowledged }) => key === body.key && (severity === 'act' || acknowledged),
    );
  const condition = conditionOn(board);
  if (!condition)
    throw new ApiError(409, 'condition_gone', 'That problem has cleared, or is not one that can be acknowledged.');

  const { now } = monitor;
  const until = now + body.seconds;
  const by = body.name && viewer.hasToken ? `${body.name} (${viewer.actor})` : body.name || viewer.actor;
  const entry = {
    action: 'acknowledge',
    result: 'done',
    at: now,
    actor: viewer.actor,
    name: body.name || null,
    cardId: condition.card?.id ?? '',
    title: condition.card?.title ?? null,
    priorReason: condition.text,
    detail: body.seconds ? `For ${duration(body.seconds)}.` : WITHDRAWN,
  } as const;
  // One cause is one incident, however many boards it touches.
  for (const own of spansBoards(condition) ? monitor.boards : [board]) {
    const members = conditionOn(own)?.members;
    if (!members) continue;
    own.record((store, boardId) => {
      saveAcknowledgement(store, boardId, { key: body.key, by, until, members }, now);
      if (own === board) addAudit(store, boardId, entry);
    });
    own.refresh();
  }
  log.info(
    { action: 'acknowledge', board: board.slug, condition: body.key, actor: viewer.actor, until },
    'An action was taken',
  );
  return { until };
}
