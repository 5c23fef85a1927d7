// Runs that both periods have alike cancel out. What is left over on each side is paired up, and explains the difference.
import { groupBy, sumOf, unique } from '@/lib/util/collections';
import { boundsOfBand, type Cell, type Work } from './work';

/** The four amounts add up to the difference in what was put to use. */
export interface Factors {
  /** Runs that took the place of none. */
  cards: number;
  /** Runs that took the place of others on the same model. */
  dearer: number;
  /** Runs that took the place of others on another model. */
  model: number;
  /** Runs that may only have taken the place of ones whose cost is not known. */
  unknown: number;
  /** The model that accounts for most of `model`. */
  movedTo: string | null;
}

/** Runs of one model that only one period has. */
interface Surplus {
  model: string | null;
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

/** How many runs of unknown cost could stand for a known one in the other period. Like runs on a model with no price cancel out. */
function doubtsIn(work: Work, other: Work): number {
  const priced = new Set([work, other].flatMap(cellsOf).flatMap(({ band, model }) => (band === null ? [] : [model])));
  return sumOf([...work.cells], ([key, { band, model, runs }]) => {
    if (band !== null) return 0;
    return model === null || priced.has(model) ? runs : Math.max(0, runs - (other.cells.get(key)?.runs ?? 0));
  });
}

export function factorsOf(now: Work, before: Work): Factors {
  const factors: Factors = { cards: 0, dearer: 0, model: 0, unknown: 0, movedTo: null };
  const [doubts, doubtsBefore] = [doubtsIn(now, before), doubtsIn(before, now)];
  const gained: Surplus[] = [];
  const gone: Surplus[] = [];
  for (const [key, { model, band }] of new Map([...before.cells, ...now.cells])) {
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
    if (runs !== 0) (runs > 0 ? gained : gone).push({ model, runs: Math.abs(runs), usd: Math.abs(extra) });
  }

  const lapsed = doubts - doubtsBefore;
  factors.unknown += lapsed < 0 ? take(gained, -lapsed) : -take(gone, lapsed);
  const pair = (ours: Surplus[], theirs: Surplus[], most: number = Infinity): number => {
    const runs = Math.min(most, runsIn(ours), runsIn(theirs));
    return take(ours, runs) - take(theirs, runs);
  };
  factors.unknown += pair(gained, gone, Math.min(doubts, doubtsBefore));

  const [gainedBy, goneBy] = [groupBy(gained, ({ model }) => model), groupBy(gone, ({ model }) => model)];
  for (const model of unique(gained.map(({ model }) => model)))
    factors.dearer += pair(gainedBy.get(model) ?? [], goneBy.get(model) ?? []);

  const goneMean = usdIn(gone) / (runsIn(gone) || 1);
  const pulls = [...gainedBy].map(([model, own]) => ({ model, usd: usdIn(own) - runsIn(own) * goneMean }));
  factors.model = pair(gained, gone);
  factors.movedTo = pulls.sort((a, b) => (b.usd - a.usd) * Math.sign(factors.model))[0]?.model ?? null;
  factors.cards = usdIn(gained) - usdIn(gone);
  return factors;
}
