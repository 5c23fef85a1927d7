import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Ending } from '@/lib/hermes/facts';
import { Group, type Slice, type Worth } from './group';
import type { Spend, Tariff } from './run-cost';
import { Sums } from './sums';
import { tidy } from './tally';

export type RatedSlice = Slice & { worth: Worth };

/** A card, or a wave by its root. */
export interface NamedSlice extends RatedSlice {
  board: string;
  id: string;
}

export interface WastefulCard extends Spend {
  board: string;
  cardId: string;
  title: string;
  lostSeconds: number;
}

export interface Waste {
  lost: Spend;
  lostSeconds: number;
  byEnding: (Spend & { ending: Ending })[];
  worstCards: WastefulCard[];
  rerunCards: WastefulCard[];
  /** Runs that an operator or a guardrail stopped, and what they had cost by then. */
  stopped: Spend;
  /** What workers went on to spend once their runs were over. It is part of those runs' cost. */
  afterEnd: { runs: number; tokens: number; usd: number };
}

export interface HandoffRate {
  profile: string | null;
  cards: number;
  answered: Record<HandoffQuestion, number>;
}

export const dearestFirst = (a: Spend, b: Spend): number =>
  (b.usd ?? 0) - (a.usd ?? 0) || (b.tokens ?? 0) - (a.tokens ?? 0) || b.runs - a.runs;

export const ratedSlice = (name: string | null, group: Group): RatedSlice => ({
  ...group.slice(name),
  worth: group.worth,
});

export function slicesOf(groups: Iterable<[string | null, Group]>): RatedSlice[] {
  return [...groups]
    .map(([name, group]) => ratedSlice(name, group))
    .filter(({ runs }) => runs > 0)
    .sort(dearestFirst);
}

export function wasteIn({ total, by }: Sums, tariff: Tariff): Omit<Waste, 'worstCards' | 'rerunCards'> {
  const { lostSeconds, lateRuns, lateTokens, lateUsd } = total.counts;
  return {
    lost: total.lost.total,
    lostSeconds,
    byEnding: [...by.ending]
      .map(([ending, { lost }]) => ({ ending: (ending ?? 'other') as Ending, ...lost.total }))
      .filter(({ runs }) => runs > 0)
      .sort(dearestFirst),
    stopped: [by.ending.get('operator'), by.ending.get('guardrail')].reduce<Group>(
      (sum, own) => sum.merge(own?.pack() ?? {}),
      new Group(tariff),
    ).all.total,
    afterEnd: { runs: lateRuns, tokens: lateTokens, usd: tidy(lateUsd) },
  };
}

export function handoffRates({ by }: Sums): HandoffRate[] {
  return [...by.profile]
    .map(
      ([
        profile,
        {
          counts: { handoffs, changed, verified, retry, risk },
        },
      ]) => ({ profile, cards: handoffs, answered: { changed, verified, retry, risk } }),
    )
    .filter(({ cards }) => cards > 0)
    .sort((a, b) => b.cards - a.cards);
}
