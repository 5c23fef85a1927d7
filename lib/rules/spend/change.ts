import { sumOf } from '@/lib/util/collections';
import { dollars, number } from '@/lib/util/format';
import { Group } from './group';
import type { Tariff } from './run-cost';
import { Sums } from './sums';

const SENTENCES = 3;
/** One card explains a change when it is this share of it, and this many times the other cards' mean. */
const OUTLIER = { share: 1 / 3, timesMean: 5 };

export interface Change {
  kind: 'cards' | 'dearer' | 'model' | 'lost' | 'outlier' | 'rest';
  /** In whole cents. All of them add up to the difference. */
  usd: number;
  text: string;
  /** Which runs are behind it. */
  runs: { period: 'current' | 'previous'; board?: string; card?: string; model?: string; only?: 'lost' | 'kept' };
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

const cents = (usd: number): number => Math.round(usd * 100) / 100;
const usdOf = ({ total }: Sums): number => total.all.total.usd ?? 0;
const kept = ({ all, lost }: Group, unit: 'usd' | 'tokens'): number => (all.total[unit] ?? 0) - (lost.total[unit] ?? 0);
/** Cards that are still going have no last attempt yet. */
const cardsIn = ({ total: { counts, all } }: Sums): number => counts.cards + all.total.runs - counts.endedRuns;

/** What the tokens of `now` cost beyond what the earlier mix of models would have charged for them. */
function modelEffect(now: Sums, before: Sums): Omit<Change, 'text'> & { model: string | null } {
  const priceOf = (group: Group | undefined): number | null =>
    group && kept(group, 'tokens') > 0 ? kept(group, 'usd') / kept(group, 'tokens') : null;
  const mean = priceOf(before.total);
  const share = ({ by, total }: Sums, model: string | null): number => {
    const group = by.model.get(model);
    return group ? kept(group, 'tokens') / (kept(total, 'tokens') || 1) : 0;
  };
  const usd =
    mean === null
      ? 0
      : sumOf(
          [...now.by.model],
          ([name, group]) =>
            kept(group, 'tokens') * ((priceOf(before.by.model.get(name)) ?? priceOf(group) ?? 0) - mean),
        );
  const [model = null] = [...now.by.model.keys()].sort(
    (a, b) => share(now, b) - share(before, b) - (share(now, a) - share(before, a)),
  );
  return { kind: 'model', usd, model, runs: { period: 'current', model: model ?? undefined } };
}

function causesOf(now: Sums, before: Sums): Change[] {
  const [cards, cardsBefore] = [cardsIn(now), cardsIn(before)];
  const [usd, usdBefore] = [kept(now.total, 'usd'), kept(before.total, 'usd')];
  const volume = cardsBefore && cards ? ((cards - cardsBefore) * usdBefore) / cardsBefore : usd - usdBefore;
  const { model, ...mix } = modelEffect(now, before);
  const dearer = usd - usdBefore - volume - mix.usd;
  const [lost, lostBefore] = [now.total.lost.total, before.total.lost.total];
  const runs = { period: cards ? 'current' : 'previous', only: 'kept' } as const;
  return [
    {
      kind: 'cards',
      usd: volume,
      runs,
      text: `${cards > cardsBefore ? 'More' : 'Fewer'} cards were worked on: ${number(cards)} against ${number(cardsBefore)}.`,
    },
    { ...mix, text: `Work moved to ${mix.usd > 0 ? 'dearer' : 'cheaper'} models, most of all to ${model}.` },
    {
      kind: 'dearer',
      usd: dearer,
      runs,
      text: `Cards were ${dearer > 0 ? 'dearer' : 'cheaper'} on the same models, by ${dollars(Math.abs(dearer) / (cards || 1))} each.`,
    },
    {
      kind: 'lost',
      usd: (lost.usd ?? 0) - (lostBefore.usd ?? 0),
      runs: { period: lost.runs ? 'current' : 'previous', only: 'lost' },
      text: `Runs that bought nothing cost ${dollars(lost.usd ?? 0)}, against ${dollars(lostBefore.usd ?? 0)}.`,
    },
  ];
}

const NOUNS = {
  cards: 'the number of cards',
  dearer: 'the cost of a card',
  model: 'the mix of models',
  lost: 'lost runs',
  outlier: 'one card',
  rest: '',
};

/** Accounts for the difference between two periods. Empty when there is none, or either has no price. */
export function explainChange(current: Compared, previous: Compared, tariff: Tariff): Change[] {
  if ([current, previous].some(({ sums }) => sums.total.all.total.usd === null)) return [];
  const difference = cents(cents(usdOf(current.sums)) - cents(usdOf(previous.sums)));
  const period = difference > 0 ? 'current' : 'previous';
  const { sums, dearestCard: card } = { current, previous }[period];
  const cardUsd = card ? usdOf(card.sums) : 0;
  const otherCards = cardsIn(current.sums) + cardsIn(previous.sums) - 1;
  const otherMean = (usdOf(current.sums) + usdOf(previous.sums) - cardUsd) / otherCards;
  const isOutlier =
    card &&
    otherCards > 0 &&
    cardUsd >= Math.abs(difference) * OUTLIER.share &&
    cardUsd >= otherMean * OUTLIER.timesMean;
  const rest = {
    current: current.sums,
    previous: previous.sums,
    ...(isOutlier && { [period]: new Sums(tariff).include(sums).include(card.sums, -1) }),
  };
  const outlier: Change[] = isOutlier
    ? [
        {
          kind: 'outlier',
          usd: difference > 0 ? cardUsd : -cardUsd,
          runs: { period, board: card.board, card: card.cardId },
          text: `One card${period === 'current' ? '' : ' of the period before'}, “${card.title}”, cost ${dollars(cardUsd)}.`,
        },
      ]
    : [];
  const causes = [...outlier, ...causesOf(rest.current, rest.previous)]
    .filter(({ usd }) => cents(usd) !== 0)
    .sort((a, b) => Math.abs(b.usd) - Math.abs(a.usd));
  const minor = causes.length > SENTENCES ? causes.splice(SENTENCES - 1) : [];
  if (minor.length > 0)
    causes.push({
      kind: 'rest',
      usd: 0,
      runs: { period: 'current' },
      text: `The rest is ${new Intl.ListFormat('en').format(minor.map(({ kind }) => NOUNS[kind]))}.`,
    });
  // The last takes up the rounding.
  const others = sumOf(causes.slice(0, -1), ({ usd }) => cents(usd));
  return causes.map((cause, index) => ({
    ...cause,
    usd: cents(index < causes.length - 1 ? cause.usd : difference - others),
  }));
}
