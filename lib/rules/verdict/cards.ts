// Conditions that come from cards that are not moving, and from the dispatcher.
import { GUARDRAIL_NAMES } from '@/lib/rules/runs/limits';
import type { Assessment } from '@/lib/rules/assess';
import type { DispatcherState } from '@/lib/rules/dispatch/dispatcher-state';
import { limitName } from '@/lib/rules/dispatch/rate-limits';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import { lastReset, stopGroupKey, stopPhrase, stopSentence } from '@/lib/rules/stops/groups';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';
import { groupBy, isPresent } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import type { TrackedCondition } from './conditions';
import { tallied } from './incidents';
import type { Condition } from './verdict';

/** Every snapshot carries them, so there is a limit. */
const LISTED_CARDS = 200;

export const listOf = (cards: { id: string; title: string }[]): Condition['cards'] => ({
  listed: cards.slice(0, LISTED_CARDS).map(({ id, title }) => ({ id, title })),
  total: cards.length,
});

/** The key of the condition that counts this card. */
export const stopConditionKey = (card: Pick<StoppedCard, 'cause' | 'profile' | 'fault'>): string =>
  `stopped:${card.cause === 'credentials' || card.fault ? stopGroupKey(card) : card.cause}`;

function stopConditions({ stopped, behindAll }: Assessment): TrackedCondition[] {
  return [...groupBy(stopped, stopConditionKey)].map(([key, cards]) => {
    const times = cards.flatMap((card) => card.since ?? []);
    return {
      key,
      kind: cards[0].cause === 'credentials' ? 'credentials' : 'stopped',
      severity: 'act',
      text: stopSentence(cards),
      stop: { cards: cards.length, phrase: stopPhrase(cards), behind: behindAll(cards.map(({ id }) => id)) },
      since: times.length ? times.reduce((a, b) => Math.min(a, b)) : undefined,
      resetsAt: lastReset(cards),
      members: cards.map((card) => card.blockId),
      cardIds: cards.map(({ id }) => id),
    };
  });
}

function dispatcherCondition({
  state,
  since,
  lastTickAt,
  startable,
  gateway,
}: DispatcherState): TrackedCondition | null {
  const found = (severity: Condition['severity'], text: string): TrackedCondition => ({
    key: 'stalled',
    kind: 'stalled',
    severity,
    text,
    since: since ?? undefined,
    members: [String(lastTickAt)],
  });
  const withWaiting = (severity: Condition['severity'], text: string): TrackedCondition => ({
    ...found(severity, text),
    ...tallied({ lead: `${text}, and`, cards: startable, one: 'card is waiting', many: 'cards are waiting' }),
  });
  const gatewayText = `Hermes’s gateway is ${gateway?.state === 'hung' ? 'hung' : 'down'}`;
  if (state === 'stalled')
    return found('act', gateway && gateway.state !== 'up' ? gatewayText : 'The dispatcher has stalled');
  if (state === 'down' && gateway?.mayBeRestarting) return found('watch', gatewayText);
  if (state === 'down') return startable ? withWaiting('act', gatewayText) : found('watch', gatewayText);
  if (state === 'off' && startable) return withWaiting('watch', 'kanban.dispatch_in_gateway is off');
  return state === 'short_of_memory' && startable ? withWaiting('watch', 'The host is short of memory') : null;
}

interface Wait extends Pick<Condition, 'kind' | 'severity'> {
  text: (count: number) => string;
}

/** The waits that need a person, by a card's alarm or else its reason. */
const WAITS: Wait[] = [
  {
    kind: 'launch_refused',
    severity: 'act',
    text: (count) => `The host keeps refusing to launch ${plural(count, 'card')}`,
  },
  {
    kind: 'leftover_claim',
    severity: 'act',
    text: (count) => `An old claim keeps ${plural(count, 'card')} from ever starting`,
  },
  {
    kind: 'unassigned',
    severity: 'watch',
    text: (count) => `${plural(count, 'card has', 'cards have')} no usable assignee`,
  },
  {
    kind: 'forgotten',
    severity: 'watch',
    text: (count) => `${plural(count, 'card seems', 'cards seem')} forgotten in triage`,
  },
];

function waitingConditions(waiting: WaitingCard[]): TrackedCondition[] {
  const byKind = groupBy(
    waiting,
    ({ alarm, reason }): string => alarm ?? (reason === 'unknown_profile' ? 'unassigned' : reason),
  );
  return WAITS.flatMap(({ kind, severity, text }) => {
    const cards = byKind.get(kind);
    if (!cards) return [];
    const [{ id, title }] = cards;
    const about = cards.length === 1 ? { card: { id, title } } : { cards: listOf(cards) };
    return { key: kind, kind, severity, text: text(cards.length), members: cards.map((card) => card.id), ...about };
  });
}

function holdCondition({ id, title, hold }: WaitingCard): TrackedCondition | null {
  if (!hold?.guardrail) return null;
  const predicate = `was held by ${GUARDRAIL_NAMES[hold.guardrail]}`;
  return {
    key: `guardrail:${id}:${hold.at}`,
    kind: 'guardrail_hold',
    severity: 'act',
    text: `A card ${predicate}`,
    predicate,
    card: { id, title },
    since: hold.at,
    members: [],
  };
}

function cardsAmong({ running, waiting, stopped }: Assessment, ids: string[]): { id: string; title: string }[] {
  const titles = new Map([...running, ...waiting, ...stopped].map(({ id, title }) => [id, title]));
  return ids.map((id) => ({ id, title: titles.get(id) ?? id }));
}

export function cardConditions(assessment: Assessment): TrackedCondition[] {
  const { waiting, dispatcher, rateLimit } = assessment;
  const conditions: (TrackedCondition | null | false)[] = [
    ...stopConditions(assessment),
    ...waitingConditions(waiting),
    ...waiting.map(holdCondition),
    dispatcherCondition(dispatcher),
    rateLimit?.isLong === true && {
      key: 'rate_limit',
      kind: 'rate_limit',
      severity: 'watch',
      ...tallied({ lead: `${limitName(rateLimit)} is holding up`, cards: rateLimit.cards, one: 'card', many: 'cards' }),
      cards: listOf(cardsAmong(assessment, rateLimit.cardIds)),
      since: rateLimit.since,
      resetsAt: rateLimit.resetsAt,
      members: [],
    },
  ];
  return conditions.filter(isPresent);
}
