import type { Bar, Controls } from '@/lib/contract/actions';
import type { SteeredCard } from '@/lib/hermes/board/steered-card';
import { assignCommand, holdCommand, reclaimCommand } from '@/lib/hermes/pure/commands';
import type { Hands } from '@/lib/hermes/write/hands';
import { canParkIdle } from '@/lib/hermes/write/steer';
import type { BoardControls } from '@/lib/monitor/handle';

const bar = (reason: string, command: string | null = null): Bar => ({ reason, command });

const NO_HERMES = 'The hermes command was not found. Name it with the hermes_command setting, or run this on the host.';

function stopBar(board: BoardControls, { id, worker }: SteeredCard, hands: Hands): Bar | null {
  const command = worker?.workerPid
    ? holdCommand(board.slug, id, worker.runId, worker.workerPid)
    : reclaimCommand(board.slug, id);
  const proof = worker ? hands.prove(board, worker) : { refusal: 'It has no run.' };
  if ('refusal' in proof)
    return bar(`It cannot be stopped from here. ${proof.refusal} Run this where Hermes runs.`, command);
  return hands.hasHermes() ? null : bar(NO_HERMES, command);
}

/** For each action, why this card cannot take it now. */
export function barsOn(board: BoardControls, card: SteeredCard, hands: Hands): Controls['bars'] {
  const { status } = card;
  const inapplicable = bar(`The card is ${status}.`);
  if (status === 'running') {
    const stop = stopBar(board, card, hands);
    const canNudge = board.state.context?.release.passesCommentsOn;
    const nudge = canNudge
      ? null
      : bar('This Hermes release does not pass a comment on to a running worker. Retry with a note instead.');
    return { nudge, retry: stop, hold: stop, reassign: stop, release: inapplicable };
  }
  const reassign = hands.hasHermes() ? null : bar(NO_HERMES, assignCommand(board.slug, card.id, 'PROFILE'));
  return {
    nudge: inapplicable,
    retry: inapplicable,
    hold: canParkIdle(card) ? null : inapplicable,
    release: status === 'scheduled' ? null : inapplicable,
    reassign: status === 'done' || status === 'archived' ? inapplicable : reassign,
  };
}
