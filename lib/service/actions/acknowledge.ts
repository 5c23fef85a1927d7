import { ApiError } from '@/lib/contract/errors';
import type { AcknowledgeBody } from '@/lib/contract/inputs';
import type { Viewer } from '@/lib/contract/session';
import { log } from '@/lib/log/log';
import type { BoardControls, Boards } from '@/lib/monitor/handle';
import { requireBoard } from '@/lib/service/lookup';
import { requireOperator } from '@/lib/service/permission';
import { saveAcknowledgement } from '@/lib/store/acknowledgements';

export function acknowledge(
  monitor: Boards<BoardControls>,
  slug: string,
  body: AcknowledgeBody,
  viewer: Viewer,
): { until: number } {
  requireOperator(viewer);
  const board = requireBoard(monitor, slug);
  const condition = board.state.conditions.find(
    ({ key, severity, acknowledged }) => key === body.key && (severity === 'act' || acknowledged),
  );
  if (!condition)
    throw new ApiError(409, 'condition_gone', 'That problem has cleared, or is not one that can be acknowledged.');

  const { now } = monitor;
  const until = now + body.seconds;
  const by = body.name && viewer.hasToken ? `${body.name} (${viewer.actor})` : body.name || viewer.actor;
  board.record((store, boardId) =>
    saveAcknowledgement(store, boardId, { key: body.key, by, until, members: condition.members }, now),
  );
  board.refresh();
  log.info(
    { action: 'acknowledge', board: board.slug, condition: body.key, actor: viewer.actor, until },
    'An action was taken',
  );
  return { until };
}
