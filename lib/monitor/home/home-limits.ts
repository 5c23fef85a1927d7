import type { Cover } from '@/lib/contract/cover';
import { hasGate } from '@/lib/hermes/host/gate-installs';
import { cached } from '@/lib/monitor/clock';
import type { Boards } from '@/lib/monitor/handle';
import { coverOf, type CoverFacts } from '@/lib/rules/runs/cover';
import { unlessStoreFails } from '@/lib/store/faults';
import { unique } from '@/lib/util/collections';
import { PlanWatcher } from './plan-watcher';
import { recentUse } from './recent-use';

const USE_MS = 30_000;
const GATES_MS = 5000;

/** The plans and the cover, which both go by the models that have lately been used. */
export function homeLimits(monitor: Boards & { isBackfilling: boolean }): {
  plans: PlanWatcher;
  ungated: () => string[];
  coverOn: (slug: string) => Cover;
} {
  const { clock } = monitor;
  const read = cached(clock, USE_MS, () => [monitor.policy, monitor.isBackfilling], recentUse(monitor));
  let last: ReturnType<typeof read> = [];
  const uses = (): typeof last => (last = unlessStoreFails(read, last));
  const ungated = cached(
    clock,
    GATES_MS,
    () => monitor.config.profiles?.join(),
    () =>
      (monitor.config.profiles ?? unique(uses().flatMap(({ profile }) => profile ?? []))).filter(
        (profile) => !hasGate(monitor.home, profile),
      ),
  );
  const plans = new PlanWatcher(monitor, uses);
  const coverOn = (slug: string): Cover => {
    const { guardrails, isReadOnly, budgets } = monitor.policy;
    const isLimited =
      budgets.length > 0 ||
      [guardrails, ...guardrails.profiles.values()].some(
        ({ runUsd, cardUsd, waveUsd }) => runUsd ?? cardUsd ?? waveUsd,
      );
    const unread = budgets.map((budget) => ({ period: 'month' as const, ...budget, spent: null }));
    const counted: CoverFacts['budgets'] = unlessStoreFails(monitor.budgets, unread);
    const statuses = plans.statuses();
    return coverOf({
      ...{ guardrails, isReadOnly },
      budgets: counted.filter(({ board }) => (board ?? slug) === slug),
      plans: statuses,
      isAllOnPlans:
        statuses.length > 0 && uses().every((use) => statuses.some(({ profile }) => profile === use.profile)),
      unpricedModels: isLimited
        ? unique(uses().flatMap(({ model, isUnpriced }) => (isUnpriced ? model : []))).sort()
        : [],
      ungatedProfiles: ungated(),
    });
  };
  return { plans, ungated, coverOn };
}
