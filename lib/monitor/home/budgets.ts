import {
  budgetKey,
  judgeBudget,
  labelsOf,
  PACE_SECONDS,
  type BudgetStatus,
  type Spending,
} from '@/lib/rules/spend/budget';
import { BURN_WINDOW_SECONDS, burnRate, usdPerHour, type Burn, type Sample } from '@/lib/rules/spend/burn-rate';
import { dayAround, monthAround } from '@/lib/rules/spend/calendar';
import type { LedgerRun, Spend } from '@/lib/rules/spend/run-cost';
import { Sums } from '@/lib/rules/spend/sums';
import { LedgerView } from '@/lib/store/ledger-view';
import { memoised, sumOf } from '@/lib/util/collections';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { lastSignOf, type CarryOver } from './carry-over';

export function burnOn(monitor: Boards, ledgers: LedgerView[]): Burn {
  const { now } = monitor;
  const runs = ledgers.flatMap((ledger) => ledger.runsIn({ since: now - BURN_WINDOW_SECONDS, until: now + 1 }, now));
  return burnRate(runs, (run) => samplesOf(monitor, run), monitor.tariff(), now);
}

const samplesOf = ({ boards }: Boards, run: LedgerRun): Sample[] =>
  boards.find(({ slug }) => slug === run.board)?.samplesOf(run) ?? [];

/** A run that has ended, or whose session has fallen silent, burns no more. */
function paceOf(monitor: Boards, going: LedgerRun[], now: number): Spending['hour'] {
  const tariff = monitor.tariff();
  const { tokens, usd } = burnRate(going, (run) => samplesOf(monitor, run), tariff, now);
  const paces = going.map(
    (run) => usdPerHour(run, samplesOf(monitor, run), tariff, now, lastSignOf(monitor, run)) ?? 0,
  );
  return { tokens, usd: usd === null ? null : sumOf(paces, Number) };
}

/** The spending of a period, given its start. */
function spendingOn(
  monitor: Boards,
  carryOver: CarryOver,
  ledgers: LedgerView[],
  now: number,
): (at: number) => Spending {
  const tariff = monitor.tariff();
  const since = (at: number): Spend =>
    ledgers.reduce(
      (sums, ledger) => sums.include(ledger.days(tariff, now).sumsIn({ since: at, until: now + 1 }, 'totals')),
      new Sums(tariff),
    ).total.all.total;
  const going = ledgers.flatMap((ledger) => ledger.goingRuns());
  const ends = ledgers.flatMap((ledger) => ledger.newestRunsIn({ since: 0, until: now + 1 }, 1));
  carryOver.note(going);
  const recent = {
    week: since(now - PACE_SECONDS.week),
    day: since(now - PACE_SECONDS.day),
    hour: paceOf(monitor, going, now),
    firstAt: Math.min(...ledgers.map((ledger) => ledger.firstRunAt() ?? now)),
    lastAt: going.length > 0 ? now : Math.max(0, ...ends.map(({ endedAt }) => endedAt ?? 0)),
  };
  return memoised((at: number) => ({ ...recent, period: since(at), carriedOver: carryOver.into(at, ledgers, going) }));
}

/** Boards whose history has once been read whole. Catching up with a new run later is no reason to withdraw a figure. */
const counted = new WeakSet<BoardHandle>();

function isBeingCounted(board: BoardHandle): boolean {
  const { isBackfilling, canSync } = board.freshness;
  if (!isBackfilling) counted.add(board);
  return canSync && !counted.has(board);
}

/** A budget for a board that is not here, or not yet read, has no figure, which is not the same as nothing spent. */
export function judgeBudgets(monitor: Boards, carryOver: CarryOver): BudgetStatus[] {
  const { now, policy } = monitor;
  const periods = { month: monthAround(now, policy.timeZone), day: dayAround(now, policy.timeZone) };
  const strays = strayBudgets(monitor);
  const allowances = monitor.allowances();
  const uncounted = monitor.boards.filter(isBeingCounted);
  const spendingOf = memoised((slug: string | null) =>
    spendingOn(
      monitor,
      carryOver,
      monitor.ledgers.filter(({ board }) => slug === null || board.slug === slug),
      now,
    ),
  );
  return policy.budgets.map((budget) => {
    const period = periods[budget.period ?? 'month'];
    const spending = spendingOf(budget.board)(period.since);
    const isUnknown =
      strays.includes(budget.board ?? '') || uncounted.some(({ slug }) => (budget.board ?? slug) === slug);
    const unknown = isUnknown && { period: { ...spending.period, tokens: null, usd: null } };
    // A person who resumes past a budget names its new limit, for this period.
    const limit = Math.max(budget.limit, allowances.get(budgetKey({ ...budget, ...labelsOf(budget, period) })) ?? 0);
    return judgeBudget({ ...budget, limit }, { ...spending, ...unknown }, period, now);
  });
}

/** The slugs that budgets name and the home does not have. */
export function strayBudgets({ policy, boards }: Pick<Boards, 'policy' | 'boards'>): string[] {
  return policy.budgets
    .flatMap(({ board }) => board ?? [])
    .filter((slug) => !boards.some((board) => board.slug === slug));
}
