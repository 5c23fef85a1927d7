import { loopText } from './progress-text';
import type { RunningCard } from './running-cards';
import type { Breach, Guardrail, Guardrails, Limits } from './limits';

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
    predicate
      ? { guardrail, predicate, holds: holds.includes(guardrail) && (guardrail !== 'loop' || progress.isSure) }
      : [],
  );
}

/** A sentence for each setting that can never act, so that a typo does not pass for protection. */
export function idleGuardrails(guardrails: Guardrails, knownProfiles: string[] | null): string[] {
  const isKnown = (name: string): boolean => knownProfiles?.includes(name) ?? true;
  const real = [...guardrails.profiles].filter(([name]) => isKnown(name));
  const lacking = (path: string, { holds = [] }: Limits, setters: Limits[]): string[] =>
    holds
      .filter(
        (hold) =>
          hold !== 'loop' && setters.every((limits) => limits[hold === 'run_usd' ? 'runUsd' : 'cardUsd'] === undefined),
      )
      .map((hold) => `${path}.hold lists ${hold}, and no such limit is set.`);
  return [
    ...[...guardrails.profiles.keys()]
      .filter((name) => !isKnown(name))
      .map((name) => `guardrails.profiles names ${name}, which is not a profile here.`),
    ...lacking('guardrails', guardrails, [guardrails, ...real.map(([, own]) => own)]),
    ...real.flatMap(([name, own]) => lacking(`guardrails.profiles.${name}`, own, [guardrails, own])),
  ];
}
