import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import type { Ending } from '@/lib/hermes/facts';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { secondsRun } from '@/lib/rules/runs/history';
import { groupBy, sumOf } from '@/lib/util/collections';
import { measuredTokens } from './baseline';
import { dayNamer, type Window } from './calendar';
import { Tally, type LedgerRun, type Spend, type SpendDetail, type Tariff } from './run-cost';

const WORST_CARDS = 8;
/** A card is being rerun again and again from this many lost runs. */
const RERUN_LIMIT = 3;

export interface Slice extends Spend {
  /** Null for runs with no profile or tenant, and for unmeasured runs among models. */
  name: string | null;
  lost: Spend;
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
}

export interface Breakdown {
  total: SpendDetail;
  byDay: (Slice & Window)[];
  byBoard: Slice[];
  byProfile: Slice[];
  byModel: Slice[];
  byTenant: Slice[];
}

export interface HandoffRate {
  profile: string | null;
  cards: number;
  answered: Record<HandoffQuestion, number>;
}

export const cardKey = (run: Pick<LedgerRun, 'board' | 'cardId'>): string => `${run.board} ${run.cardId}`;
const bySpend = (a: Spend, b: Spend): number => (b.tokens ?? 0) - (a.tokens ?? 0) || b.runs - a.runs;

/** A run belongs to the moment it ended; one that is still going, to the end of the window. */
export const bookedAt = (run: LedgerRun, window: Window, now: number): number =>
  run.endedAt ?? Math.min(now, window.until - 1);

class Slices {
  private readonly tallies = new Map<string | null, { all: Tally; lost: Tally }>();

  constructor(private readonly tariff: Tariff) {}

  add(name: string | null, run: LedgerRun, isWaste: boolean, parts: LedgerRun['parts'] = run.parts): void {
    let tallies = this.tallies.get(name);
    if (!tallies) this.tallies.set(name, (tallies = { all: new Tally(this.tariff), lost: new Tally(this.tariff) }));
    tallies.all.add(run, parts);
    if (isWaste) tallies.lost.add(run, parts);
  }

  list(): Slice[] {
    return [...this.tallies].map(([name, { all, lost }]) => ({ name, ...all.total, lost: lost.total })).sort(bySpend);
  }
}

export function breakDown(
  runs: LedgerRun[],
  window: Window,
  options: { tariff: Tariff; timeZone: string; now: number },
): Breakdown {
  const { tariff, now } = options;
  const slices = (): Slices => new Slices(tariff);
  const [days, boards, profiles, models, tenants] = [slices(), slices(), slices(), slices(), slices()];
  const total = new Tally(tariff);
  const dayOf = dayNamer(options.timeZone);
  const dayBounds = new Map<string | null, Window>();
  for (const run of runs) {
    if (!run.hadWorker) continue;
    const isWaste = boughtNothing(run);
    const day = dayOf(bookedAt(run, window, now));
    dayBounds.set(day.label, day);
    total.add(run);
    days.add(day.label, run, isWaste);
    boards.add(run.board, run, isWaste);
    profiles.add(run.profile, run, isWaste);
    tenants.add(run.tenant, run, isWaste);
    if (!run.parts || run.parts.length === 1) models.add(run.parts?.[0]?.model ?? null, run, isWaste);
    else for (const [model, parts] of groupBy(run.parts, (part) => part.model)) models.add(model, run, isWaste, parts);
  }
  const withBounds = (day: Slice): Slice & Window => {
    const { since, until } = dayBounds.get(day.name) ?? window;
    return { ...day, since, until };
  };
  return {
    total: total.detail,
    byDay: days
      .list()
      .map(withBounds)
      .sort((a, b) => a.since - b.since),
    byBoard: boards.list(),
    byProfile: profiles.list(),
    byModel: models.list(),
    byTenant: tenants.list(),
  };
}

/** The spend that bought nothing. */
export function findWaste(runs: LedgerRun[], tariff: Tariff): Waste {
  const lost = runs.filter((run) => run.hadWorker && boughtNothing(run));
  const cards = [...groupBy(lost, cardKey).values()].map((own) => ({
    own,
    tokens: sumOf(own, measuredTokens),
    seconds: sumOf(own, secondsRun),
  }));
  const describe = ({ own, seconds }: (typeof cards)[number]): WastefulCard => {
    const { board, cardId, title } = own[0];
    return { board, cardId, title, lostSeconds: seconds, ...Tally.of(own, tariff).total };
  };
  return {
    lost: Tally.of(lost, tariff).total,
    lostSeconds: sumOf(lost, secondsRun),
    byEnding: [...groupBy(lost, (run) => run.ending ?? 'other')]
      .map(([ending, same]) => ({ ending, ...Tally.of(same, tariff).total }))
      .sort(bySpend),
    worstCards: cards
      .sort((a, b) => b.tokens - a.tokens || b.seconds - a.seconds)
      .slice(0, WORST_CARDS)
      .map(describe),
    rerunCards: cards
      .filter(({ own }) => own.length >= RERUN_LIMIT)
      .sort((a, b) => b.own.length - a.own.length)
      .slice(0, WORST_CARDS)
      .map(describe),
  };
}

export interface CostPerCard extends Pick<Spend, 'tokens' | 'usd' | 'pricing'> {
  cards: number;
  /** The average is over these: the cards whose every run was measured. */
  measuredCards: number;
}

/** The mean cost of a card that finished in the window, with all its retries, including those before the window. */
export function costPerFinishedCard(
  runs: LedgerRun[],
  earlierRuns: (run: LedgerRun) => LedgerRun[],
  tariff: Tariff,
): CostPerCard {
  const measured = new Tally(tariff);
  let cards = 0;
  let measuredCards = 0;
  // Most cards ran once, and a run is a cheaper key than a text.
  const retried = new Set(runs.filter((run) => run.isRetry).map((run) => run.cardId));
  for (const own of groupBy(runs, (run) => (retried.has(run.cardId) ? cardKey(run) : run)).values()) {
    if (!own.some((run) => run.ending === 'completed' && run.hadWorker)) continue;
    const attempts = own.every((run) => run.isRetry) ? [...earlierRuns(own[0]), ...own] : own;
    cards += 1;
    if (attempts.some((run) => run.hadWorker && !run.parts)) continue;
    measuredCards += 1;
    for (const run of attempts) measured.add(run);
  }
  const { tokens, usd, pricing } = measured.total;
  const mean = (sum: number | null): number | null =>
    sum === null || measuredCards === 0 ? null : sum / measuredCards;
  return {
    cards,
    measuredCards,
    tokens: mean(tokens),
    usd: mean(usd),
    pricing: measuredCards ? pricing : 'unmeasured',
  };
}

export function handoffRates(runs: LedgerRun[]): HandoffRate[] {
  const finished = runs.filter((run) => run.answered);
  const rates = [...groupBy(finished, (run) => run.profile)].map(([profile, own]) => {
    const answered = { changed: 0, verified: 0, retry: 0, risk: 0 };
    for (const [questions, same] of groupBy(own, (run) => run.answered))
      for (const question of questions ?? []) answered[question] += same.length;
    return { profile, cards: own.length, answered };
  });
  return rates.sort((a, b) => b.cards - a.cards);
}
