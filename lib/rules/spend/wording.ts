import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { sumOf, unique } from '@/lib/util/collections';
import { dollars, number, percent, plural, tokens } from '@/lib/util/format';
import type { Baseline, Spend, SpendDetail } from './run-cost';

type Priced = Pick<Spend, 'usd' | 'pricing'>;

/** Unpriced, included in a plan and unmeasured are each different from $0. */
export function usdText({ usd, pricing }: Priced): string {
  if (usd !== null) return pricing === 'partial' ? `≥ ${dollars(usd)}` : dollars(usd);
  return pricing === 'included' ? 'in plan' : pricing === 'unpriced' ? 'unpriced' : 'not measured';
}

export function costText(spend: Priced & Pick<Spend, 'tokens'>): string {
  return spend.tokens === null ? 'not measured' : `${tokens(spend.tokens)} tokens · ${usdText(spend)}`;
}

export function stakeText(spend: Priced & Pick<Spend, 'tokens'> & { estimatedTokens: number }): string {
  if (spend.estimatedTokens === 0 && !spend.tokens) return 'no model call';
  return spend.tokens === null ? `about ${tokens(spend.estimatedTokens)} tokens (estimate)` : costText(spend);
}

export const budgetAmount = (unit: 'usd' | 'tokens', amount: number): string =>
  unit === 'usd' ? dollars(amount) : `${tokens(amount)} tokens`;

export function coverageText({ runs, measuredRuns }: Pick<Spend, 'runs' | 'measuredRuns'>): string {
  return runs === 0 ? 'no runs' : `${percent(measuredRuns / runs)} of ${plural(runs, 'run')} measured`;
}

export function baselineText({ chatTokens, source, chats }: Baseline): string {
  const origin = source === 'chats' ? `the median of your own ${number(chats)} chats` : 'from the chat_tokens setting';
  return `One chat is ${number(chatTokens)} tokens, ${origin}.`;
}

/** Where a total's dollars come from; empty if it has none. */
export function sourcesText({ billed, hermesEstimate, yourPrices }: SpendDetail['usdBySource']): string {
  const sources = [
    [hermesEstimate, 'are Hermes’s estimate from list prices, and can be well below the invoice'],
    [billed, 'were billed'],
    [yourPrices, 'come from your own prices'],
  ] as const;
  const used = sources.filter(([usd]) => usd > 0);
  return used.map(([usd, source]) => `${used.length > 1 ? dollars(usd) : 'Dollars'} ${source}.`).join(' ');
}

type Implausible = Pick<SpendDetail, 'implausibleUsd' | 'implausibleTokens'>;

/** Null unless Hermes has priced one of these models at a rate that cannot be real. */
export function implausiblePrices(byModel: [model: string | null, Implausible][]): RatedProblem | null {
  const found = byModel.filter(([, { implausibleUsd }]) => implausibleUsd > 0);
  if (found.length === 0) return null;
  const models = unique(found.map(([model]) => model))
    .slice(0, 3)
    .join(', ');
  const sum = (field: keyof Implausible): number => sumOf(found, ([, own]) => own[field]);
  const claimed = `${dollars(sum('implausibleUsd'))} for ${tokens(sum('implausibleTokens'))} tokens`;
  return problem(
    'implausible_price',
    null,
    `Hermes’s price for ${models} cannot be real`,
    `It recorded ${claimed}, which is left out of totals and budgets. A price of your own, under prices, is used instead.`,
  );
}

/** The dollars of several totals. If any is incomplete, the sum is only a lower bound. */
export function totalOf(spends: (Priced & Pick<Spend, 'runs' | 'measuredRuns'>)[]): Priced {
  const worked = spends.filter(({ runs }) => runs > 0);
  const [first] = worked;
  if (first && worked.every(({ usd }) => usd === null)) return { usd: null, pricing: first.pricing };
  const isPartial = worked.some(
    ({ runs, measuredRuns, pricing }) => measuredRuns < runs || pricing === 'partial' || pricing === 'unpriced',
  );
  return { usd: sumOf(worked, ({ usd }) => usd ?? 0), pricing: isPartial ? 'partial' : 'priced' };
}

/** The share that bought nothing: of the dollars where they are known, else of the tokens, else a count of runs. */
export function lostText(lost: Spend, all: Spend): string {
  const unit = all.usd && lost.usd !== null ? 'usd' : 'tokens';
  const [part, whole] = [lost[unit], all[unit]];
  return `${part !== null && whole ? percent(part / whole) : plural(lost.runs, 'run')} lost`;
}
