import { NONE } from '@/lib/contract/runs';
import { sumOf, unique } from '@/lib/util/collections';
import { dollars, number, plural } from '@/lib/util/format';
import { factorsOf, noneNeedBeCheaper, unknownRunsIn, type Factors } from './factors';
import type { Sums } from './sums';
import { cents, trendOf } from './trend';
import { totalOf, usdText } from './wording';
import { Work } from './work';

const SENTENCES = 3;
/** Small causes are folded into one line, but never more than this share of the difference. */
const REST_SHARE = 0.2;
/** One card is named when it cost this many times any run of another. */
const OUTLIER_TIMES = 5;
/** Periods cannot be compared if the cost of more of their runs is unknown, or if those shares lie further apart. */
const UNKNOWN_SHARE = { most: 0.5, apart: 0.1 };

const MISSING = 'This may be down to missing figures';

export interface Change {
  kind: 'cards' | 'dearer' | 'model' | 'lost' | 'running' | 'outlier' | 'unknown' | 'rest';
  /** In whole cents. All of them add up to the difference. */
  usd: number;
  text: string;
  /** Which runs are behind it. */
  runs: {
    period: 'current' | 'previous';
    board?: string;
    card?: string;
    lead?: string;
    ending?: typeof NONE;
    only?: 'lost' | 'kept' | 'used' | 'unknown';
  };
}

export interface Suspect {
  board: string;
  cardId: string;
  title: string;
  sums: Sums;
}

export interface Compared {
  sums: Sums;
  dearestCard: Suspect | null;
}

const usdOfWork = ({ cells }: Work): number => sumOf([...cells.values()], ({ usd }) => usd);
const periodIf = (isCurrent: boolean): Change['runs']['period'] => (isCurrent ? 'current' : 'previous');

/** Why the dollars of two periods say nothing about each other. Null if they do. */
export function obstacleTo(now: Sums, before: Sums): string | null {
  const [ours, theirs] = [now, before].map(({ total: { all, counts } }) => ({
    ...all.total,
    unknown: counts.unknownRuns,
    partly: counts.partlyPricedRuns,
    share: counts.unknownRuns / (all.total.runs || 1),
  }));
  if (!ours || !theirs) return null;
  const [worse, name] = ours.share >= theirs.share ? [ours, 'this period'] : [theirs, 'the period before'];
  const apart = ours.runs && theirs.runs ? Math.round(Math.abs(ours.share - theirs.share) * 1e9) / 1e9 : 0;
  if (worse.share > UNKNOWN_SHARE.most || apart > UNKNOWN_SHARE.apart) {
    const unmeasured = worse.runs - worse.measuredRuns;
    const extent = worse.partly === worse.unknown - unmeasured ? 'part' : 'some or all';
    const price = worse.partly ? `price for ${extent} of their work` : 'price';
    const lack =
      unmeasured === 0 ? price : unmeasured === worse.unknown ? 'session on record' : `session or no ${price}`;
    return `${number(worse.unknown)} of ${plural(worse.runs, 'run')} in ${name} had no ${lack}.`;
  }
  if (ours.usd !== null && theirs.usd !== null) return null;
  return `The work of ${ours.usd === null ? 'this period' : 'the period before'} was included in a plan, so it has no dollars.`;
}

/** The dearest card of the busier period, if it is one of the extra cards and nothing else comes near it. */
function outlierOf(current: Compared, previous: Compared): { change: Change; others: Work } | null {
  const extraRuns = current.sums.work.runs - previous.sums.work.runs;
  const [{ sums, dearestCard: card }, other] = extraRuns > 0 ? [current, previous] : [previous, current];
  if (!card || card.sums.work.runs > Math.abs(extraRuns) || other.sums.work.runs === 0) return null;
  const others = new Work().merge(sums.work.cells.values()).merge(card.sums.work.cells.values(), -1);
  const usd = usdOfWork(card.sums.work);
  const rivals = [...others.cells.values(), ...other.sums.work.cells.values()];
  if (usd === 0 || rivals.some((cell) => (cell.usd / cell.runs) * OUTLIER_TIMES > usd)) return null;
  // It is no extra card if it may be an earlier one that got dearer: without it, the others would look cheaper.
  if (extraRuns > 0 && noneNeedBeCheaper(sums.work, other.sums.work) && !noneNeedBeCheaper(others, other.sums.work))
    return null;
  const change: Change = {
    kind: 'outlier',
    usd: usd * Math.sign(extraRuns),
    runs: { period: periodIf(extraRuns > 0), board: card.board, card: card.cardId, only: 'used' },
    text: `One card${extraRuns > 0 ? '' : ' of the period before'}, “${card.title}”, cost ${dollars(usd)}.`,
  };
  return { change, others };
}

/** One reason for all models, unless the number on some went the other way. Those are then left out of the lists. */
function causesInNumber({ cards }: Factors, now: Work, before: Work, done: string): Change[] {
  const isBusier = now.runs > before.runs;
  const runsOn = (lead: string | null, { cells }: Work): number =>
    sumOf([...cells.values()], ({ model, runs }) => (model === lead ? runs : 0));
  const reason = (usd: number, ours: number, theirs: number, lead?: string | null): Change => ({
    kind: 'cards',
    usd,
    runs: { period: periodIf(ours > theirs), only: 'used', ...(lead !== undefined && { lead: lead ?? NONE }) },
    text: `${ours > theirs ? 'More' : 'Fewer'} ${done}: ${number(ours)} against ${number(theirs)}${
      lead === undefined ? '' : ` with ${lead ?? 'no model'}. Those that moved between models are counted apart`
    }.`,
  });
  const isMixed = [...(isBusier ? before : now).cells.values()].some(
    ({ model, band }) => band !== null && (runsOn(model, now) - runsOn(model, before)) * (isBusier ? 1 : -1) < 0,
  );
  if (!isMixed) return [reason(sumOf([...cards.values()], Number), now.runs, before.runs)];
  return [...cards].map(([lead, usd]) => reason(usd, runsOn(lead, now), runsOn(lead, before), lead));
}

function modelsText({ model, helper, hasShedHelper }: Factors['movedTo']): string {
  if (model === null) return 'runs that called none';
  return helper ? `${model} with subagents on ${helper}` : hasShedHelper ? `${model} alone` : model;
}

function unknownText(ours: number, theirs: number): string {
  const counts = [
    ours > 0 && `${plural(ours, 'run')} in this period`,
    theirs > 0 && `${plural(theirs, 'run')} in the period before`,
  ];
  return `${MISSING}: a session or a price is missing for ${counts.filter(Boolean).join(' and ')}.`;
}

/** The causes among runs that ended and were put to use. */
function causesInWork(current: Compared, previous: Compared): Change[] {
  const [now, before] = [current.sums.work, previous.sums.work];
  const outlier = outlierOf(current, previous);
  const isBusier = now.runs > before.runs;
  const factors = factorsOf(isBusier && outlier ? outlier.others : now, !isBusier && outlier ? outlier.others : before);
  const isRunACard = [...now.cells.values(), ...before.cells.values()].every(({ returns }) => returns === 0);
  const [noun, done] = isRunACard ? ['cards', 'cards were worked on'] : ['runs', 'runs were put to use'];
  const hasLost = [current, previous].some(({ sums }) => sums.total.lost.total.runs > 0);
  const [unknown, unknownBefore] = [unknownRunsIn(now), unknownRunsIn(before)];
  const way = (usd: number): string => (usd > 0 ? 'dearer' : 'cheaper');
  return [
    ...(outlier ? [outlier.change] : []),
    ...causesInNumber(factors, now, before, `${done}${hasLost && isRunACard ? ', lost runs aside' : ''}`),
    {
      kind: 'model',
      usd: factors.model,
      runs: { period: 'current', lead: factors.movedTo.model ?? NONE, only: 'used' },
      text: `Work moved to models with ${way(factors.model)} ${noun}, most of all to ${modelsText(factors.movedTo)}.`,
    },
    {
      kind: 'dearer',
      usd: factors.dearer,
      runs: { period: 'current', only: 'used' },
      text: factors.mayBeFewer
        ? `On the same models, the larger ${noun} were fewer or cost less.`
        : `On the same models, ${noun} were ${way(factors.dearer)}.`,
    },
    {
      kind: 'unknown',
      usd: factors.unknown,
      runs: { period: periodIf(unknown >= unknownBefore), only: 'unknown' },
      text: unknownText(unknown, unknownBefore),
    },
  ];
}

/** These two are plain differences, so they agree to the cent with the figures above them. */
function plainCauses(now: Sums, before: Sums): Change[] {
  const [lost, lostBefore] = [now.total.lost.total, before.total.lost.total];
  const going = now.by.ending.get(null);
  const goingUsd = (going?.all.total.usd ?? 0) - (going?.lost.total.usd ?? 0);
  const [ours, theirs] = [totalOf([lost]), totalOf([lostBefore])];
  const isSure = trendOf(ours, theirs) !== null;
  return [
    {
      kind: 'lost',
      usd: (cents(lost.usd) - cents(lostBefore.usd)) / 100,
      runs: { period: periodIf(lost.runs > 0), only: 'lost' },
      text: `${isSure ? 'Runs' : `${MISSING}: runs`} that bought nothing cost ${usdText(ours)}, against ${usdText(theirs)}.`,
    },
    {
      kind: 'running',
      usd: goingUsd,
      runs: { period: 'current', ending: NONE, only: 'kept' },
      text: `Work that is still running has cost ${dollars(goingUsd)} so far.`,
    },
  ];
}

const NOUNS = {
  cards: 'the amount of work',
  dearer: 'the cost of a run',
  model: 'the mix of models',
  lost: 'lost runs',
  running: 'work that is still running',
  outlier: 'one card',
  unknown: 'missing figures',
  rest: '',
};

/** `causes` come largest first. */
function folded(causes: Change[], differenceCents: number): Change[] {
  const isSmall = (from: number): boolean =>
    sumOf(causes.slice(from), ({ usd }) => Math.abs(cents(usd))) <= Math.abs(differenceCents) * REST_SHARE;
  const from = causes.findIndex((_, index) => index >= SENTENCES - 1 && index < causes.length - 1 && isSmall(index));
  if (from === -1) return causes;
  const minor = causes.slice(from);
  const rest: Change = {
    kind: 'rest',
    usd: sumOf(minor, ({ usd }) => cents(usd)) / 100,
    runs: { period: 'current' },
    text: `The rest is ${new Intl.ListFormat('en').format(unique(minor.map(({ kind }) => NOUNS[kind])))}.`,
  };
  return [...causes.slice(0, from), rest];
}

/** Accounts for the difference between two periods that `obstacleTo` lets be compared. */
export function explainChange(current: Compared, previous: Compared): Change[] {
  const difference = cents(current.sums.total.all.total.usd) - cents(previous.sums.total.all.total.usd);
  const causes = [...causesInWork(current, previous), ...plainCauses(current.sums, previous.sums)]
    .map((cause) => ({ ...cause, usd: cents(cause.usd) / 100 }))
    .filter(({ usd }) => usd !== 0)
    .sort((a, b) => Math.abs(b.usd) - Math.abs(a.usd));
  // Rounding goes to the largest cause whose sentence quotes no dollars.
  const taker = causes.find(({ kind }) => !['lost', 'running', 'outlier'].includes(kind)) ?? causes[0];
  if (taker) taker.usd = (cents(taker.usd) + difference - sumOf(causes, ({ usd }) => cents(usd))) / 100;
  return folded(
    causes.filter(({ usd }) => usd !== 0),
    difference,
  );
}
