// What is left of a wave: its open cards are played out many times, each drawn from the board's finished ones.
import { secondsRun, type LedgerRun, type Tariff } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import { groupBy, median, memoised, sumOf } from '@/lib/util/collections';
import { randomLcg } from 'd3-random';

export const ENOUGH_HISTORY = 10;
/** Few plays make the range jump from one look to the next, and many are slow on a large wave. */
const PLAYS = { least: 200, most: 2000, draws: 40_000 };
/** The range holds the middle 90% of the plays. */
const TAIL = 0.05;

/** A finished card, with all its attempts. */
export interface Precedent {
  profile: string | null;
  seconds: number;
  usd: number | null;
}

export interface OpenCard {
  id: string;
  profile: string | null;
  /** Open parents only. */
  parents: string[];
  /** A card outside the wave costs it time, but no money. */
  isMember: boolean;
  /** How long its present run has gone. */
  elapsed: number;
}

export type Span = [low: number, high: number];

export interface Outlook {
  seconds: Span;
  /** Null where the past cards have no price. */
  usd: Span | null;
  precedents: number;
}

export interface Pace {
  tickSeconds: number;
  workers: number | null;
}

/** Parents before children. Cards in a cycle, or behind one, are left out. */
function inOrder(cards: OpenCard[]): OpenCard[] {
  const children = groupBy(
    cards.flatMap((card) => card.parents.map((parent) => ({ parent, card }))),
    ({ parent }) => parent,
  );
  const waits = new Map(cards.map((card) => [card, card.parents.length]));
  const free = new Set(cards.filter(({ parents }) => parents.length === 0));
  for (const { id } of free) {
    for (const { card } of children.get(id) ?? []) {
      waits.set(card, (waits.get(card) ?? 0) - 1);
      if (waits.get(card) === 0) free.add(card);
    }
  }
  return [...free];
}

/** When each card would end, if it took this long once its parents had ended. */
function endsOf(ordered: OpenCard[], secondsOf: (card: OpenCard) => number): Map<string, number> {
  const ends = new Map<string, number>();
  for (const card of ordered)
    ends.set(card.id, secondsOf(card) + card.parents.reduce((latest, id) => Math.max(latest, ends.get(id) ?? 0), 0));
  return ends;
}

function poolsOf(history: Precedent[]): (card: OpenCard) => Precedent[] {
  const byProfile = groupBy(history, ({ profile }) => profile);
  return ({ profile }) => {
    const own = byProfile.get(profile) ?? [];
    return own.length >= ENOUGH_HISTORY ? own : history;
  };
}

/** The chain of open cards that should take longest, first card first. */
export function longestPath(cards: OpenCard[], history: Precedent[]): string[] {
  const poolOf = poolsOf(history);
  const usual = memoised((pool: Precedent[]) => median(pool.map(({ seconds }) => seconds)) ?? 1);
  const ends = endsOf(inOrder(cards), (card) => Math.max(1, usual(poolOf(card)) - card.elapsed));
  const parentsOf = new Map(cards.map(({ id, parents }) => [id, parents]));
  const latest = (ids: string[]): string | undefined =>
    ids.toSorted((a, b) => (ends.get(b) ?? 0) - (ends.get(a) ?? 0))[0];
  const path: string[] = [];
  for (let id = latest([...ends.keys()]); id !== undefined; id = latest(parentsOf.get(id) ?? [])) path.push(id);
  return path.reverse();
}

function spanOf(values: number[]): Span {
  const sorted = values.toSorted((a, b) => a - b);
  return [sorted[Math.floor(TAIL * values.length)] ?? 0, sorted[Math.ceil((1 - TAIL) * values.length) - 1] ?? 0];
}

/** Null with too little history, or when a run has already outlasted all of it. */
export function outlookFor(cards: OpenCard[], history: Precedent[], { tickSeconds, workers }: Pace): Outlook | null {
  const ordered = inOrder(cards);
  const poolOf = poolsOf(history);
  const pools = new Map(
    ordered.map((card) => [
      card,
      card.elapsed ? poolOf(card).filter(({ seconds }) => seconds > card.elapsed) : poolOf(card),
    ]),
  );
  if (
    history.length < ENOUGH_HISTORY ||
    ordered.length < cards.length ||
    [...pools.values()].some(({ length }) => length === 0)
  )
    return null;

  const random = randomLcg(0.5);
  const pick = (pool: Precedent[]): Precedent => pool[Math.floor(random() * pool.length)] as Precedent;
  const priced = memoised((pool: Precedent[]) => pool.filter(({ usd }) => usd !== null));
  const hasPrices = [...pools].every(([{ isMember }, pool]) => !isMember || priced(pool).length * 2 > pool.length);
  const length = Math.min(PLAYS.most, Math.max(PLAYS.least, Math.floor(PLAYS.draws / cards.length)));
  const plays = Array.from({ length }, () => {
    // History is itself only a sample, so each play draws from a resample of it, made as it is needed.
    const resample = memoised((pool: Precedent[]) => memoised<number, Precedent>(() => pick(pool)));
    let [usd, work] = [0, 0];
    const ends = endsOf(ordered, (card) => {
      const pool = pools.get(card) ?? history;
      const like = resample(pool)(Math.floor(random() * pool.length));
      const left = like.seconds - card.elapsed;
      if (card.isMember && hasPrices)
        usd += ((like.usd ?? pick(priced(pool)).usd ?? 0) * left) / Math.max(1, like.seconds);
      work += left;
      return left + (card.elapsed ? 0 : random() * tickSeconds);
    });
    return {
      usd,
      seconds: Math.round([...ends.values()].reduce((a, b) => Math.max(a, b), workers ? work / workers : 0)),
    };
  });
  return {
    seconds: spanOf(plays.map(({ seconds }) => seconds)),
    usd: hasPrices ? spanOf(plays.map(({ usd }) => usd)) : null,
    precedents: history.length,
  };
}

/** The cards among these runs that finished, each with the time and money of all its attempts. */
export function precedentsIn(runs: LedgerRun[], tariff: Tariff): Precedent[] {
  const worked = runs.filter(({ hadWorker }) => hadWorker);
  return [...groupBy(worked, ({ cardId }) => cardId).values()].flatMap((own) => {
    const last = own.findLast(({ ending }) => ending === 'completed');
    const { usd, pricing, runs: count, measuredRuns } = Tally.of(own, tariff).total;
    const isWhole = measuredRuns === count && pricing === 'priced';
    return last ? [{ profile: last.profile, seconds: sumOf(own, secondsRun), usd: isWhole ? usd : null }] : [];
  });
}
