// Runs that both periods have alike cancel out. What is left over on each side is paired up, and explains the difference.
import { groupBy, sumOf } from '@/lib/util/collections';
import { tidy } from './tally';
import { boundsOfBand, type Cell, type Work } from './work';

/** The amounts add up to the difference in what was put to use. */
export interface Factors {
  /** Runs that took the place of none, by their main model. */
  cards: Map<string | null, number>;
  /** Runs that took the place of others on the same models. */
  dearer: number;
  /** `dearer` is a fall that may only be large runs that are gone. */
  mayBeFewer?: boolean;
  /** Runs that took the place of others on another model, their subagents' included. */
  model: number;
  /** Runs that may only have taken the place of ones whose cost is not known. */
  unknown: number;
  /** The models that account for most of `model`. `hasShedHelper` if that main model had subagents on another before. */
  movedTo: Models & { hasShedHelper?: boolean };
}

type Models = Pick<Cell, 'model' | 'helper'>;

/** Runs of one band on the same models that only one period has. */
interface Surplus extends Models {
  band: number;
  runs: number;
  usd: number;
}

const runsIn = (some: { runs: number }[]): number => sumOf(some, ({ runs }) => runs);
const usdIn = (some: { usd: number }[]): number => sumOf(some, ({ usd }) => usd);
const cellsOf = (work: Work): Cell[] => [...work.cells.values()];
export const unknownRunsIn = (work: Work): number => runsIn(cellsOf(work).filter(({ band }) => band === null));

/** Removes this many runs, evenly, and returns what they cost. */
function take(from: Surplus[], runs: number): number {
  const share = runs > 0 ? Math.min(1, runs / runsIn(from)) : 0;
  const usd = usdIn(from) * share;
  for (const surplus of from) {
    surplus.runs *= 1 - share;
    surplus.usd *= 1 - share;
  }
  return usd;
}

const modelsOf = ({ model, helper }: Models): string => JSON.stringify([model, helper]);

/** Pairs runs up, those nearest in cost first, so that a large card is not set against a small one. Returns the rise. */
function pairNearest(ours: Surplus[], theirs: Surplus[], kindOf: (run: Surplus) => string | null): number {
  const earlier = groupBy(theirs, kindOf);
  const couples = ours.flatMap((own) => (earlier.get(kindOf(own)) ?? []).map((other) => ({ own, other })));
  couples.sort((a, b) => Math.abs(a.own.band - a.other.band) - Math.abs(b.own.band - b.other.band));
  return sumOf(couples, ({ own, other }) => {
    const runs = Math.min(own.runs, other.runs);
    return take([own], runs) - take([other], runs);
  });
}

/** The first so many runs of these. `share` says what part of a band's dollars goes with a part of its runs. */
function firstRuns(some: Surplus[], wanted: number, share: (band: Surplus, runs: number) => number): Surplus[] {
  return some.map((band) => {
    const runs = Math.min(wanted, band.runs);
    wanted -= runs;
    return { ...band, runs, usd: runs === band.runs ? band.usd : share(band, runs) };
  });
}

/** Whether every earlier run has a later one of its own, on the same models, that cost as much. With `mayHaveGone`, the dearest need none. */
export function noneNeedBeCheaper(now: Work, before: Work, mayHaveGone: boolean = false): boolean {
  const cheapestFirst = (work: Work): Surplus[] =>
    cellsOf(work)
      .flatMap(({ band, ...cell }) => (band === null ? [] : [{ ...cell, band }]))
      .sort((a, b) => a.band - b.band);
  const from = (least: number, some: Surplus[]): number => runsIn(some.filter(({ band }) => band >= least));
  const later = groupBy(cheapestFirst(now).reverse(), modelsOf);
  return [...groupBy(cheapestFirst(before), modelsOf)].every(([models, earlier]) => {
    const all = later.get(models) ?? [];
    const kept = mayHaveGone ? runsIn(all) : Infinity;
    const theirs = firstRuns(earlier, kept, ({ band }, runs) => runs * boundsOfBand(band)[0]);
    const ours = firstRuns(all, runsIn(theirs), (band, runs) => (runs * band.usd) / band.runs);
    return theirs.every(({ band }) => from(band, ours) >= from(band, theirs)) && tidy(usdIn(ours) - usdIn(theirs)) >= 0;
  });
}

/** How many runs of unknown cost could stand for a known one in the other period. Like runs on a model with no price cancel out. */
function doubtsIn(work: Work, other: Work): number {
  const priced = new Set([work, other].flatMap(cellsOf).flatMap(({ band, model }) => (band === null ? [] : [model])));
  return sumOf([...work.cells], ([key, { band, model, runs }]) => {
    if (band !== null) return 0;
    return model === null || priced.has(model) ? runs : Math.max(0, runs - (other.cells.get(key)?.runs ?? 0));
  });
}

export function factorsOf(now: Work, before: Work): Factors {
  const factors: Factors = { cards: new Map(), dearer: 0, model: 0, unknown: 0, movedTo: { model: null } };
  const [doubts, doubtsBefore] = [doubtsIn(now, before), doubtsIn(before, now)];
  const gained: Surplus[] = [];
  const gone: Surplus[] = [];
  for (const [key, { model, helper, band }] of new Map([...before.cells, ...now.cells])) {
    const [own, earlier] = [now.cells.get(key), before.cells.get(key)];
    const [runs, usd] = [(own?.runs ?? 0) - (earlier?.runs ?? 0), (own?.usd ?? 0) - (earlier?.usd ?? 0)];
    if (band === null) {
      factors.unknown += usd;
      continue;
    }
    // The extra runs account for as much as runs of this band can cost. Beyond that, the others' cost has drifted.
    const [low, high] = boundsOfBand(band);
    const extra = runs === 0 ? 0 : runs * Math.min(high, Math.max(low, usd / runs));
    const drift = usd - extra;
    factors[Math.abs(drift) <= (doubts + doubtsBefore) * (high - low) ? 'unknown' : 'dearer'] += drift;
    if (runs !== 0)
      (runs > 0 ? gained : gone).push({ model, helper, band, runs: Math.abs(runs), usd: Math.abs(extra) });
  }

  const lapsed = doubts - doubtsBefore;
  factors.unknown += lapsed < 0 ? take(gained, -lapsed) : -take(gone, lapsed);
  const pair = (ours: Surplus[], theirs: Surplus[], most: number = Infinity): number => {
    const runs = Math.min(most, runsIn(ours), runsIn(theirs));
    return take(ours, runs) - take(theirs, runs);
  };
  factors.unknown += pair(gained, gone, Math.min(doubts, doubtsBefore));

  factors.dearer += pairNearest(gained, gone, modelsOf);

  const goneMean = usdIn(gone) / (runsIn(gone) || 1);
  const moved = gained.filter(({ runs }) => runs > 0);
  const pulls = [...groupBy(moved, modelsOf).values()].map((own) => ({
    model: own[0].model,
    helper: own[0].helper,
    hasShedHelper: gone.some(({ model, helper, runs }) => runs > 0 && helper && model === own[0].model),
    usd: usdIn(own) - runsIn(own) * goneMean,
  }));
  factors.model = pairNearest(gained, gone, ({ model }) => model) + pair(gained, gone);
  factors.movedTo = pulls.sort((a, b) => (b.usd - a.usd) * Math.sign(factors.model))[0] ?? factors.movedTo;

  const extra = [...gained, ...gone.map((run) => ({ ...run, usd: -run.usd }))].filter(({ runs }) => tidy(runs) > 0);
  // New small cards can look like old ones that got cheaper. If they may be either, nothing is called cheaper.
  const whole = usdIn(extra);
  if (factors.dearer < 0 && whole > 0 && noneNeedBeCheaper(now, before)) {
    for (const run of extra) run.usd += (factors.dearer * run.usd) / whole;
    factors.dearer = 0;
  }
  factors.mayBeFewer = factors.dearer < 0 && noneNeedBeCheaper(now, before, true);
  for (const [model, own] of groupBy(extra, ({ model }) => model)) factors.cards.set(model, usdIn(own));
  return factors;
}
