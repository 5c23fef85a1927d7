// Words the alerts of one group as one message, as of the moment that it is sent.
import { groupBy, sumOf } from '@/lib/util/collections';
import { dollars, duration, number, plural } from '@/lib/util/format';
import { boardPath, withQuery } from '@/lib/util/paths';
import { createHash } from 'node:crypto';
import { NAMED_CARDS, type Alert, type Outcome, type RaisedAlert } from './alert';
import { ALERT_WORDS, TOPIC_WORDS } from './kinds';

/** From this age, a message says when it was raised. */
const LATE_SECONDS = 600;

const OUTCOMES: Record<Outcome, [one: string, many: string]> = {
  lost: ['run was lost', 'runs were lost'],
  stopped: ['run was stopped', 'runs were stopped'],
  finished: ['run finished', 'runs finished'],
  ended: ['run ended', 'runs ended'],
  recovered: ['run recovered', 'runs recovered'],
};

/** One alert of these kinds can be about several cards. */
const COUNTED_IN_CARDS: Alert['kind'][] = ['stopped', 'stuck'];

/** Anything longer or looser than a name could be an instruction to a model. */
const isName = (name: string | null | undefined): name is string => /^[\w-]{1,40}$/.test(name ?? '');

function worstFirst({ facts: a }: RaisedAlert, { facts: b }: RaisedAlert): number {
  return (a?.deadline ?? 0) - (b?.deadline ?? 0) || (b?.usd ?? 0) - (a?.usd ?? 0);
}

function deadlineText(deadline: number, now: number, subject: string): string {
  return deadline > now
    ? `${subject} can be taken in ${duration(deadline - now)}.`
    : `${subject} has been due to be taken for ${duration(now - deadline)}.`;
}

function namesOf({ facts, board, cardId }: RaisedAlert): string {
  const cards = (facts?.cardIds ?? [cardId]).filter(isName);
  const unnamed = (facts?.cardsTotal ?? cards.length) - NAMED_CARDS;
  const more = unnamed > 0 ? ` and ${number(unnamed)} more` : '';
  return [
    cards.slice(0, NAMED_CARDS).join(', ') + more,
    isName(facts?.profile) && `of ${facts.profile}`,
    isName(board) && `${cards.length > 0 ? 'on board' : 'Board'} ${board}`,
    facts?.outcome && `(${facts.outcome})`,
  ]
    .filter(Boolean)
    .join(' ');
}

function summary(alerts: RaisedAlert[], lineOf: (alert: RaisedAlert) => string): string {
  const usd = sumOf(alerts, ({ facts }) => facts?.usd ?? 0);
  const isWhole = alerts.every(({ facts }) => typeof facts?.usd === 'number');
  const lines = alerts.slice(0, NAMED_CARDS).flatMap((alert) => lineOf(alert).replace(/\.$/, '') || []);
  const list = [
    ...lines,
    ...(alerts.length > NAMED_CARDS ? [`and ${number(alerts.length - NAMED_CARDS)} more`] : []),
  ].join('; ');
  return [usd > 0 && `Cost: ${isWhole ? '' : 'at least '}${dollars(usd)}.`, list.replace(/[^.!?…]$/u, '$&.')]
    .filter(Boolean)
    .join(' ');
}

function endingTitle(alerts: RaisedAlert[], subject: string): string {
  if (!alerts.some(({ facts }) => facts?.outcome)) return `Over: ${subject}`;
  return [...groupBy(alerts, ({ facts }) => facts?.outcome)]
    .map(([outcome, { length }]) =>
      outcome ? plural(length, ...OUTCOMES[outcome]) : plural(length, 'other alert is over', 'other alerts are over'),
    )
    .join(', ');
}

/** Without `showsCardText`, it holds only our own words, ids and numbers. */
export function messageFor(raised: [RaisedAlert, ...RaisedAlert[]], now: number, showsCardText: boolean): Alert {
  const alerts = raised.toSorted(worstFirst);
  const { facts, ...first } = alerts[0] ?? raised[0];
  const isAlone = alerts.length === 1;
  const count = COUNTED_IN_CARDS.includes(first.kind)
    ? sumOf(alerts, ({ facts: own }) => own?.cardsTotal || own?.cardIds?.length || 1)
    : alerts.length;
  const { one, many } = facts?.topic ? TOPIC_WORDS[facts.topic] : ALERT_WORDS[first.kind];
  const subject = plural(count, one, many);
  const lineOf = (alert: RaisedAlert): string => (showsCardText ? (alert.facts?.line ?? alert.title) : namesOf(alert));
  const keepsWording = isAlone && (showsCardText || facts?.isOurOwn);
  const at = Math.min(...alerts.map((alert) => alert.at));
  const sentences = [
    facts?.deadline !== undefined && deadlineText(facts.deadline, now, isAlone ? 'It' : 'The first'),
    !keepsWording && isAlone && facts?.cause,
    keepsWording ? first.text : summary(alerts, lineOf),
    now - at >= LATE_SECONDS && `This was raised ${duration(now - at)} ago, and could not be sent then.`,
  ];
  const message = {
    ...first,
    at,
    title: keepsWording ? first.title : first.state === 'resolved' ? endingTitle(alerts, subject) : subject,
    text: sentences.filter(Boolean).join(' '),
  };
  if (isAlone) return message;

  const board = alerts.every((alert) => alert.board === first.board) ? first.board : null;
  const path = board === null ? '/' : withQuery(boardPath(board), { had: first.kind === 'lost' ? 'lost' : null });
  const replies = alerts.flatMap((alert) => alert.replies ?? []);
  const id = createHash('sha256')
    .update(raised.map((alert) => alert.id).join())
    .digest('hex')
    .slice(0, 32);
  return {
    ...message,
    id,
    board,
    incident: `group:${first.kind}`,
    incidentId: undefined,
    cardId: null,
    url: new URL(path, first.url).href,
    count: alerts.length,
    replies: replies.length > 0 ? replies.slice(0, NAMED_CARDS) : undefined,
  };
}
