import { isEndangered } from '@/lib/rules/runs/forecast';
import { limitsFor } from '@/lib/rules/runs/guardrails';
import { LEFTOVER_QUIET_SECONDS } from '@/lib/rules/runs/leftovers';
import { GUARDRAIL_ACTOR } from '@/lib/contract/audit';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import { STALE_DATA_SECONDS } from '@/lib/rules/context';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { usdText } from '@/lib/rules/spend/wording';
import { sumOf } from '@/lib/util/collections';
import { recordOnRun } from './card-pass';
import { GUARDRAIL_NAMES, type Breach } from '@/lib/rules/runs/limits';

/** A hold for a loop rests on our judgement and destroys work, so many at once are spread out. Measured spend never waits. */
const LOOP_HOLDS_A_MINUTE = 3;

export const BY_GUARDRAIL = { actor: GUARDRAIL_ACTOR, name: 'guardrail' };

interface Due {
  board: BoardControls;
  card: RunningCard;
  breach: Breach;
}

/** A guardrail acts only on a fresh and whole read. */
export function isReliable({ state, freshness: { canSync, isCopying, ageSeconds } }: BoardControls): boolean {
  return state.snapshot.verdict !== 'unknown' && canSync && !isCopying && (ageSeconds ?? Infinity) < STALE_DATA_SECONDS;
}

/** A hold also needs a session that is surely the run's. */
function dueOn(board: BoardControls): Due[] {
  const { assessment, snapshot } = board.state;
  const breaching = assessment?.running.filter(
    ({ runId, breaches }) => runId !== null && breaches.some(({ holds }) => holds),
  );
  if (!breaching?.length || !isReliable(board)) return [];
  const inHand = board.ledger.intents().filter(({ action }) => ['hold', 'retry', 'reassign'].includes(action));
  return breaching.flatMap((card) => {
    const breach = card.breaches.findLast(({ holds }) => holds);
    const isMeasured =
      board.sessionOf(card.id)?.isGuess === false &&
      !snapshot.usageProblems.some(({ profile }) => profile === card.profile);
    return breach && isMeasured && !inHand.some(({ target }) => target === card.id) ? { board, card, breach } : [];
  });
}

function raiseHold({ board, card, breach: { guardrail, predicate } }: Due, at: number): void {
  const cost = card.spend?.usd ? ` This run had cost ${usdText(card.spend)}.` : '';
  const note = `Held by ${GUARDRAIL_NAMES[guardrail]}, because the card ${predicate}.${cost}`;
  const comment = { author: 'guardrail via Lapsewatch', body: note };
  recordOnRun(board, card, { ...BY_GUARDRAIL, action: 'hold', at, note, guardrail }, { comment });
}

/** Records an intent to hold each run that breaches a guardrail which is set to hold. It remembers nothing. */
export function raiseHolds({ now, boards }: ActionHost): void {
  const due = boards.flatMap(dueOn).sort((a, b) => (b.card.usdPerHour ?? 0) - (a.card.usdPerHour ?? 0));
  const loops = due.filter(({ breach }) => breach.guardrail === 'loop');
  const lately = sumOf(
    loops.length > 0 ? boards : [],
    ({ ledger }) =>
      ledger.audit({ since: now - 59 }).filter(({ guardrail, action }) => guardrail === 'loop' && action === 'hold')
        .length,
  );
  const waiting = loops.slice(Math.max(0, LOOP_HOLDS_A_MINUTE - lately));
  for (const own of due) if (!waiting.includes(own)) raiseHold(own, now);
}

/** A paused run has nothing to advance, and must outlast its pause. */
function isAdvancing(board: BoardControls, { id, gate, kept, progress }: RunningCard, now: number): boolean {
  const session = board.sessionOf(id);
  if (gate === 'waiting') return true;
  if (session?.isGuess !== false || progress.state === 'looping') return false;
  const newestAt = Math.max(...[session.tail, ...session.tail.children].map((tail) => tail.newestAt ?? 0));
  return now - newestAt < LEFTOVER_QUIET_SECONDS && newestAt > (kept?.at ?? 0);
}

/** Records an intent to keep each run that is about to be lost although it works on: its heartbeats do not land. */
export function raiseKeeps({ now, boards, policy }: ActionHost): void {
  for (const board of boards) {
    const atRisk =
      board.state.assessment?.running.filter(({ risk, keepBar }) => isEndangered(risk) && keepBar === null) ?? [];
    for (const card of atRisk) {
      if (!limitsFor(policy.guardrails, card.profile).keeps || !isReliable(board) || !isAdvancing(board, card, now))
        continue;
      if (board.ledger.intents().some(({ target, action }) => target === card.id && action !== 'nudge')) continue;
      const note = 'Its session advances, but its heartbeats do not land.';
      recordOnRun(board, card, { ...BY_GUARDRAIL, action: 'keep', at: now, note });
    }
  }
}
