// Whether an incident that no longer shows is really over, and how it ended.
import type { BoardHandle } from '@/lib/monitor/handle';
import { scopeText } from '@/lib/rules/pauses/wording';
import { endingText, isDeliberateStop, isLost } from '@/lib/rules/runs/endings';
import { isEndangered } from '@/lib/rules/runs/forecast';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { duration } from '@/lib/util/format';
import type { Outcome } from './alert';
import type { OpenIncident } from './incident';
import { ALERT_WORDS } from './kinds';
import { pauseEnding } from './pause-words';
import { named, type Wording } from './wording';

/** Its board or its session cannot be seen, or another condition of its runs only hides it. */
export function mayStillHold(key: string, { kind, run, cardIds }: OpenIncident, boards: BoardHandle[]): boolean {
  return boards.some(({ freshness, state: { snapshot } }) => {
    if (!freshness.canSync || freshness.isCopying || snapshot.verdict === 'unknown') return true;
    // Runs that hang are one incident while they are many, and one each when they are few.
    const hung = key.includes(':hung:') ? snapshot.running.filter(({ concern }) => concern?.kind === 'hung') : [];
    if (hung.some(({ id }) => cardIds?.includes(id))) return true;
    const card = snapshot.running.find(({ id, runId }) => id === run?.cardId && runId === run.runId);
    if (!card) return false;
    if (kind === 'at_risk') return isEndangered(card.risk);
    return card.progress.state === 'unknown' || (kind === 'runaway' && card.breaches.length > 0);
  });
}

function howItEnded({ ledger }: BoardHandle, { cardId, runId, ending }: LedgerRun): [Outcome, string] {
  const stop = ledger
    .audit({ cardId })
    .findLast(({ priorRunId, result }) => priorRunId === runId && (result === 'done' || result === 'pending'));
  const who = ending === 'operator' && (stop?.name ?? stop?.actor);
  const text = who ? `Stopped by ${who}` : endingText(ending ?? 'other');
  if (isDeliberateStop(ending)) return ['stopped', text];
  return [isLost(ending) ? 'lost' : ending === 'completed' ? 'finished' : 'ended', text];
}

export function closingWording(
  { kind, recovered, boards, path, since, goneSince, cardIds, run, pause }: OpenIncident,
  places: BoardHandle[],
  ended: LedgerRun | undefined,
  now: number,
): Wording {
  const [board] = places;
  if (!board)
    return {
      title: `Board ${boards.join(', ')} is gone`,
      text: 'It was archived or deleted, so its alert is closed.',
      path: '/',
    };
  if (pause) {
    const standing = board.state.snapshot.pauses.find(({ id }) => id === pause.id);
    const title = standing ? `${scopeText(standing)} is now wholly paused` : recovered;
    return { title, path, ...pauseEnding(pause, places, goneSince ?? now) };
  }
  if (!ended) {
    const text = `${ALERT_WORDS[kind].over} It lasted ${duration((goneSince ?? now) - since)}.`;
    return {
      title: recovered,
      text,
      path,
      facts: { cardIds: run ? [run.cardId] : cardIds, outcome: run && 'recovered' },
    };
  }
  const [outcome, how] = howItEnded(board, ended);
  const line = `${named({ id: ended.cardId, title: ended.title })}: ${how}`;
  const title = `${board.name}: a run ${outcome === 'lost' || outcome === 'stopped' ? 'was' : 'has'} ${outcome}`;
  return { title, text: `${line}.`, path, facts: { cardIds: [ended.cardId], outcome, line } };
}
