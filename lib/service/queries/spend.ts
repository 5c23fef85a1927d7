import type { SpendQuery } from '@/lib/contract/inputs';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { SpendReport, Totals } from '@/lib/contract/spend';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { estimatesOf } from '@/lib/rules/runs/history';
import { handoffRates, slicesOf, wasteIn } from '@/lib/rules/spend/breakdown';
import { counterpartOf, dayNamer, type Period, type Window } from '@/lib/rules/spend/calendar';
import { explainChange, obstacleTo } from '@/lib/rules/spend/change';
import { Group } from '@/lib/rules/spend/group';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import { Sums, type Depth } from '@/lib/rules/spend/sums';
import { Tally } from '@/lib/rules/spend/tally';
import { trendsOf } from '@/lib/rules/spend/trend';
import { implausiblePrices } from '@/lib/rules/spend/wording';
import { sizeWaves } from '@/lib/rules/waves/sizing';
import { boardsFor, ledgersFor, windowOf } from '@/lib/service/lookup';
import type { LedgerView } from '@/lib/store/ledger-view';
import { groupBy, sumOf } from '@/lib/util/collections';
import { LISTED_OVERLAPS, overlapsIn } from './overlaps';
import { Leaders, type LedgerSums } from './spend-leaders';

const USUAL_WINDOW_SECONDS = 30 * 86400;
/** The newest runs of a window, which stand for the rest in the medians of past jobs. */
const SIZING_RUNS = 1000;

export interface SpendScope {
  boards: BoardHandle[];
  ledgers: LedgerView[];
  window: Window;
  timeZone: string;
  /** The clock is read once. A run that is going counts at this moment, which a later reading could put past the window. */
  now: number;
}

/** What the page, the API and the CSV all sum. */
export async function spendScope(monitor: Boards, query: SpendQuery): Promise<SpendScope> {
  const boards = boardsFor(monitor, query.board);
  await soon(
    () =>
      !boards.some((board) => (board.freshness.isBackfilling || board.freshness.isGrouping) && board.freshness.canSync),
  );
  const ledgers = ledgersFor(monitor, query.board);
  const { now } = monitor;
  const window = windowOf(query, now, USUAL_WINDOW_SECONDS);
  return {
    boards,
    ledgers,
    window,
    now,
    timeZone: query.tz ?? monitor.policy.timeZone,
  };
}

function sumUp(
  monitor: Boards,
  { ledgers, now }: SpendScope,
  window: Window,
  depth: Depth,
): { parts: LedgerSums[]; sums: Sums; leaders: Leaders } {
  const tariff = monitor.tariff();
  const parts = ledgers.map((ledger) => {
    const days = ledger.days(tariff, now);
    return { ledger, days, sums: days.sumsIn(window, depth) };
  });
  const [only] = parts.length === 1 ? parts : [];
  return {
    parts,
    sums: only?.sums ?? parts.reduce((all, { sums }) => all.include(sums), new Sums(tariff)),
    leaders: new Leaders(monitor, parts, window, now),
  };
}

function byLocalDay(parts: LedgerSums[], { window, timeZone }: SpendScope, tariff: Tariff): SpendReport['byDay'] {
  const groups = new Map<string, { day: Period; group: Group }>();
  const groupFor = (day: Period): Group => {
    const own = groups.get(day.label) ?? { day, group: new Group(tariff) };
    groups.set(day.label, own);
    return own.group;
  };
  for (const { days } of parts) days.splitByDay(window, dayNamer(timeZone), groupFor);
  return [...groups.values()]
    .map(({ day: { label, since, until }, group }) => Object.assign(group.slice(label), { since, until }))
    .filter(({ runs }) => runs > 0)
    .sort((a, b) => a.since - b.since);
}

function headlineOf({ total }: Sums): Totals {
  const [all, lost] = [total.all.total, total.lost.total];
  return {
    tokens: all.tokens,
    usd: all.usd,
    lostTokens: lost.tokens,
    lostUsd: lost.usd,
    perFinishedCard: total.perFinishedCard,
  };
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

type Figures = Omit<SpendReport, 'backfill' | 'budgets' | 'overlaps'>;

/** All that comes from the ledgers. It only reads, so that one lock can serve. */
function figuresOf(monitor: Boards, scope: SpendScope, isCopying: boolean): Figures {
  const { ledgers, window, timeZone, now } = scope;
  const tariff = monitor.tariff();
  const earlier = { since: window.since - (window.until - window.since), until: window.since };
  const { parts, sums, leaders } = sumUp(monitor, scope, window, 'details');
  const counterpart = counterpartOf(window, now, timeZone);
  const before = sumUp(monitor, scope, earlier, 'outline');
  const isSame = counterpart.since === earlier.since && counterpart.until === earlier.until;
  const compared = isSame ? before : sumUp(monitor, scope, counterpart, 'outline');
  const obstacle = isCopying ? 'The history is still being read.' : obstacleTo(sums, compared.sums);
  const total = sums.total.all.detail;
  const firstRunAt = Math.min(...ledgers.map((ledger) => ledger.firstRunAt() ?? Infinity));
  const byBoard = [...groupBy(parts, ({ ledger }) => ledger.board.slug)].map(([slug, own]): [string, Group] => [
    slug,
    own.reduce((group, part) => group.merge(part.sums.total.pack()), new Group(tariff)),
  ]);
  const newest = ledgers.flatMap((ledger) =>
    ledger.newestRunsIn(window, Math.ceil(SIZING_RUNS / Math.min(10, ledgers.length))),
  );
  const strays = monitor
    .unattributed(window)
    .map((usage) => ({ parts: usage, hadWorker: true, wave: null, subagents: 0, endedAt: null }));
  const mispriced = implausiblePrices([...sums.by.model].map(([model, { all }]) => [model, all.detail]));
  return {
    ...headlineOf(sums),
    previous: { ...earlier, ...headlineOf(before.sums), runs: before.sums.total.all.total.runs },
    compared: { ...counterpart, ...headlineOf(compared.sums), runs: compared.sums.total.all.total.runs, obstacle },
    trends: obstacle ? null : trendsOf(sums, compared.sums),
    historyFrom: firstRunAt > counterpart.since && firstRunAt < window.until ? firstRunAt : null,
    changes: obstacle
      ? []
      : explainChange(
          { sums, dearestCard: leaders.dearestCard() },
          { sums: compared.sums, dearestCard: compared.leaders.dearestCard() },
        ),
    coverage: {
      runs: total.runs,
      measuredRuns: total.measuredRuns,
      share: total.runs ? total.measuredRuns / total.runs : null,
    },
    ...window,
    timeZone,
    baseline: tariff.baseline,
    estimates: estimatesOf(sums.total, tariff.baseline),
    total,
    byDay: byLocalDay(parts, scope, tariff),
    byBoard: slicesOf(byBoard),
    byProfile: slicesOf(sums.by.profile),
    byModel: slicesOf(sums.by.model),
    byTenant: slicesOf(sums.by.tenant),
    byWave: leaders.dearest('waves'),
    byCard: leaders.dearest('cards'),
    waste: { ...wasteIn(sums, tariff), ...leaders.wasteful() },
    burn: monitor.burnOn(ledgers),
    runaways: leaders.aboveNorm(),
    sizing: sizeWaves(newest, sums.total, tariff),
    handoffs: handoffRates(sums),
    unattributed: Tally.of(strays, tariff).total,
    problems: mispriced ? [{ code: mispriced.code, message: mispriced.message }] : [],
  };
}

export async function reportSpend(monitor: Boards, query: SpendQuery): Promise<SpendReport> {
  const scope = await spendScope(monitor, query);
  const { boards, ledgers, window } = scope;
  const budgets = monitor.budgets().filter(({ board }) => !query.board || board === null || board === query.board);
  const backfill = {
    isCopying: boards.some((board) => board.freshness.isCopying && board.freshness.canSync),
    runsLeft: sumOf(boards, ({ state }) => state.snapshot.backfill.runsLeft),
    runs: sumOf(boards, ({ state }) => state.snapshot.backfill.runs),
  };
  const sum = (): Figures => figuresOf(monitor, scope, backfill.isCopying);
  const figures = ledgers[0]?.together(sum) ?? sum();
  const problems = [...problemsOf(boards), ...figures.problems];
  // Only now may anything else have a turn, since a run could end meanwhile.
  const overlaps = await Promise.all(boards.map((board) => overlapsIn(monitor, board, window)));
  return { ...figures, backfill, budgets, problems, overlaps: overlaps.flat().slice(0, LISTED_OVERLAPS) };
}
