import { judgeBudget, PACE_SECONDS, type BudgetStatus, type Spending } from '@/lib/rules/spend/budget';
import { BURN_WINDOW_SECONDS, burnRate, usdPerHour, type Burn, type Sample } from '@/lib/rules/spend/burn-rate';
import { monthAround, type Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, Spend } from '@/lib/rules/spend/run-cost';
import { Sums } from '@/lib/rules/spend/sums';
import { LedgerView } from '@/lib/store/ledger-view';
import { memoised, sumOf } from '@/lib/util/collections';
import type { Boards } from './handle';

export function burnOn(monitor: Boards, ledgers: LedgerView[], counts: (run: LedgerRun) => boolean = () => true): Burn {
  const { now } = monitor;
  const runs = ledgers.flatMap((ledger) => ledger.runsIn({ since: now - BURN_WINDOW_SECONDS, until: now + 1 }, now));
  return burnRate(runs.filter(counts), (run) => samplesOf(monitor, run), monitor.tariff(), now);
}

const samplesOf = ({ boards }: Boards, run: LedgerRun): Sample[] =>
  boards.find(({ slug }) => slug === run.board)?.samplesOf(run) ?? [];

function spendingOn(monitor: Boards, ledgers: LedgerView[], month: Window): Spending {
  const { now } = monitor;
  const tariff = monitor.tariff();
  const since = (at: number): Spend =>
    ledgers.reduce(
      (sums, ledger) => sums.include(ledger.days(tariff, now).sumsIn({ since: at, until: now + 1 }, 'totals')),
      new Sums(tariff),
    ).total.all.total;
  // A run that someone stopped will burn no more.
  const burn = burnOn(monitor, ledgers, ({ ending }) => ending !== 'operator' && ending !== 'guardrail');
  // A loop that began minutes ago burns faster than the last hour shows.
  const going = sumOf(
    ledgers.flatMap((ledger) => ledger.goingRuns()),
    (run) => usdPerHour(run, samplesOf(monitor, run), tariff, now) ?? 0,
  );
  return {
    month: since(month.since),
    week: since(now - PACE_SECONDS.week),
    day: since(now - PACE_SECONDS.day),
    hour: { tokens: burn.tokens, usd: burn.usd === null ? null : Math.max(burn.usd, going) },
    firstAt: Math.min(...ledgers.map((ledger) => ledger.firstRunAt() ?? now)),
  };
}

/** A budget for a board that is not here has no figure, which is not the same as nothing spent. */
export function judgeBudgets(monitor: Boards): BudgetStatus[] {
  const { now, policy } = monitor;
  const month = monthAround(now, policy.timeZone);
  const strays = strayBudgets(monitor);
  const spendingOf = memoised((slug: string | null) =>
    spendingOn(
      monitor,
      monitor.ledgers.filter(({ board }) => slug === null || board.slug === slug),
      month,
    ),
  );
  return policy.budgets.map((budget) => {
    const spending = spendingOf(budget.board);
    const unknown = strays.includes(budget.board ?? '') && { month: { ...spending.month, tokens: null, usd: null } };
    return judgeBudget(budget, { ...spending, ...unknown }, month, now);
  });
}

/** The slugs that budgets name and the home does not have. */
export function strayBudgets({ policy, boards }: Pick<Boards, 'policy' | 'boards'>): string[] {
  return policy.budgets
    .flatMap(({ board }) => board ?? [])
    .filter((slug) => !boards.some((board) => board.slug === slug));
}
