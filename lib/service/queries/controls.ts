import type { Controls, RunCommand } from '@/lib/contract/actions';
import type { Viewer } from '@/lib/contract/session';
import { barsOn, inspect, type Inspection } from '@/lib/control/bars';
import { isGuarded, seenOf, usableProfiles } from '@/lib/control/card-orders';
import type { Reconciler } from '@/lib/control/reconciler';
import type { ActionHost } from '@/lib/monitor/handle';
import { keepsUntil } from '@/lib/rules/runs/keep';
import { requireBoard } from '@/lib/service/lookup';
import { requireOperator } from '@/lib/service/permission';

const RECENT_ACTIONS = 5;

export async function controlsOf(
  monitor: ActionHost,
  { hands }: Reconciler,
  slug: string,
  cardId: string,
  viewer: Viewer,
): Promise<Controls> {
  requireOperator(viewer);
  const board = requireBoard(monitor, slug);
  const inspection = await inspect(board, cardId, hands);
  const { card, proof, leftover } = inspection;
  const run = board.state.assessment?.running.find(({ id }) => id === cardId);
  const isRunning = card.status === 'running';
  const commandsIn = (own: Inspection['proof']): RunCommand[] =>
    (('worker' in own && own.worker?.processes) || []).flatMap(({ pid, command }) =>
      command === null ? [] : { pid, command: monitor.policy.showsPreviews ? command : null },
    );
  return {
    ...seenOf(card),
    runId: isRunning ? (card.run?.id ?? null) : null,
    isGuarded: isGuarded(board, cardId),
    bars: barsOn(board, inspection, hands),
    commands: isRunning ? commandsIn(proof) : [],
    leftover: leftover && { runId: leftover.runId, commands: commandsIn(leftover.proof) },
    keepsUntil: run && !run.keepBar ? keepsUntil(run, monitor.now) : null,
    profiles: usableProfiles(monitor, board),
    canSetModel: board.state.context?.release.setsModel ?? false,
    recent: board.ledger.audit({ cardId, limit: RECENT_ACTIONS }),
  };
}
