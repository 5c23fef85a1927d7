import { loopPredicate } from '@/lib/rules/runs/progress-text';
import { GUARDRAIL_NAMES } from '@/lib/rules/runs/limits';
import type { Intent, Scope } from '@/lib/contract/intents';
import type { Pause, PauseEffect, PauseWish } from '@/lib/contract/pauses';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { groupBy, sumOf } from '@/lib/util/collections';

const DAY_SECONDS = 86400;
const NO_EFFECT: PauseEffect = { waiting: 0, finishing: 0, ungated: 0, parked: 0 };

export function toPause(intent: Intent<PauseWish>, now: number, boardName: string | null): Pause {
  const { id, scope, target, title, guardrail, actor, name, at, wish, trouble } = intent;
  return {
    ...wish,
    ...{ id, scope, boardName, title, guardrail, trouble, since: at, effect: NO_EFFECT },
    profile: scope === 'profile' ? target : null,
    cardId: scope === 'card' || scope === 'wave' ? target : null,
    by: guardrail ? GUARDRAIL_NAMES[guardrail] : (name ?? actor),
    needsPerson: guardrail !== null || now - at >= DAY_SECONDS,
  };
}

const WIDEST_FIRST: Scope[] = ['home', 'board', 'profile', 'wave', 'card'];

export const byWidth = (a: Pause, b: Pause): number => WIDEST_FIRST.indexOf(a.scope) - WIDEST_FIRST.indexOf(b.scope);

/** Where a card lies, as far as a pause can ask. */
export interface Place {
  board: string;
  cardId: string;
  profile: string | null;
  wave: string | null;
}

export function covers(pause: Pick<Pause, 'scope' | 'board' | 'profile' | 'cardId'>, place: Place): boolean {
  if (pause.board !== null && pause.board !== place.board) return false;
  if (pause.scope === 'profile') return pause.profile === place.profile;
  return pause.cardId === null || pause.cardId === (pause.scope === 'wave' ? place.wave : place.cardId);
}

/** The pause with what it has brought about among these cards. */
export function withEffect(pause: Pause, running: RunningCard[], waiting: WaitingCard[]): Pause {
  const isUnder = ({ pauseIds }: { pauseIds?: number[] }): boolean => pauseIds?.includes(pause.id) ?? false;
  const count = (...gates: RunningCard['gate'][]): number =>
    running.filter((run) => isUnder(run) && gates.includes(run.gate)).length;
  const effect = {
    waiting: count('waiting'),
    finishing: count('present', 'expected'),
    ungated: count('none'),
    parked: waiting.filter((card) => isUnder(card) && card.isParked).length,
  };
  // The step in hand has been counted since the pause began.
  const progress = pause.guardrail === 'loop' ? running.find(isUnder)?.progress : undefined;
  return { ...pause, effect, ...(progress?.loop && { reason: `It ${loopPredicate(progress)}.` }) };
}

/** Each pause once, with its effect on all of these boards. Oldest first. */
export function pausesOf(snapshots: { pauses: Pause[] }[]): Pause[] {
  const all = snapshots.flatMap(({ pauses }) => pauses);
  return [...groupBy(all, ({ id }) => id).values()]
    .map((same) => {
      const total = (count: keyof PauseEffect): number => sumOf(same, ({ effect }) => effect[count]);
      const effect = {
        waiting: total('waiting'),
        finishing: total('finishing'),
        ungated: total('ungated'),
        parked: total('parked'),
      };
      return { ...same[0], effect };
    })
    .sort((a, b) => a.id - b.id);
}

/**
 * What becomes of a run that cannot wait. Under a person's pause it finishes, unless they asked to stop it; under a spending
 * limit it is held; under a loop's pause it is held once the loop is sure.
 */
export function fateOfUngated({
  guardrail,
  stopsUngated,
}: Pick<Pause, 'guardrail' | 'stopsUngated'>): 'finishes' | 'held' | 'held_if_sure' {
  return guardrail === 'loop' ? 'held_if_sure' : guardrail !== null || stopsUngated ? 'held' : 'finishes';
}
