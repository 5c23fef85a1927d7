import type { DispatcherConfig } from '@/lib/hermes/dispatcher-config';
import type { Home } from '@/lib/hermes/home';
import type { BudgetStatus } from '@/lib/rules/budget';
import type { RatedProblem } from '@/lib/rules/conditions';
import type { Elsewhere } from '@/lib/rules/dispatcher-state';
import type { Tariff } from '@/lib/rules/run-cost';
import type { Store } from '@/lib/store/store';
import type { Clock } from './clock';
import type { Policy } from './policy';

/** What a watcher needs from the monitor that holds it. */
export interface World {
  home: Home;
  store: Store;
  clock: Clock;
  policy: Policy;
  config: DispatcherConfig;
  lastPausedAt: number | null;
  tariff: () => Tariff;
  budgets: () => BudgetStatus[];
  elsewhere: (slug: string) => Elsewhere;
  problems: () => RatedProblem[];
}
