// Brings the gate, the waiting cards and the runs into line with the pauses that are in force. Overlapping ones compose,
// because each step asks only whether any pause covers a card.
import { GUARDRAIL_ACTOR } from '@/lib/contract/audit';
import type { Pause } from '@/lib/contract/pauses';
import type { GateEntry } from '@/lib/hermes/host/gate';
import { freeParked, parkCards } from '@/lib/hermes/write/park';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import { fateOfUngated } from '@/lib/rules/pauses/pause';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { closeParked, saveFreeing, saveParked } from '@/lib/store/pauses';
import { ownTurn } from '@/lib/util/turns';
import { recordOnRun } from './card-pass';

/** Few enough that the board's lock is brief, and the server does not stall. */
const CARDS_A_WRITE = 100;
/** A guard that ends this soon may end before we look again. */
const SOON_SECONDS = 120;
/** Time for `hermes` to load on a busy host, with a second try. */
const CAP_MARGIN_SECONDS = 150;
const NO_OWN_REASON = [
  'next_tick',
  'capacity',
  'paused',
  'no_dispatcher',
  'dispatch_off',
  'memory_pressure',
  'bad_config',
];

/** A run that a guardrail is about to hold waits meanwhile. */
export function gateEntries(monitor: ActionHost): Omit<GateEntry, 'owner'>[] {
  const { boards, home } = monitor;
  const paused = monitor.pauses().map(({ scope, board, profile, cardId, until }) => {
    const members =
      scope === 'wave' ? boards.find(({ slug }) => slug === board)?.waves.of(cardId ?? '')?.cardIds : undefined;
    return {
      board: board ?? (home.pinnedFile ? (boards[0]?.slug ?? null) : null),
      profile,
      until,
      cards: members ?? (cardId === null ? null : [cardId]),
    };
  });
  const held = boards.flatMap(({ slug, state }) =>
    (state.assessment?.running ?? [])
      .filter(({ breaches }) => breaches.some(({ holds, limit }) => holds && limit))
      .map(({ id }) => ({ board: slug, profile: null, cards: [id], until: null })),
  );
  return [...paused, ...held];
}

/** A card with a reason of its own will not start, and freeing it later would erase that reason. */
const mightStart = ({ status, reason, until }: WaitingCard, now: number): boolean =>
  status === 'ready' && (NO_OWN_REASON.includes(reason) || (until !== null && until - now <= SOON_SECONDS));

async function park(board: BoardControls): Promise<boolean> {
  const { assessment, snapshot } = board.state;
  const due = assessment?.waiting.filter((card) => card.pauseIds && mightStart(card, snapshot.now)) ?? [];
  const cardIds = due.slice(0, CARDS_A_WRITE).map(({ id }) => id);
  if (cardIds.length === 0) return false;
  let count = 0;
  await board.write((file, { now }) =>
    parkCards(file, cardIds, now, (parked) => {
      count = parked.length;
      board.record((store, boardId) => parked.forEach((card) => saveParked(store, boardId, { ...card, runId: null })));
    }),
  );
  return count > 0 && due.length > count;
}

/** Frees the cards that no pause covers any more, and forgets those that someone has moved. */
async function free(board: BoardControls): Promise<boolean> {
  const parked = board.ledger.parkedCards();
  // Until cards are grouped, a wave's pause would seem to cover none.
  const isUngrouped = board.freshness.isGrouping && board.state.snapshot.pauses.some(({ scope }) => scope === 'wave');
  if (!board.state.assessment || isUngrouped) return false;
  const kept = new Map(
    board.state.assessment.waiting.filter(({ pauseIds }) => pauseIds).map(({ id, holdId }) => [id, holdId]),
  );
  const stopping = new Set(board.ledger.intents().map(({ target }) => target));
  const due = parked.filter(({ cardId, eventId }) => kept.get(cardId) !== eventId && !stopping.has(cardId));
  const batch = due.slice(0, CARDS_A_WRITE);
  if (batch.length === 0) return false;
  // Another that is covered has been parked anew, or moved; either way it is no longer in this hold.
  await board.write((file, { now }) =>
    freeParked(
      file,
      batch.filter(({ cardId }) => !kept.has(cardId)),
      now,
      (freed) =>
        board.record((store, boardId) =>
          freed.forEach(({ cardId, eventId }) => saveFreeing(store, boardId, cardId, eventId)),
        ),
    ),
  );
  board.record((store, boardId) => batch.forEach((card) => closeParked(store, boardId, card)));
  return due.length > batch.length;
}

/** Why a run under these pauses cannot be left as it is, and which of them says so. */
function reasonToStop(run: RunningCard, pauses: Pause[], now: number): { pause: Pause; note: string } | null {
  const [first] = pauses;
  if (first && run.gate !== 'none') {
    const isNearCap = run.gate === 'waiting' && run.capAt !== null && run.capAt - now <= CAP_MARGIN_SECONDS;
    return isNearCap
      ? {
          pause: first,
          note: 'It was paused, and about to reach its runtime cap, which Hermes would count as a failure.',
        }
      : null;
  }
  const pause = pauses.find(
    (own) => fateOfUngated(own) === 'held' || (fateOfUngated(own) === 'held_if_sure' && run.progress.isSure),
  );
  return pause ? { pause, note: 'It was paused, and its worker has no gate to wait at.' } : null;
}

/** The card is then parked like any other, and starts afresh on resume. */
function stopRuns(board: BoardControls): void {
  const { assessment, snapshot } = board.state;
  for (const run of assessment?.running.filter(({ pauseIds, runId }) => pauseIds.length > 0 && runId !== null) ?? []) {
    const found = reasonToStop(
      run,
      snapshot.pauses.filter(({ id }) => run.pauseIds.includes(id)),
      snapshot.now,
    );
    if (!found || board.ledger.intents().some(({ target, action }) => target === run.id && action !== 'nudge'))
      continue;
    const by = found.pause.guardrail
      ? { actor: GUARDRAIL_ACTOR, name: 'guardrail' }
      : { actor: 'Lapsewatch', name: found.pause.by };
    recordOnRun(board, run, { ...by, action: 'hold', note: found.note, at: snapshot.now }, { isForPause: true });
  }
}

export async function settleBoard(board: BoardControls): Promise<void> {
  stopRuns(board);
  do await ownTurn();
  while (await park(board));
  if (board.ledger.parkedCards().length === 0) return;
  await ownTurn();
  board.refresh();
  do await ownTurn();
  while (await free(board));
}
