import { loopPredicate } from './progress-text';
import type { RunningCard } from './running-cards';
import type { Breach, Guarded, Guardrail, Guardrails, Limit, Limits } from './limits';

export const loopKey = (board: string, runId: number | null): string => `loop ${board} ${runId}`;

export const actsByItself = (guardrails: Guardrails): boolean =>
  [guardrails, ...guardrails.profiles.values()].some(({ holds, pauses }) => holds?.length || pauses?.length);

/** A profile's keys replace the general ones. */
export function limitsFor(guardrails: Guardrails, profile: string | null): Limits {
  const own = Object.entries(guardrails.profiles.get(profile ?? '') ?? {}).filter(([, value]) => value !== undefined);
  return { ...guardrails, ...Object.fromEntries(own) };
}

type Spender = Pick<RunningCard, 'id' | 'runId' | 'profile' | 'spend' | 'cardUsd' | 'wave'>;

/** Every spending limit that is set on this run. Only measured, plausible dollars count, so an estimate breaches nothing. */
export function limitsOn(
  { id, runId, profile, spend, cardUsd, wave }: Spender,
  { guardrails, allowances, board }: Guarded,
): Limit[] {
  const set = limitsFor(guardrails, profile);
  const all = [
    ['run_usd', set.runUsd, runId, spend?.usd],
    ['card_usd', set.cardUsd, id, cardUsd],
    ['wave_usd', wave ? guardrails.waveUsd : undefined, wave?.root, wave?.usd],
  ] as const;
  return all.flatMap(([guardrail, step, subject, spent]) => {
    const key = `${guardrail} ${board} ${subject}`;
    if (step === undefined) return [];
    return { guardrail, key, step, unit: 'usd', spent: spent ?? 0, limit: Math.max(step, allowances.get(key) ?? 0) };
  });
}

const PASSED = { run_usd: 'has passed its limit for one run', card_usd: 'has passed its limit for one card' };

/** A hold destroys work, so for a loop it waits until the loop is sure. A pause loses nothing, and follows the warning. */
export function breachesOf(card: Spender & Pick<RunningCard, 'progress'>, guarded: Guarded): Breach[] {
  const { progress } = card;
  const { holds = [], pauses = [] } = limitsFor(guarded.guardrails, card.profile);
  const breach = (guardrail: Guardrail, predicate: string, limit: Limit | null): Breach => ({
    ...{ guardrail, predicate, limit },
    holds: holds.includes(guardrail) && (limit !== null || progress.isSure),
    pauses: pauses.includes(guardrail),
  });
  return [
    ...(progress.state === 'looping' && !progress.isResumed ? [breach('loop', loopPredicate(progress), null)] : []),
    ...limitsOn(card, guarded)
      .filter(({ spent, limit }) => spent > limit)
      .map((limit) =>
        breach(
          limit.guardrail,
          PASSED[limit.guardrail as keyof typeof PASSED] ?? 'is in a wave that has passed its limit',
          limit,
        ),
      ),
  ];
}

/** A sentence for each setting that can never act, so that a typo does not pass for protection. */
export function idleGuardrails(guardrails: Guardrails, knownProfiles: string[] | null, hasBudget: boolean): string[] {
  const isKnown = (name: string): boolean => knownProfiles?.includes(name) ?? true;
  const real = [...guardrails.profiles].filter(([name]) => isKnown(name));
  const lacking = (path: string, { holds = [], pauses = [] }: Limits, setters: Limits[]): string[] => {
    const isUnset = (guardrail: Guardrail): boolean => {
      if (guardrail === 'plan') return guardrails.planPercent === undefined;
      const key = { run_usd: 'runUsd', card_usd: 'cardUsd', wave_usd: 'waveUsd' }[guardrail as string] as
        keyof Limits | undefined;
      return key ? setters.every((limits) => limits[key] === undefined) : guardrail === 'budget' && !hasBudget;
    };
    return Object.entries({ hold: holds, pause: pauses }).flatMap(([list, listed]) =>
      listed.filter(isUnset).map((guardrail) => `${path}.${list} lists ${guardrail}, and no such limit is set.`),
    );
  };
  return [
    ...[...guardrails.profiles.keys()]
      .filter((name) => !isKnown(name))
      .map((name) => `guardrails.profiles names ${name}, which is not a profile here.`),
    ...lacking('guardrails', guardrails, [guardrails, ...real.map(([, own]) => own)]),
    ...real.flatMap(([name, own]) => lacking(`guardrails.profiles.${name}`, own, [guardrails, own])),
  ];
}
