import {
  budgetKey,
  judgeBudget,
  labelsOf,
  PACE_SECONDS,
  stoppingAtLimits,
  type BudgetStatus,
  type Spending,
} from '@/lib/rules/spend/budget';
import { BURN_WINDOW_SECONDS, burnRate, usdPerHour, type Burn, type Sample } from '@/lib/rules/spend/burn-rate';
import { dayAround, monthAround } from '@/lib/rules/spend/calendar';
import type { LedgerRun, Spend } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import { LedgerView } from '@/lib/store/ledger-view';
import { memoised, sumOf } from '@/lib/util/collections';
import type { AlertHost, BoardHandle, Boards } from '@/lib/monitor/handle';
import { CarryOver, lastSignOf } from './carry-over';
import { LedgerSpend } from './ledger-spend';
import { perLedger } from './per-ledger';

export function burnOn(monitor: Boards, ledgers: LedgerView[]): Burn {
  const { now } = monitor;
  const runs = ledgers.flatMap((ledger) => ledger.runsIn({ since: now - BURN_WINDOW_SECONDS, until: now + 1 }, now));
  return burnRate(runs, (run) => samplesOf(monitor, run), monitor.tariff(), now);
}

const samplesOf = ({ boards }: Boards, run: LedgerRun): Sample[] =>
  boards.find(({ slug }) => slug === run.board)?.samplesOf(run) ?? [];

function isStoppedByPause({ boards }: Boards, { board, runId }: LedgerRun): boolean {
  const run = boards
    .find(({ slug }) => slug === board)
    ?.lastState?.assessment?.running.find((own) => own.runId === runId);
  return run !== undefined && (run.gate === 'waiting' || (run.gate !== 'none' && run.pauseIds.length > 0));
}

/** A run that has ended, or whose session has fallen silent, burns no more. */
function paceOf(monitor: Boards, going: LedgerRun[], now: number): Spending['hour'] {
  const tariff = monitor.tariff();
  const { tokens, usd } = burnRate(going, (run) => samplesOf(monitor, run), tariff, now);
  const paces = going.map(
    (run) => usdPerHour(run, samplesOf(monitor, run), tariff, now, lastSignOf(monitor, run)) ?? 0,
  );
  return { tokens, usd: usd === null ? null : sumOf(paces, Number) };
}

/** The spending of a period, given its name and its start. */
function spendingOn(
  monitor: Boards,
  carryOver: CarryOver,
  boards: LedgerSpend[],
  now: number,
): (period: string, at: number) => Spending {
  const tariff = monitor.tariff();
  const going = boards.flatMap((board) => board.going);
  const ofGoing = Tally.of(going, tariff);
  const ended = (name: string, at: number): ReturnType<LedgerSpend['endedSince']>[] =>
    boards.map((board) => board.endedSince(name, at, now, tariff));
  const totalOf = (parts: { tally: Tally }[]): Spend =>
    parts.reduce((sum, { tally }) => sum.include(tally), new Tally(tariff).include(ofGoing)).total;
  carryOver.note(going);
  const lastDay = ended('last day', now - PACE_SECONDS.day);
  const recent = {
    week: totalOf(ended('last week', now - PACE_SECONDS.week)),
    day: totalOf(lastDay),
    hour: paceOf(
      monitor,
      going.filter((run) => !isStoppedByPause(monitor, run)),
      now,
    ),
    firstAt: Math.min(...boards.map(({ firstAt }) => firstAt ?? now)),
    lastAt: going.length > 0 ? now : Math.max(0, ...lastDay.map(({ lastAt }) => lastAt ?? 0)),
  };
  return (period, at) => ({
    ...recent,
    period: totalOf(ended(period, at)),
    carriedOver: carryOver.into(at, [...going, ...boards.flatMap((board) => board.endedAcross(at))]),
  });
}

/** Boards whose history has once been read whole. Catching up with a new run later is no reason to withdraw a figure. */
const counted = new WeakSet<BoardHandle>();

function isBeingCounted(board: BoardHandle): boolean {
  const { isBackfilling, canSync } = board.freshness;
  if (!isBackfilling) counted.add(board);
  return canSync && !counted.has(board);
}

/** A budget for a board that is not here, or not yet read, has no figure, which is not the same as nothing spent. */
function judgeBudgets(
  monitor: Boards,
  carryOver: CarryOver,
  spendOf: (ledger: LedgerView) => LedgerSpend,
): BudgetStatus[] {
  const { now, policy } = monitor;
  const periods = { month: monthAround(now, policy.timeZone), day: dayAround(now, policy.timeZone) };
  const strays = strayBudgets(monitor);
  const allowances = monitor.allowances();
  const uncountedSlugs = new Set(monitor.boards.filter(isBeingCounted).map(({ slug }) => slug));
  const spendingOf = memoised((slug: string | null) =>
    spendingOn(
      monitor,
      carryOver,
      monitor.ledgers
        .filter(({ board }) => (slug ?? board.slug) === board.slug && !uncountedSlugs.has(board.slug))
        .map(spendOf),
      now,
    ),
  );
  const budgets = policy.budgets.map((budget) => {
    const period = periods[budget.period ?? 'month'];
    const spending = spendingOf(budget.board)(budget.period ?? 'month', period.since);
    const isUnknown =
      strays.includes(budget.board ?? '') ||
      (budget.board === null ? uncountedSlugs.size > 0 : uncountedSlugs.has(budget.board));
    const unknown = isUnknown && { period: { ...spending.period, tokens: null, usd: null } };
    // A person who resumes past a budget names its new limit, for this period.
    const limit = Math.max(budget.limit, allowances.get(budgetKey({ ...budget, ...labelsOf(budget, period) })) ?? 0);
    return judgeBudget({ ...budget, limit }, { ...spending, ...unknown }, period, now);
  });
  return policy.guardrails.pauses?.includes('budget') && !policy.isReadOnly ? stoppingAtLimits(budgets) : budgets;
}

export function budgetJudge(monitor: AlertHost): () => BudgetStatus[] {
  const carryOver = new CarryOver(monitor);
  const spendOf = perLedger(monitor, (ledger) => new LedgerSpend(ledger));
  return () => judgeBudgets(monitor, carryOver, spendOf);
}

/** The slugs that budgets name and the home does not have. */
export function strayBudgets({ policy, boards }: Pick<Boards, 'policy' | 'boards'>): string[] {
  return policy.budgets
    .flatMap(({ board }) => board ?? [])
    .filter((slug) => !boards.some((board) => board.slug === slug));
}
