import type { SpendQuery } from '@/lib/api/schemas';
import { areJoined } from '@/lib/hermes/card-search';
import type { BoardWatcher } from '@/lib/monitor/board-watcher';
import type { Monitor } from '@/lib/monitor/monitor';
import { timesNorm } from '@/lib/rules/baseline';
import type { BudgetStatus } from '@/lib/rules/budget';
import { BURN_WINDOW_SECONDS, burnRate, type Burn } from '@/lib/rules/burn-rate';
import type { Window } from '@/lib/rules/calendar';
import { findOverlaps, type Overlap } from '@/lib/rules/overlaps';
import { spendOf, Tally, type Baseline, type LedgerRun, type RunSpend, type Spend } from '@/lib/rules/run-cost';
import type { Snapshot } from '@/lib/rules/snapshot';
import {
  breakDown,
  costPerFinishedCard,
  findWaste,
  handoffRates,
  type Breakdown,
  type CostPerCard,
  type HandoffRate,
  type Waste,
} from '@/lib/rules/spend-breakdown';
import { sizeWaves, type Sizing } from '@/lib/rules/waves';
import type { StoredBoard } from '@/lib/store/boards';
import { fileChangesIn, runsIn, runsOfCard } from '@/lib/store/ledger-queries';
import { groupBy, sumOf } from '@/lib/util/collections';
import { boardsFor, soon, windowOf } from './lookup';

const USUAL_WINDOW_SECONDS = 30 * 86400;
const LISTED = 8;

export interface Runaway extends Pick<LedgerRun, 'board' | 'cardId' | 'runId' | 'title' | 'profile' | 'ending'> {
  spend: RunSpend;
  timesNorm: number;
}

export interface SpendReport extends Window, Breakdown {
  tokens: number | null;
  usd: number | null;
  lostTokens: number | null;
  lostUsd: number | null;
  coverage: { runs: number; measuredRuns: number; share: number | null };
  timeZone: string;
  baseline: Baseline;
  waste: Waste;
  perFinishedCard: CostPerCard;
  burn: Burn;
  runaways: Runaway[];
  budgets: BudgetStatus[];
  sizing: Sizing;
  handoffs: HandoffRate[];
  overlaps: Overlap[];
  /** Worker sessions of this home that no run accounts for. They are in no other figure. */
  unattributed: Spend;
  backfill: Snapshot['backfill'];
  problems: Snapshot['problems'];
}

export interface SpendScope {
  watchers: BoardWatcher[];
  boards: StoredBoard[];
  window: Window;
  timeZone: string;
  runs: LedgerRun[];
}

/** The runs that the page, the API and the CSV all sum. */
export async function spendScope(monitor: Monitor, query: SpendQuery): Promise<SpendScope> {
  const watchers = boardsFor(monitor, query.board);
  await soon(() => !watchers.some((watcher) => watcher.isBackfilling && watcher.canWork));
  watchers.forEach((watcher) => watcher.freshenUsage());
  const boards = query.board ? watchers.map(({ ledger }) => ledger.board) : monitor.storedBoards;
  const window = windowOf(query, monitor.now, USUAL_WINDOW_SECONDS);
  return {
    watchers,
    boards,
    window,
    timeZone: query.tz ?? monitor.policy.timeZone,
    runs: monitor.runCache.runsIn(boards, window, monitor.now),
  };
}

/** With `cardId`, only that card's. */
export function overlapsIn(monitor: Monitor, watcher: BoardWatcher, window: Window, cardId?: string): Overlap[] {
  const found: Overlap[] = [];
  watcher.attempt(() => {
    const isSettled = (first: string, second: string): boolean =>
      (cardId !== undefined && first !== cardId && second !== cardId) ||
      areJoined(watcher.source.connection, first, second);
    const changes = fileChangesIn(monitor.store, watcher.ledger.board, window);
    for (const overlap of findOverlaps(watcher.location.slug, changes, {
      profiles: monitor.config.profiles ?? [],
      isSettled,
    })) {
      if (found.push(overlap) === LISTED) break;
    }
    return true;
  });
  return found;
}

function findRunaways(monitor: Monitor, { runs, watchers }: SpendScope): Runaway[] {
  const norms = new Map(watchers.map((watcher) => [watcher.location.slug, watcher.figures.norms()]));
  const found: [LedgerRun, number][] = [];
  for (const run of runs) {
    const own = norms.get(run.board);
    const times = own && timesNorm(run, own, monitor.policy.thresholds.runawayFactor);
    if (times) found.push([run, times]);
  }
  return found
    .sort(([a, aTimes], [b, bTimes]) => Number(a.ending !== null) - Number(b.ending !== null) || bTimes - aTimes)
    .slice(0, LISTED)
    .map(([run, times]) => {
      const { board, cardId, runId, title, profile, ending } = run;
      return { board, cardId, runId, title, profile, ending, spend: spendOf(run, monitor.tariff()), timesNorm: times };
    });
}

function problemsOf(watchers: BoardWatcher[]): Snapshot['problems'] {
  const all = watchers.flatMap(({ meter, state: { snapshot } }) => [
    ...meter.problems,
    ...(snapshot.verdict === 'unknown'
      ? [
          {
            code: 'board_unreadable',
            message: `Board “${snapshot.name}” cannot be read, so its latest runs are missing.`,
          },
        ]
      : []),
    ...snapshot.problems.filter(({ code }) => code === 'store_unwritable'),
  ]);
  return [...groupBy(all, ({ message }) => message).values()].map(([first]) => first);
}

export async function reportSpend(monitor: Monitor, query: SpendQuery): Promise<SpendReport> {
  const scope = await spendScope(monitor, query);
  const { watchers, boards, window, timeZone, runs } = scope;
  const { store, now } = monitor;
  const tariff = monitor.tariff();
  const breakdown = breakDown(runs, window, { tariff, timeZone, now });
  const { total } = breakdown;
  const waste = findWaste(runs, tariff);
  const earlierRuns = (first: LedgerRun): LedgerRun[] =>
    boards
      .filter(({ slug }) => slug === first.board)
      .flatMap((board) => runsOfCard(store, board, first.cardId))
      .filter((run) => (run.endedAt ?? Infinity) < window.since);
  const lastHour = runsIn(store, boards, { since: now - BURN_WINDOW_SECONDS, until: now + 1 }, now);
  const strays = monitor.census
    .unattributed(window)
    .map((parts) => ({ parts, hadWorker: true, wave: null, subagents: 0 }));
  return {
    tokens: total.tokens,
    usd: total.usd,
    lostTokens: waste.lost.tokens,
    lostUsd: waste.lost.usd,
    coverage: {
      runs: total.runs,
      measuredRuns: total.measuredRuns,
      share: total.runs ? total.measuredRuns / total.runs : null,
    },
    ...window,
    timeZone,
    baseline: tariff.baseline,
    ...breakdown,
    waste,
    perFinishedCard: costPerFinishedCard(runs, earlierRuns, tariff),
    burn: burnRate(lastHour, (run) => watchers.flatMap(({ meter }) => meter.samplesOf(run.key)), tariff, now),
    runaways: findRunaways(monitor, scope),
    budgets: monitor.budgets().filter(({ board }) => !query.board || board === null || board === query.board),
    sizing: sizeWaves(runs, total, tariff),
    handoffs: handoffRates(runs),
    overlaps: watchers.flatMap((watcher) => overlapsIn(monitor, watcher, window)).slice(0, LISTED),
    unattributed: Tally.of(strays, tariff).total,
    backfill: {
      isCopying: watchers.some((watcher) => watcher.isCopying && watcher.canWork),
      runsLeft: sumOf(watchers, ({ meter }) => meter.progress.runsLeft),
      runs: sumOf(watchers, ({ meter }) => meter.progress.runs),
    },
    problems: problemsOf(watchers),
  };
}
