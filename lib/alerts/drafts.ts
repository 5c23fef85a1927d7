import type { Snapshot } from '@/lib/contract/snapshot';
import type { BoardHandle } from '@/lib/monitor/handle';
import { mergeIncidents } from '@/lib/rules/dispatch/rate-limits';
import { adviceFor } from '@/lib/rules/runs/advice';
import { endingText } from '@/lib/rules/runs/endings';
import { isEndangered } from '@/lib/rules/runs/forecast';
import type { Reclaim } from '@/lib/rules/runs/history';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import { budgetAmount, costText, stakeText } from '@/lib/rules/spend/wording';
import { stopGroupKey, stopSentence, whatToFix } from '@/lib/rules/stops/groups';
import { conditionSentence } from '@/lib/rules/verdict/headline';
import type { Condition, ConditionKind } from '@/lib/rules/verdict/verdict';
import { groupBy, unique } from '@/lib/util/collections';
import { duration, percent, plural } from '@/lib/util/format';
import { boardPath, cardPath, withQuery } from '@/lib/util/paths';
import type { AlertKind } from './alert';

export interface Wording {
  title: string;
  text: string;
  path: string;
}

/** An incident as it stands now. */
export interface Draft extends Wording {
  kind: AlertKind;
  /** The title of its recovery message. */
  recovered: string;
  boards: string[];
  isAcknowledged: boolean;
  run?: { cardId: string; runId: number | null };
}

type Keyed = [key: string, draft: Draft];

const CARD_ALERTS: Partial<Record<ConditionKind, AlertKind>> = {
  looping: 'runaway',
  over_limit: 'runaway',
  guardrail_hold: 'guardrail',
  hung: 'stuck',
  rerun: 'runaway',
  stuck: 'stuck',
  launch_refused: 'stuck',
  leftover_claim: 'stuck',
};

function draftFor({ snapshot, assessment }: BoardHandle['state'], condition: Condition): Draft | null {
  const { slug, name, now } = snapshot;
  const common = {
    boards: [slug],
    isAcknowledged: Boolean(condition.acknowledged),
    path: boardPath(slug),
    title: `${name}: ${condition.text}`,
  };
  const card = assessment?.running.find(({ id }) => id === condition.card?.id);
  if (card && isEndangered(card.risk) && condition.key.startsWith('run:')) {
    const left = (card.risk.earliestAt ?? now) - now;
    const stake = card.spend ? ` At stake: ${stakeText(card.spend)}.` : '';
    return {
      ...common,
      kind: 'at_risk',
      text: `“${card.title}” (${card.id}) can be taken ${left > 0 ? `in ${duration(left)}` : 'at any moment'}.${stake} ${adviceFor(card)}`,
      path: cardPath(slug, card.id),
      recovered: `${name}: “${card.title}” is no longer at risk`,
      run: { cardId: card.id, runId: card.runId },
    };
  }
  const kind = CARD_ALERTS[condition.kind];
  if (kind && (condition.severity === 'act' || condition.acknowledged)) {
    const path = condition.card ? cardPath(slug, condition.card.id) : common.path;
    return {
      ...common,
      kind,
      path,
      text: `${conditionSentence(condition)}.`,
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
    const path = withQuery('/triage', { board: slug });
    return {
      ...common,
      kind: 'stopped',
      path,
      text: 'Hermes will not go on until a person acts.',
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
    const draft: Draft = {
      kind: 'credentials',
      title: stopSentence(own),
      text: `On ${states.map(({ snapshot }) => snapshot.name).join(', ')}. ${whatToFix(own.find((card) => card.fault) ?? own[0])}`,
      path: '/triage',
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
    title: `A rate limit has lasted ${duration(limited[0].now - incident.since)}`,
    text: `${plural(incident.cards, 'card')} of ${incident.profiles.join(', ')} made ${plural(incident.attempts, 'attempt')}. Hermes retries without limit; check the provider’s quota and status.`,
    path: '/triage',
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
  };
}

export function budgetWording({ board, unit, share, spent, limit, projected }: BudgetStatus): Wording {
  return {
    title: `${board ? `The budget of board ${board}` : 'The monthly budget'} is ${percent(share)} spent`,
    text: `${budgetAmount(unit, spent ?? 0)} of ${budgetAmount(unit, limit)}, on course for ${budgetAmount(unit, projected ?? 0)} this month.`,
    path: withQuery('/spend', { board }),
  };
}
