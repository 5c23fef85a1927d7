import type { SpendQuery } from '@/lib/contract/inputs';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { Runaway, SpendReport } from '@/lib/contract/spend';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { timesNorm } from '@/lib/rules/spend/baseline';
import { breakDown, costPerFinishedCard, findWaste, handoffRates } from '@/lib/rules/spend/breakdown';
import { BURN_WINDOW_SECONDS, burnRate } from '@/lib/rules/spend/burn-rate';
import type { Window } from '@/lib/rules/spend/calendar';
import { spendOf, Tally, type LedgerRun } from '@/lib/rules/spend/run-cost';
import { implausiblePrices } from '@/lib/rules/spend/wording';
import { sizeWaves } from '@/lib/rules/waves/sizing';
import { boardsFor, ledgersFor, windowOf } from '@/lib/service/lookup';
import { LedgerView } from '@/lib/store/ledger-view';
import { groupBy, sumOf } from '@/lib/util/collections';
import { LISTED_OVERLAPS, overlapsIn } from './overlaps';

const USUAL_WINDOW_SECONDS = 30 * 86400;
const LISTED = 8;

export interface SpendScope {
  boards: BoardHandle[];
  ledgers: LedgerView[];
  window: Window;
  timeZone: string;
  runs: LedgerRun[];
}

/** The runs that the page, the API and the CSV all sum. */
export async function spendScope(monitor: Boards, query: SpendQuery): Promise<SpendScope> {
  const boards = boardsFor(monitor, query.board);
  await soon(() => !boards.some((board) => board.freshness.isBackfilling && board.freshness.canSync));
  const ledgers = ledgersFor(monitor, query.board);
  const window = windowOf(query, monitor.now, USUAL_WINDOW_SECONDS);
  return {
    boards,
    ledgers,
    window,
    timeZone: query.tz ?? monitor.policy.timeZone,
    runs: monitor.runsIn(ledgers, window),
  };
}

function findRunaways(monitor: Boards, { runs, boards }: SpendScope): Runaway[] {
  const norms = new Map(boards.map((board) => [board.slug, board.norms()]));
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

function problemsOf(boards: BoardHandle[]): Snapshot['problems'] {
  const all = boards.flatMap(({ state: { snapshot } }) => [
    ...snapshot.usageProblems,
    ...(snapshot.verdict === 'unknown'
      ? [
          {
            code: 'board_unreadable',
            message: `Board “${snapshot.name}” cannot be read, so its latest runs are missing.`,
          },
        ]
      : []),
    ...snapshot.problems.filter(({ code }) => code.startsWith('store_')),
  ]);
  return [...groupBy(all, ({ message }) => message).values()].map(([first]) => first);
}

export async function reportSpend(monitor: Boards, query: SpendQuery): Promise<SpendReport> {
  const scope = await spendScope(monitor, query);
  const { boards, ledgers, window, timeZone, runs } = scope;
  const { now } = monitor;
  const tariff = monitor.tariff();
  const breakdown = breakDown(runs, window, { tariff, timeZone, now });
  const { total } = breakdown;
  const waste = findWaste(runs, tariff);
  const earlierRuns = (first: LedgerRun): LedgerRun[] =>
    ledgers
      .filter(({ board }) => board.slug === first.board)
      .flatMap((ledger) => ledger.runsOfCard(first.cardId))
      .filter((run) => (run.endedAt ?? Infinity) < window.since);
  const lastHour = monitor.runsIn(ledgers, { since: now - BURN_WINDOW_SECONDS, until: now + 1 });
  const overlaps = await Promise.all(boards.map((board) => overlapsIn(monitor, board, window)));
  const strays = monitor.unattributed(window).map((parts) => ({ parts, hadWorker: true, wave: null, subagents: 0 }));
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
    burn: burnRate(lastHour, (run) => boards.flatMap((board) => board.samplesOf(run)), tariff, now),
    runaways: findRunaways(monitor, scope),
    budgets: monitor.budgets().filter(({ board }) => !query.board || board === null || board === query.board),
    sizing: sizeWaves(runs, total, tariff),
    handoffs: handoffRates(runs),
    overlaps: overlaps.flat().slice(0, LISTED_OVERLAPS),
    unattributed: Tally.of(strays, tariff).total,
    backfill: {
      isCopying: boards.some((board) => board.freshness.isCopying && board.freshness.canSync),
      runsLeft: sumOf(boards, ({ state }) => state.snapshot.backfill.runsLeft),
      runs: sumOf(boards, ({ state }) => state.snapshot.backfill.runs),
    },
    problems: [
      ...problemsOf(boards),
      ...[implausiblePrices(runs) ?? []].flat().map(({ code, message }) => ({ code, message })),
    ],
  };
}
