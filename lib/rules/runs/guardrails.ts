import { loopText } from './progress-text';
import type { RunningCard } from './running-cards';

export const GUARDRAILS = ['loop', 'run_usd', 'card_usd'] as const;
export type Guardrail = (typeof GUARDRAILS)[number];

export interface Limits {
  runUsd?: number;
  cardUsd?: number;
  /** Those that hold the card by themselves. The rest only warn. */
  holds?: Guardrail[];
}

export interface Guardrails extends Limits {
  profiles: ReadonlyMap<string, Limits>;
}

export interface Breach {
  guardrail: Guardrail;
  /** Finishes a sentence that starts with the card's title. */
  predicate: string;
  holds: boolean;
}

/** Only measured, plausible dollars count, so an estimate can breach nothing. */
export function breachesOf(
  { profile, progress, spend, cardUsd }: Pick<RunningCard, 'profile' | 'progress' | 'spend' | 'cardUsd'>,
  guardrails: Guardrails,
): Breach[] {
  const own = guardrails.profiles.get(profile ?? '');
  const holds = own?.holds ?? guardrails.holds ?? [];
  const [runLimit = Infinity, cardLimit = Infinity] = [
    own?.runUsd ?? guardrails.runUsd,
    own?.cardUsd ?? guardrails.cardUsd,
  ];
  const found: [Guardrail, string | false][] = [
    [
      'loop',
      progress.state === 'looping' &&
        `is looping: ${progress.isSubagent ? 'a subagent ran' : 'it ran'} the ${loopText(progress)}`,
    ],
    ['run_usd', (spend?.usd ?? 0) > runLimit && 'has passed its limit for one run'],
    ['card_usd', (cardUsd ?? 0) > cardLimit && 'has passed its limit for one card'],
  ];
  return found.flatMap(([guardrail, predicate]) =>
    predicate ? { guardrail, predicate, holds: holds.includes(guardrail) } : [],
  );
}
