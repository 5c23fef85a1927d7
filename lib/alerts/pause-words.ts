// What is said of pauses and keeps. `cause` holds only our own words and numbers.
import { GUARDRAIL_ACTOR, type AuditEntry } from '@/lib/contract/audit';
import type { Pause } from '@/lib/contract/pauses';
import type { BoardHandle } from '@/lib/monitor/handle';
import { effectText, hadBeenPaused, scopeText, usedText } from '@/lib/rules/pauses/wording';
import { cut } from '@/lib/util/format';
import { boardPath, cardPath } from '@/lib/util/paths';
import { named, utcTime, type Wording } from './wording';

/** Enough to find a pause's resume in the audit once it has gone. */
export interface PauseMark extends Pick<Pause, 'id' | 'cardId' | 'since'> {
  /** How its resume's `priorReason` begins. */
  lead: string;
}

const sentences = (...parts: (string | null | false)[]): string => parts.filter(Boolean).join(' ');

export const markOfPause = (pause: Pause): PauseMark => ({
  ...{ id: pause.id, cardId: pause.cardId, since: pause.since },
  lead: hadBeenPaused(pause),
});

export const ends = ({ action, result, cardId, at, priorReason }: AuditEntry, pause: PauseMark): boolean =>
  action === 'resume' &&
  (result === 'done' || result === 'pending') &&
  cardId === (pause.cardId ?? '') &&
  at >= pause.since &&
  (priorReason?.startsWith(pause.lead) ?? false);

export function pauseWording(pause: Pause): Pick<Wording, 'text' | 'facts' | 'isLosing'> {
  const { cardId, title, reason, limit, until, trouble, guardrail, effect } = pause;
  const card = cardId === null ? null : named({ id: cardId, title: title ?? cardId });
  const state = sentences(
    limit && usedText(limit),
    `It waits until ${until === null ? '' : `${utcTime(until)}, or until `}someone resumes it.`,
    trouble === null ? effectText(pause) : 'Spending may not have stopped.',
  );
  return {
    text: sentences(card && `${card}.`, reason && cut(reason, 300).replace(/[^.!?…]$/u, '$&.'), state, trouble),
    isLosing: trouble !== null || effect.ungated > 0,
    facts: {
      topic: 'paused',
      cardIds: cardId === null ? [] : [cardId],
      profile: pause.profile,
      line: `${card ?? scopeText(pause)}, by ${pause.by}`,
      cause: sentences(`Paused by ${guardrail ? pause.by : 'a person'}.`, state),
    },
  };
}

const isByItself = ({ actor, note }: AuditEntry): boolean => actor === 'Lapsewatch' && note !== null;

const howResumed = (entry: AuditEntry): string =>
  sentences(isByItself(entry) ? entry.note : `${entry.name ?? entry.actor} resumed it.`, entry.detail);

/** How a pause's alert ended, read back from the audit. */
export function pauseEnding(pause: PauseMark, boards: BoardHandle[], goneAt: number): Pick<Wording, 'text' | 'facts'> {
  const resume = boards
    .flatMap(({ ledger }) => ledger.audit({ since: pause.since, cardId: pause.cardId ?? '' }))
    .find((entry) => entry.at <= goneAt && ends(entry, pause));
  const cause = resume && (isByItself(resume) ? (resume.note ?? undefined) : 'A person resumed it.');
  return {
    text: resume ? howResumed(resume) : 'It no longer needs a person.',
    facts: { topic: 'paused', cause, cardIds: pause.cardId === null ? [] : [pause.cardId] },
  };
}

/** A person's pause, a resume or a guardrail's keep; null for any other entry. */
export function eventWording(entry: AuditEntry, boardName: string): Wording | null {
  const { action, actor, name, result, board, cardId, title, detail, note, priorReason } = entry;
  if (result !== 'done') return null;
  const card = cardId ? named({ id: cardId, title: title ?? cardId }) : null;
  const word = (topic: 'paused' | 'resumed' | 'kept', heading: string, text: string, cause?: string): Wording => ({
    title: heading,
    text: sentences(card && `${card}.`, text),
    path: cardId ? cardPath(board, cardId) : action === 'keep' ? boardPath(board) : '/',
    facts: {
      topic,
      cardIds: cardId ? [cardId] : [],
      line: card ?? ((topic === 'resumed' && priorReason) || heading),
      cause,
    },
  });
  if (action === 'keep' && actor === GUARDRAIL_ACTOR)
    return word(
      'kept',
      `${boardName}: a guardrail has kept a run`,
      sentences('Its session advances, but its heartbeats do not land.', detail),
    );
  if (action === 'pause' && actor !== GUARDRAIL_ACTOR)
    return word(
      'paused',
      `${name ?? actor} has paused work`,
      sentences(detail, note && `Note: ${cut(note, 300)}`),
      sentences('Paused by a person.', detail),
    );
  return action === 'resume'
    ? word(
        'resumed',
        'A pause has ended',
        sentences(priorReason, howResumed(entry)),
        sentences(isByItself(entry) ? note : 'A person resumed it.', detail),
      )
    : null;
}
