import type { Snapshot } from '@/lib/contract/snapshot';
import type { BoardHandle } from '@/lib/monitor/handle';
import { limitName, mergeIncidents } from '@/lib/rules/dispatch/rate-limits';
import { adviceFor } from '@/lib/rules/runs/advice';
import { endingText } from '@/lib/rules/runs/endings';
import { isEndangered } from '@/lib/rules/runs/forecast';
import type { Reclaim } from '@/lib/rules/runs/history';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import { budgetAmount, costText, stakeText, usdText } from '@/lib/rules/spend/wording';
import { lastReset, stopGroupKey, stopPhrase, stopSentence, whatToFix } from '@/lib/rules/stops/groups';
import type { StoppedCard } from '@/lib/rules/stops/stopped-cards';
import type { TrackedCondition } from '@/lib/rules/verdict/conditions';
import { conditionSentence } from '@/lib/rules/verdict/headline';
import type { ConditionKind } from '@/lib/rules/verdict/verdict';
import { groupBy, unique } from '@/lib/util/collections';
import { cut, dollars, duration, number, percent, plural } from '@/lib/util/format';
import { boardPath, cardPath, withQuery } from '@/lib/util/paths';
import { NAMED_CARDS, type AlertKind, type Facts } from './alert';

export interface Wording {
  title: string;
  text: string;
  path: string;
  facts?: Facts;
}

/** An incident as it stands now. */
export interface Draft extends Wording {
  kind: AlertKind;
  /** The title of its recovery message. */
  recovered: string;
  boards: string[];
  isAcknowledged: boolean;
  run?: { cardId: string; runId: number | null };
  /** Where more cards can join it: those that it is about, and its wording when only some of them are new. */
  growth?: { members: string[]; wordFor: (members: string[]) => Wording; everySeconds: number };
}

type Keyed = [key: string, draft: Draft];

const CARD_ALERTS: Partial<Record<ConditionKind, AlertKind>> = {
  looping: 'runaway',
  over_limit: 'runaway',
  leftover_worker: 'runaway',
  guardrail_hold: 'guardrail',
  unfinished_action: 'stuck',
  hung: 'stuck',
  rerun: 'runaway',
  stuck: 'stuck',
  launch_refused: 'stuck',
  leftover_claim: 'stuck',
};

/** More cards behind one key are the same cause, and so are told of seldom. */
const CREDENTIALS_AGAIN_SECONDS = 3600;

const memberOf = ({ id, blockId }: StoppedCard): string => `${id} ${blockId}`;
const named = ({ title, id }: { id: string; title: string }): string => `“${cut(title, 80)}” (${id})`;

/** A time of day and not a span, since a message can be read hours later. */
function resetNote(limited: { resetsAt?: number }[]): string {
  const at = lastReset(limited);
  return at
    ? ` The limit’s reset time is ${new Date(at * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC.`
    : '';
}

/** With no profile's name, which is a user's text. */
const causeOf = ([first, ...others]: StoppedCard[]): string | undefined =>
  first && `Cause: ${stopPhrase([{ ...first, profile: null }, ...others])}.${resetNote([first, ...others])}`;

function listOf(cards: StoppedCard[], describe: (card: StoppedCard) => string): string {
  return `${cards.slice(0, NAMED_CARDS).map(describe).join(' ')}${cards.length > NAMED_CARDS ? ` And ${number(cards.length - NAMED_CARDS)} more.` : ''}`;
}

function stopWording({ slug, name }: Snapshot, cards: StoppedCard[], total: number): Wording {
  const [first] = cards;
  const others =
    total > cards.length ? ` ${plural(total - cards.length, 'other is', 'others are')} still stopped.` : '';
  return {
    title: `${name}: ${first ? stopSentence([first, ...cards.slice(1)]) : ''}`,
    text: listOf(cards, (card) => `${named(card)}: ${cut(card.reason, 300)}`) + resetNote(cards) + others,
    path: first && cards.length === 1 ? cardPath(slug, first.id) : withQuery('/triage', { board: slug }),
    facts: {
      cause: causeOf(cards),
      cardIds: cards.map(({ id }) => id),
      line: first && `${named(first)}: ${cut(first.reason, 100)}`,
    },
  };
}

function draftFor({ snapshot, assessment }: BoardHandle['state'], condition: TrackedCondition): Draft | null {
  const { slug, name, now } = snapshot;
  const common = {
    boards: [slug],
    isAcknowledged: Boolean(condition.acknowledged),
    path: boardPath(slug),
    title: `${name}: ${condition.text}`,
  };
  const card = assessment?.running.find(({ id }) => id === condition.card?.id);
  if (card && isEndangered(card.risk) && condition.key.startsWith('run:')) {
    const stake = card.spend ? ` At stake: ${stakeText(card.spend)}.` : '';
    return {
      ...common,
      kind: 'at_risk',
      text: `${named(card)} ${condition.predicate}.${stake} ${adviceFor(card)}`,
      facts: { deadline: card.risk.earliestAt ?? now, usd: card.spend?.usd, line: named(card) },
      path: cardPath(slug, card.id),
      recovered: `${name}: “${card.title}” is no longer at risk`,
      run: { cardId: card.id, runId: card.runId },
    };
  }
  const kind = CARD_ALERTS[condition.kind];
  if (kind && (condition.severity === 'act' || condition.acknowledged)) {
    const path = condition.card ? cardPath(slug, condition.card.id) : common.path;
    const pace = condition.usdPerHour ? ` It is spending ${dollars(condition.usdPerHour)} an hour.` : '';
    const line = conditionSentence(condition);
    const cardIds = condition.card ? [condition.card.id] : condition.members;
    const which = condition.card || cardIds.length === 0 ? '' : ` Look at ${cardIds.slice(0, NAMED_CARDS).join(', ')}.`;
    return {
      ...common,
      kind,
      path,
      text: `${line}.${pace}${which}`,
      facts: { line, usd: condition.cost?.usd, cardIds },
      recovered: `${name}: over: ${condition.text}`,
    };
  }
  if (condition.kind === 'stalled' && snapshot.dispatcher?.state !== 'off') {
    const text = `For ${duration(now - (condition.since ?? now))}. ${snapshot.dispatcher?.sentence} Check Hermes’s gateway.`;
    return { ...common, kind: 'stalled', text, recovered: `${name}: the dispatcher is no longer stalled` };
  }
  if (condition.kind === 'unreadable') {
    return {
      ...common,
      kind: 'unreadable',
      text: 'Nothing on this board is being watched.',
      recovered: `${name}: the board can be read again`,
    };
  }
  if (condition.kind === 'stopped') {
    const ids = new Set(condition.cardIds);
    const cards = assessment?.stopped.filter(({ id }) => ids.has(id)) ?? [];
    const wordFor = (members: string[]): Wording =>
      stopWording(
        snapshot,
        cards.filter((own) => members.includes(memberOf(own))),
        cards.length,
      );
    return {
      ...common,
      ...stopWording(snapshot, cards, cards.length),
      kind: 'stopped',
      growth: { members: cards.map(memberOf), wordFor, everySeconds: 0 },
      recovered: `${name}: the stopped cards have been dealt with`,
    };
  }
  return null;
}

/** One key stops cards on several boards, and is one incident. */
function credentialDrafts(boards: BoardHandle[]): Keyed[] {
  const cards = boards.flatMap(({ state }) =>
    (state.assessment?.stopped ?? [])
      .filter(({ cause }) => cause === 'credentials')
      .map((card) => ({ ...card, state })),
  );
  return [...groupBy(cards, stopGroupKey)].map(([key, own]) => {
    const states = unique(own.map((card) => card.state));
    const wordFor = (members: string[]): Wording => {
      const fresh = new Set(members);
      const stopped = own.filter((card) => fresh.has(memberOf(card)));
      return {
        title: stopSentence(own),
        text: `On ${states.map(({ snapshot }) => snapshot.name).join(', ')}. ${whatToFix(own.find((card) => card.fault) ?? own[0])}${resetNote(own)} ${listOf(stopped, (card) => `${named(card)}.`)}`,
        path: '/triage',
        facts: { cardIds: stopped.map(({ id }) => id), profile: own[0].profile, cause: causeOf(own) },
      };
    };
    const members = own.map(memberOf);
    const draft: Draft = {
      kind: 'credentials',
      ...wordFor(members),
      growth: { members, wordFor, everySeconds: CREDENTIALS_AGAIN_SECONDS },
      recovered: `No card is stopped by ${own[0].profile ?? 'that profile'}’s credentials any more`,
      boards: states.map(({ snapshot }) => snapshot.slug),
      isAcknowledged: states.every(
        ({ conditions }) => conditions.find((condition) => condition.key === `stopped:${key}`)?.acknowledged,
      ),
    };
    return [key, draft];
  });
}

function rateLimitDrafts(snapshots: Snapshot[]): Keyed[] {
  const limited = snapshots.filter(({ rateLimit }) => rateLimit?.isLong);
  const incident = mergeIncidents(limited.flatMap(({ rateLimit }) => rateLimit ?? []));
  if (!incident || !limited[0]) return [];
  const draft: Draft = {
    kind: 'rate_limit',
    title: `${limitName(incident)} has lasted ${duration(limited[0].now - incident.since)}`,
    text: `${plural(incident.cards, 'card')} of ${incident.profiles.join(', ')} made ${plural(incident.attempts, 'attempt')}. Hermes retries without limit; check the provider’s quota and status.${resetNote([incident])}`,
    path: '/triage',
    facts: { cause: `${limitName(incident)} is holding up ${plural(incident.cards, 'card')}.${resetNote([incident])}` },
    recovered: 'The rate limit has ended',
    boards: limited.map(({ slug }) => slug),
    isAcknowledged: false,
  };
  return [['rate_limit', draft]];
}

/** A board's incidents that are worth a message, by a key that lasts as long as each does. */
export function boardDrafts({ state }: BoardHandle): Keyed[] {
  return state.conditions.flatMap((condition): Keyed[] => {
    const draft = draftFor(state, condition);
    return draft ? [[`${state.snapshot.slug}:${draft.kind === 'unreadable' ? draft.kind : condition.key}`, draft]] : [];
  });
}

/** The incidents that can span boards. */
export function sharedDrafts(boards: BoardHandle[]): Keyed[] {
  return [...credentialDrafts(boards), ...rateLimitDrafts(boards.map(({ state }) => state.snapshot))];
}

export const recoveryText = (kind: AlertKind): string =>
  kind === 'credentials'
    ? 'The cards were unblocked or moved. Their next runs will show whether the fix worked.'
    : 'This alert is closed.';

export function lossWording({ slug, name }: Snapshot, loss: Reclaim): Wording {
  const counted = loss.counted ? 'Hermes counted a failure.' : 'Hermes counted no failure.';
  return {
    title: `${name}: a run was lost`,
    text: `“${loss.title}” (${loss.cardId}). ${endingText(loss.cause, loss.exitCode)}. Thrown away: ${duration(loss.lostSeconds)} of work, ${costText(loss.spend)}. ${counted}`,
    path: cardPath(slug, loss.cardId),
    facts: { usd: loss.spend.usd, line: `${named({ id: loss.cardId, title: loss.title })}, ${usdText(loss.spend)}` },
  };
}

export function budgetWording({ board, unit, share, spent, limit, projected }: BudgetStatus): Wording {
  return {
    title: `${board ? `The budget of board ${board}` : 'The monthly budget'} is ${percent(share)} spent`,
    text: `${budgetAmount(unit, spent ?? 0)} of ${budgetAmount(unit, limit)}, on course for ${budgetAmount(unit, projected ?? 0)} this month.`,
    path: withQuery('/spend', { board }),
    facts: { isOurOwn: true },
  };
}
