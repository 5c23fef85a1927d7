// The chat commands that fit an incident, each with a code for what the incident is about right now.
import { ledgerHome } from '@/lib/hermes/host/home';
import type { AlertHost } from '@/lib/monitor/handle';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { allowsBulk } from '@/lib/rules/stops/groups';
import { stopConditionKey } from '@/lib/rules/verdict/cards';
import type { Incident } from '@/lib/rules/verdict/incidents';
import { codeFor, type Subject } from '@/lib/store/chat-codes';
import { NAMED_CARDS, type ChatReply } from './alert';

type Offer = [verb: ChatReply['verb'], subject: Subject];

/** The gentlest that works. */
function verbForRun({ kind }: Incident, { gate, keepBar }: RunningCard): ChatReply['verb'] | null {
  if (kind === 'at_risk' || kind === 'quiet') return keepBar ? null : 'keep';
  if (kind === 'hung' || kind === 'frozen' || kind === 'stuck') return 'hold';
  if (!['looping', 'over_limit', 'runaway', 'same_failure'].includes(kind)) return null;
  return gate === 'none' ? 'hold' : 'pause';
}

function stopOffers({ boards }: AlertHost, incident: Incident, cardIds: string[] | undefined): Offer[] {
  const told = cardIds && new Set(cardIds);
  const cards = boards
    .filter(({ slug }) => incident.boards.some((own) => own.slug === slug))
    .flatMap(({ slug, state }) => (state.assessment?.stopped ?? []).map((card) => ({ ...card, board: slug })))
    .filter((card) => stopConditionKey(card) === incident.key && (told?.has(card.id) ?? true))
    // Hermes retries a card with no block of its own by itself.
    .filter(({ id, blockId }) => blockId !== id);
  const isOneCause = cards.length > 0 && cards.every(({ cause }) => allowsBulk(cause));
  const groups = isOneCause ? [cards] : cards.slice(0, NAMED_CARDS).map((card) => [card]);
  return groups.map((own) => ['unblock', { stopped: own.map(({ board, id, blockId }) => ({ board, id, blockId })) }]);
}

function runOf(
  { boards }: AlertHost,
  board: string | null,
  cardId: string | null | undefined,
): RunningCard | undefined {
  return boards.find(({ slug }) => slug === board)?.state.assessment?.running.find(({ id }) => id === cardId);
}

/** A card's pause names its run too, so that the same code can hold it. */
export function subjectOfPause(monitor: AlertHost, pauseId: number): Subject {
  const pause = monitor.pauses().find(({ id, scope }) => id === pauseId && scope === 'card');
  const run = pause && runOf(monitor, pause.board, pause.cardId);
  return {
    pauseId,
    card: pause?.board && run?.runId ? { board: pause.board, id: run.id, runId: run.runId } : undefined,
  };
}

function offersFor(monitor: AlertHost, incident: Incident, cardIds: string[] | undefined): Offer[] {
  if (incident.stop) return stopOffers(monitor, incident, cardIds);
  const { kind, card, pauseId } = incident;
  if (pauseId !== undefined) return [['resume', subjectOfPause(monitor, pauseId)]];
  const [{ slug: board }] = incident.boards;
  const place = monitor.boards.find(({ slug }) => slug === board);
  const run = runOf(monitor, board, card?.id);
  const running = run?.runId ? { board, id: run.id, runId: run.runId } : undefined;
  if (!card) return [];
  // Its runs come and go, so none of them is what the alert is about.
  if (kind === 'rerun') return [['hold', { card: { board, id: card.id, incident: incident.id } }]];
  if (kind === 'guardrail_hold') {
    const holdId = place?.ledger
      .audit({ cardId: card.id })
      .find((own) => own.action === 'hold' && own.eventId)?.eventId;
    return holdId ? [['resume', { card: { board, id: card.id, holdId } }]] : [];
  }
  const verb = run && running && verbForRun(incident, run);
  return verb ? [[verb, { card: running }]] : [];
}

/** Only inside `store.write`. */
export function replyFor({ store, home }: AlertHost, verb: ChatReply['verb'], subject: Subject): ChatReply {
  const cardIds = (subject.stopped ?? (subject.card ? [subject.card] : [])).map(({ id }) => id);
  const cardId = cardIds.length === 1 ? (cardIds[0] ?? null) : null;
  return { verb, code: codeFor(store, ledgerHome(home), subject), cardId };
}

/** `cardIds` narrows a stop to the cards that a message tells of. Only inside `store.write`. */
export const repliesTo = (monitor: AlertHost, incident: Incident, cardIds?: string[]): ChatReply[] =>
  offersFor(monitor, incident, cardIds).map((offer) => replyFor(monitor, ...offer));
