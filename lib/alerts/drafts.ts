import type { Snapshot } from '@/lib/contract/snapshot';
import type { BoardHandle } from '@/lib/monitor/handle';
import { limitName, mergeIncidents } from '@/lib/rules/dispatch/rate-limits';
import { pausesOf } from '@/lib/rules/pauses/pause';
import { scopeText } from '@/lib/rules/pauses/wording';
import { adviceFor } from '@/lib/rules/runs/advice';
import { endingText } from '@/lib/rules/runs/endings';
import type { Reclaim } from '@/lib/rules/runs/history';
import { PERIOD_WORDS, type BudgetStatus } from '@/lib/rules/spend/budget';
import { budgetAmount, costText, stakeText, usdText } from '@/lib/rules/spend/wording';
import { lastReset, stopPhrase, stopSentence, whatToFix } from '@/lib/rules/stops/groups';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';
import { stopConditionKey } from '@/lib/rules/verdict/cards';
import { conditionSentence } from '@/lib/rules/verdict/headline';
import { boardsText, incidentsOn, type Incident } from '@/lib/rules/verdict/incidents';
import type { ConditionKind } from '@/lib/rules/verdict/verdict';
import { cut, dollars, duration, number, percent, plural } from '@/lib/util/format';
import { boardPath, cardPath, withQuery } from '@/lib/util/paths';
import { NAMED_CARDS, type AlertKind } from './alert';
import { ALERT_KIND_OF } from './kinds';
import { markOfPause, pauseWording, type PauseMark } from './pause-words';
import { named, utcTime, type Wording } from './wording';

/** An incident as it stands now. */
export interface Draft extends Wording {
  kind: AlertKind;
  source: Incident;
  /** The title of its recovery message. */
  recovered: string;
  boards: string[];
  isAcknowledged: boolean;
  run?: { cardId: string; runId: number | null };
  pause?: PauseMark;
  /** Where more cards can join it: those that it is about, and its wording when only some of them are new. */
  growth?: { members: string[]; wordFor: (members: string[]) => Wording; everySeconds: number };
}

/** The boards that an incident shows on, the worst first. */
type Places = [BoardHandle, ...BoardHandle[]];

/** What one kind says beyond the usual words, or null for no message. */
type Teller = (incident: Incident, places: Places) => Partial<Draft> | null;

/** More cards behind one key are the same cause, and so are told of seldom. */
const CREDENTIALS_AGAIN_SECONDS = 3600;

const memberOf = ({ id, blockId }: StoppedCard): string => `${id} ${blockId}`;

function resetNote(limited: { resetsAt?: number }[]): string {
  const at = lastReset(limited);
  return at ? ` The limit’s reset time is ${utcTime(at)}.` : '';
}

/** With no profile's name, which is a user's text. */
const causeOf = ([first, ...others]: StoppedCard[]): string | undefined =>
  first && `Cause: ${stopPhrase([{ ...first, profile: null }, ...others])}.${resetNote([first, ...others])}`;

function listOf(cards: StoppedCard[], describe: (card: StoppedCard) => string): string {
  return `${cards.slice(0, NAMED_CARDS).map(describe).join(' ')}${cards.length > NAMED_CARDS ? ` And ${number(cards.length - NAMED_CARDS)} more.` : ''}`;
}

function stoppedBy({ key }: Incident, places: Places): StoppedCard[] {
  return places
    .flatMap(({ state }) => state.assessment?.stopped ?? [])
    .filter((card) => stopConditionKey(card) === key);
}

/** More cards can join a stop, and are then told of by themselves. */
function growing(cards: StoppedCard[], everySeconds: number, word: (some: StoppedCard[]) => Wording): Partial<Draft> {
  const wordFor = (members: string[]): Wording => word(cards.filter((card) => members.includes(memberOf(card))));
  return { ...word(cards), growth: { members: cards.map(memberOf), wordFor, everySeconds } };
}

const tellStopped: Teller = (incident, places) => {
  const [{ slug, name }] = places;
  const all = stoppedBy(incident, places);
  const word = (cards: StoppedCard[]): Wording => {
    const [first] = cards;
    const others = all.length - cards.length;
    return {
      title: `${name}: ${first ? stopSentence([first, ...cards.slice(1)]) : ''}`,
      text:
        listOf(cards, (card) => `${named(card)}: ${cut(card.reason, 300)}`) +
        resetNote(cards) +
        (others ? ` ${plural(others, 'other is', 'others are')} still stopped.` : ''),
      path: first && cards.length === 1 ? cardPath(slug, first.id) : withQuery('/triage', { board: slug }),
      facts: {
        cause: causeOf(cards),
        cardIds: cards.map(({ id }) => id),
        line: first && `${named(first)}: ${cut(first.reason, 100)}`,
      },
    };
  };
  return { ...growing(all, 0, word), recovered: `${name}: the stopped cards have been dealt with` };
};

const tellCredentials: Teller = (incident, places) => {
  const all = stoppedBy(incident, places);
  const [first] = all;
  if (!first) return {};
  const word = (cards: StoppedCard[]): Wording => ({
    title: incident.text,
    text: `On ${places.map(({ name }) => name).join(', ')}. ${whatToFix(all.find((card) => card.fault) ?? first)}${resetNote(all)} ${listOf(cards, (card) => `${named(card)}.`)}`,
    path: '/triage',
    facts: { cardIds: cards.map(({ id }) => id), profile: first.profile, cause: causeOf(all) },
  });
  return {
    ...growing(all, CREDENTIALS_AGAIN_SECONDS, word),
    recovered: `No card is stopped by ${first.profile ?? 'that profile'}’s credentials any more`,
  };
};

const tellRateLimit: Teller = ({ text }, places) => {
  const limit = mergeIncidents(places.flatMap(({ state }) => state.snapshot.rateLimit ?? []));
  return (
    limit && {
      title: `${limitName(limit)} has lasted ${duration(places[0].state.snapshot.now - limit.since)}`,
      text: `${plural(limit.cards, 'card')} of ${limit.profiles.join(', ')} made ${plural(limit.attempts, 'attempt')}. Hermes retries without limit; check the provider’s quota and status.${resetNote([limit])}`,
      path: '/triage',
      facts: { cause: `${text}.${resetNote([limit])}` },
      recovered: 'The rate limit has ended',
    }
  );
};

const tellStalled: Teller = (incident, [{ state }]) => {
  const { now, dispatcher } = state.snapshot;
  if (dispatcher?.state === 'off') return null;
  return {
    text: `For ${duration(now - (incident.since ?? now))}. ${dispatcher?.sentence} Check Hermes’s gateway.`,
    recovered: `${boardsText(incident)}: the dispatcher is no longer stalled`,
  };
};

const tellAtRisk: Teller = ({ card: about, predicate }, [{ name, state }]) => {
  const card = state.snapshot.running.find(({ id }) => id === about?.id);
  if (!card) return {};
  const stake = card.spend ? ` At stake: ${stakeText(card.spend)}.` : '';
  const deadline = card.risk.earliestAt ?? state.snapshot.now;
  return {
    text: `${named(card)} ${predicate}.${stake} ${adviceFor(card)}`,
    facts: { deadline, usd: card.spend?.usd, line: named(card), cardIds: [card.id] },
    recovered: `${name}: “${card.title}” is no longer at risk`,
  };
};

const tellPaused: Teller = (incident, places) => {
  const pause = pausesOf(places.map(({ state }) => state.snapshot)).find(({ id }) => id === incident.pauseId);
  if (!pause) return {};
  const where = pause.cardId === null ? '' : `${places[0].name}: `;
  return {
    ...pauseWording(pause),
    pause: markOfPause(pause),
    title: `${where}${incident.text}`,
    recovered: `${where}${scopeText(pause)} is no longer paused by ${pause.by}`,
  };
};

const TELLERS: Partial<Record<AlertKind, Teller>> = {
  at_risk: tellAtRisk,
  guardrail: tellPaused,
  stopped: tellStopped,
  credentials: tellCredentials,
  rate_limit: tellRateLimit,
  stalled: tellStalled,
  unreadable: (_, [{ name }]) => ({
    text: 'Nothing on this board is being watched.',
    recovered: `${name}: the board can be read again`,
  }),
  problem: ({ key, text }, [{ state }]) => ({
    text: state.snapshot.problems.find(({ code }) => key === `problem:${code}`)?.message ?? text,
  }),
  // Its message is that of its last threshold, which is sent once in its period.
  budget: () => null,
};

/** These hold up everything, so they are told of even while there is only something to watch. */
const TOLD_EARLY: ConditionKind[] = ['stalled', 'rate_limit'];

function draftOf(incident: Incident, places: Places): Draft | null {
  const { key, card, cards, severity, acknowledged, usdPerHour, cost } = incident;
  if (severity === 'watch' && !acknowledged && !TOLD_EARLY.includes(incident.kind)) return null;
  const kind = ALERT_KIND_OF[incident.kind];
  const own = TELLERS[kind]?.(incident, places);
  if (own === null) return null;

  const [{ slug, state }] = places;
  const line = conditionSentence(incident);
  const cardIds = (card ? [card] : (cards?.listed ?? [])).map(({ id }) => id);
  const pace = usdPerHour ? ` It is spending ${dollars(usdPerHour)} an hour.` : '';
  const which = cards ? ` Look at ${cardIds.slice(0, NAMED_CARDS).join(', ')}.` : '';
  const run = card && state.snapshot.running.find(({ id, runId }) => key.endsWith(`:${id}:${runId}`));
  return {
    kind,
    source: incident,
    boards: places.map((place) => place.slug),
    isAcknowledged: Boolean(acknowledged),
    isLosing: kind === 'runaway' || kind === 'at_risk',
    run: run && { cardId: run.id, runId: run.runId },
    title: `${boardsText(incident)}: ${incident.text}`,
    text: `${line}.${pace}${which}`,
    path: card ? cardPath(slug, card.id) : boardPath(slug),
    facts: { line: card || cards ? line : undefined, usd: cost?.usd, cardIds, cardsTotal: cards?.total },
    recovered: `${boardsText(incident)}: over: ${line}`,
    ...own,
  };
}

/** The incidents that are worth a message, worst first. One that cannot be worded is left to `apart`. */
export function draftsOf(
  boards: BoardHandle[],
  apart = <Item>(_slugs: string[], find: () => Item[]): Item[] => find(),
): [id: string, draft: Draft][] {
  return incidentsOn(boards).flatMap((incident) => {
    const slugs = incident.boards.map(({ slug }) => slug);
    return apart<[string, Draft]>(slugs, () => {
      const [first, ...others] = slugs.flatMap((own) => boards.filter(({ slug }) => slug === own));
      const draft = first && draftOf(incident, [first, ...others]);
      return draft ? [[incident.id, draft]] : [];
    });
  });
}

export function lossWording({ slug, name }: Snapshot, loss: Reclaim): Wording {
  const counted = loss.counted ? 'Hermes counted a failure.' : 'Hermes counted no failure.';
  return {
    title: `${name}: a run was lost`,
    text: `“${loss.title}” (${loss.cardId}). ${endingText(loss.cause, loss.exitCode)}. Thrown away: ${duration(loss.lostSeconds)} of work, ${costText(loss.spend)}. ${counted}`,
    path: cardPath(slug, loss.cardId),
    facts: {
      cardIds: [loss.cardId],
      usd: loss.spend.usd,
      line: `${named({ id: loss.cardId, title: loss.title })}, ${usdText(loss.spend)}`,
    },
  };
}

export function budgetWording({ board, unit, share, spent, limit, projected, period }: BudgetStatus): Wording {
  const { adjective, present } = PERIOD_WORDS[period];
  return {
    title: `The ${adjective} budget${board ? ` of board ${board}` : ''} is ${percent(share)} spent`,
    text: `${budgetAmount(unit, spent ?? 0)} of ${budgetAmount(unit, limit)}, on course for ${budgetAmount(unit, projected ?? 0)} ${present}.`,
    path: withQuery('/spend', { board }),
    facts: { isOurOwn: true },
    isLosing: share >= 1,
  };
}
