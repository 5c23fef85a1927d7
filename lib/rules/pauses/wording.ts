import type { Pause } from '@/lib/contract/pauses';
import type { Limit } from '@/lib/rules/runs/limits';
import { dollars, number, plural, tokens } from '@/lib/util/format';
import { fateOfUngated } from './pause';

export const limitAmount = (unit: Limit['unit'], amount: number): string =>
  unit === 'usd' ? dollars(amount) : unit === 'tokens' ? `${tokens(amount)} tokens` : `${number(amount)}%`;

/** Starts a sentence, and holds no card's text. */
export function scopeText({ scope, boardName, profile }: Pick<Pause, 'scope' | 'boardName' | 'profile'>): string {
  const texts = {
    home: 'All work',
    board: `The board ${boardName}`,
    profile: `The profile ${profile}`,
    wave: 'A wave',
    card: 'A card',
  };
  return texts[scope];
}

/** The same, in an audit entry, which is headed by its card. */
export const entrySubject = (pause: Parameters<typeof scopeText>[0]): string =>
  pause.scope === 'card' ? 'It' : pause.scope === 'wave' ? 'Its wave' : scopeText(pause);

/** A resume's `priorReason`, by which an alert finds the end of its pause. */
export const hadBeenPaused = (pause: Pause): string => `${entrySubject(pause)} had been paused by ${pause.by}.`;

export const usedText = ({ unit, spent, limit }: Limit): string =>
  `It has used ${limitAmount(unit, spent)}, and its limit is ${limitAmount(unit, limit)}.`;

export const newLimitText = ({ unit, limit }: Limit): string => `Its new limit is ${limitAmount(unit, limit)}.`;

const UNGATED_FATES = {
  finishes: ['will finish', 'will finish'],
  held: ['is being stopped', 'are being stopped'],
  held_if_sure: [
    'goes on until its loop is sure, and is then stopped',
    'go on until their loops are sure, and are then stopped',
  ],
} as const;

export const spendingText = ({ finishing, ungated }: Pause['effect']): string =>
  ungated > 0
    ? 'Spending has not stopped yet'
    : finishing > 0
      ? 'Spending stops at the next model call'
      : 'Spending has stopped';

/** Whether spending has in fact stopped, and what became of each run. */
export function effectText(pause: Pick<Pause, 'effect' | 'guardrail' | 'stopsUngated'>): string {
  const { waiting, finishing, ungated, parked } = pause.effect;
  const fate = UNGATED_FATES[fateOfUngated(pause)][ungated === 1 ? 0 : 1];
  const parts = [
    finishing > 0 && `${plural(finishing, 'run')} will wait after the step in hand`,
    ungated > 0 && `${plural(ungated, 'run has', 'runs have')} no gate and ${fate}`,
    waiting > 0 && `${plural(waiting, 'run waits', 'runs wait')} with nothing lost`,
    parked > 0 && `${plural(parked, 'card is', 'cards are')} parked`,
  ].filter(Boolean);
  return parts.length > 0
    ? `${spendingText(pause.effect)}: ${parts.join(', ')}.`
    : 'Nothing is running, and nothing will start.';
}
