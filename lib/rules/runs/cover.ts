// What stops spending with nobody there, and where nothing would.
import type { ActCode, Cover, CoverItem, GapCode } from '@/lib/contract/cover';
import { limitAmount } from '@/lib/rules/pauses/wording';
import { PERIOD_WORDS, type BudgetStatus } from '@/lib/rules/spend/budget';
import { blindSpotOf, type PlanStatus } from '@/lib/rules/spend/plans';
import { isPresent } from '@/lib/util/collections';
import { cut, dollars, number } from '@/lib/util/format';
import { limitsFor } from './guardrails';
import { HOLDING_GUARDRAILS, type Guardrail, type Guardrails, type Limits } from './limits';

export interface CoverFacts {
  guardrails: Guardrails;
  budgets: Pick<BudgetStatus, 'board' | 'unit' | 'limit' | 'period' | 'spent'>[];
  plans: PlanStatus[];
  /** Every profile that has lately worked is on one of them. */
  isAllOnPlans: boolean;
  /** Lately used. */
  unpricedModels: string[];
  ungatedProfiles: string[];
  isReadOnly: boolean;
}

/** One thing that is watched for. `subject` starts a sentence. */
interface Watch {
  guardrail: Guardrail;
  subject: string;
  /** What a pause would cover, and for how long. */
  pauses: string;
  verb: 'pause' | 'hold' | null;
  /** The key that sets it, and the one that makes it act. */
  key: string;
  listKey: string;
  isInDollars: boolean;
}

const NAMED = 3;

function listOf(names: string[]): string {
  const more = names.length > NAMED ? ` and ${number(names.length - NAMED)} more` : '';
  return (
    names
      .slice(0, NAMED)
      .map((name) => cut(name, 60))
      .join(', ') + more
  );
}

const pauseVerb = ({ pauses }: Limits, guardrail: Guardrail): Watch['verb'] =>
  pauses?.includes(guardrail) ? 'pause' : null;

/** The general ones, or those in which a profile differs. */
function runWatches(guardrails: Guardrails, profile: string | null): Watch[] {
  const own = profile === null ? {} : (guardrails.profiles.get(profile) ?? {});
  const limits = limitsFor(guardrails, profile);
  const keyOf = (name: string, isOwn: unknown): string => `guardrails.${isOwn ? `profiles.${profile}.` : ''}${name}`;
  const stance = (set: Limits, guardrail: (typeof HOLDING_GUARDRAILS)[number]): [Watch['verb'], number | undefined] => [
    set.holds?.includes(guardrail) && !(guardrail === 'loop' && set.pauses?.includes('loop'))
      ? 'hold'
      : pauseVerb(set, guardrail),
    { loop: 0, run_usd: set.runUsd, card_usd: set.cardUsd }[guardrail],
  ];
  return HOLDING_GUARDRAILS.flatMap((guardrail) => {
    const [verb, usd] = stance(limits, guardrail);
    if (usd === undefined || (profile !== null && [verb, usd].join() === stance(guardrails, guardrail).join()))
      return [];
    const isLoop = guardrail === 'loop';
    const who = `A ${guardrail === 'card_usd' ? 'card' : 'run'}${profile === null ? '' : ` of ${profile}`}`;
    const listKey = verb === 'hold' ? keyOf('hold', own.holds) : keyOf('pause', own.pauses);
    return {
      ...{ guardrail, verb, listKey, isInDollars: !isLoop },
      subject: `${who} that ${isLoop ? 'loops' : `passes ${dollars(usd)}`}`,
      pauses: 'is paused',
      key: isLoop ? listKey : keyOf(guardrail, stance(own, guardrail)[1]),
    };
  });
}

function sharedWatches({ guardrails, budgets, plans }: CoverFacts): Watch[] {
  const { waveUsd, planPercent } = guardrails;
  const watch = (guardrail: Guardrail, key: string, subject: string, pauses: string, isInDollars: boolean): Watch => ({
    ...{ guardrail, key, subject, pauses, isInDollars },
    verb: pauseVerb(guardrails, guardrail),
    listKey: 'guardrails.pause',
  });
  const planWatch = (whose: string, verb: Watch['verb']): Watch => ({
    ...watch(
      'plan',
      'guardrails.plan_percent',
      `${whose} that has used ${planPercent}% of its plan`,
      'is paused until the reset',
      false,
    ),
    verb,
  });
  const usual = pauseVerb(guardrails, 'plan');
  return [
    waveUsd !== undefined &&
      watch('wave_usd', 'guardrails.wave_usd', `A wave that passes ${dollars(waveUsd)}`, 'is paused', true),
    ...budgets.map(({ board, unit, limit, period }) =>
      watch(
        'budget',
        `budget.${board === null ? '' : `boards.${board}.`}${period === 'day' ? 'day_' : ''}${unit}`,
        `Reaching the ${PERIOD_WORDS[period].adjective} budget of ${limitAmount(unit, limit)}${board === null ? '' : ` on ${board}`}`,
        `pauses ${board === null ? 'all work' : 'that board'} until the ${period} turns`,
        unit === 'usd',
      ),
    ),
    planPercent !== undefined && planWatch('A profile', usual),
    ...plans
      .filter(({ pauses }) => pauses !== (usual !== null))
      .map(({ profile, pauses }) => ({
        ...planWatch(`The profile ${profile}`, pauses ? 'pause' : null),
        listKey: `guardrails.profiles.${profile}.pause`,
      })),
  ].filter(isPresent);
}

/** What keeps a limit that is set from seeing or stopping all spend. */
function leaks(facts: CoverFacts, watches: Watch[], acting: Watch[]): (CoverItem<GapCode> | false)[] {
  const { budgets, plans, unpricedModels, ungatedProfiles, guardrails } = facts;
  return [
    ...budgets.map(
      ({ board, spent, unit, period }): CoverItem<GapCode> | false =>
        spent === null && {
          code: 'budget_unknown',
          text: `The ${PERIOD_WORDS[period].adjective} budget${board === null ? '' : ` on ${board}`} cannot act while its ${unit === 'usd' ? 'dollars' : 'tokens'} are not known.`,
          key: board === null ? 'budget' : `budget.boards.${board}`,
        },
    ),
    guardrails.planPercent !== undefined &&
      plans.length === 0 && {
        code: 'plan_unknown',
        text: 'No plan is watched, because no profile has lately had usage that Hermes marks as included in one.',
        key: 'guardrails.profiles',
      },
    ...plans.map((plan): CoverItem<GapCode> | false => {
      const why = blindSpotOf(plan);
      const text = `The limit on the plan of ${plan.profile} cannot be relied on: ${why}.`;
      return why !== null && { code: 'plan_unknown', text, key: null, names: [plan.profile] };
    }),
    unpricedModels.length > 0 &&
      watches.some(({ isInDollars }) => isInDollars) && {
        code: 'unpriced_model',
        text: `No limit in dollars counts ${listOf(unpricedModels)}, for which no price is known.`,
        key: 'prices',
        names: unpricedModels,
      },
    ungatedProfiles.length > 0 &&
      acting.some(({ verb }) => verb === 'pause') && {
        code: 'no_gate',
        text: `Runs of ${listOf(ungatedProfiles)} have no gate, so they cannot wait. A limit stops them instead, and their conversations are lost.`,
        key: null,
        command: 'lapsewatch plugin install',
        names: ungatedProfiles,
      },
    acting.length > 0 && {
      code: 'side_calls',
      text: 'Side calls, such as a compaction’s summary, do not pass the gate, so one can be made past a limit.',
      key: null,
    },
    acting.length > 0 && {
      code: 'lapsewatch_down',
      text: 'While Lapsewatch is down no limit acts. A pause that has already begun holds.',
      key: null,
    },
  ];
}

export function coverOf(facts: CoverFacts): Cover {
  const { guardrails, isReadOnly } = facts;
  const watches = [
    ...[null, ...guardrails.profiles.keys()].flatMap((profile) => runWatches(guardrails, profile)),
    ...sharedWatches(facts),
  ];
  const acting = isReadOnly ? [] : watches.filter(({ verb }) => verb !== null);
  const hasLimit = watches.some(({ guardrail }) => guardrail !== 'loop');
  const gaps: (CoverItem<GapCode> | false)[] = [
    isReadOnly && {
      code: 'read_only',
      text: 'Lapsewatch is read-only, so it pauses and holds nothing.',
      key: 'read_only',
    },
    !hasLimit && {
      code: 'no_limit',
      text: 'No spending limit is set, so nothing caps what a night can cost.',
      key: 'budget.day_usd',
    },
    hasLimit &&
      facts.budgets.length === 0 &&
      !facts.isAllOnPlans && {
        code: 'no_budget',
        text: 'Not all work is under a budget, so nothing caps the night’s total.',
        key: 'budget.day_usd',
      },
    ...watches.map(
      ({ guardrail, subject, verb, listKey }): CoverItem<GapCode> | false =>
        verb === null && { code: `warns_${guardrail}`, text: `${subject} only raises a warning.`, key: listKey },
    ),
    ...leaks(facts, watches, acting),
  ];
  return {
    acts: acting.map(({ guardrail, subject, pauses, verb, key }) => ({
      code: `${verb}_${guardrail}` as ActCode,
      text: `${subject} ${verb === 'hold' ? 'is stopped and held, which loses its conversation' : pauses}.`,
      key,
    })),
    gaps: gaps.filter(isPresent),
  };
}
