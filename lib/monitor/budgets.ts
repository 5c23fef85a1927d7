import { judgeBudget, type BudgetStatus } from '@/lib/rules/spend/budget';
import { monthAround } from '@/lib/rules/spend/calendar';
import { Tally } from '@/lib/rules/spend/run-cost';
import type { Boards } from './handle';

/** A budget for a board that is not here has no figure, which is not the same as nothing spent. */
export function judgeBudgets(monitor: Boards): BudgetStatus[] {
  const { now, policy } = monitor;
  if (policy.budgets.length === 0) return [];
  const month = monthAround(now, policy.timeZone);
  const runs = monitor.runsIn(monitor.ledgers, month);
  const strays = strayBudgets(monitor);
  return policy.budgets.map((budget) => {
    const own = budget.board === null ? runs : runs.filter((run) => run.board === budget.board);
    const { total } = Tally.of(own, monitor.tariff());
    return judgeBudget(
      budget,
      strays.includes(budget.board ?? '') ? { ...total, tokens: null, usd: null } : total,
      month,
      now,
    );
  });
}

/** The slugs that budgets name and the home does not have. */
export function strayBudgets({ policy, boards }: Pick<Boards, 'policy' | 'boards'>): string[] {
  return policy.budgets
    .flatMap(({ board }) => board ?? [])
    .filter((slug) => !boards.some((board) => board.slug === slug));
}
