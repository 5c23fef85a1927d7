import type { PauseFacts } from './pause-facts';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Home } from '@/lib/hermes/host/home';
import type { Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import type { Cover } from '@/lib/contract/cover';
import type { PlanStatus } from '@/lib/rules/spend/plans';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import type { Store } from '@/lib/store/store';
import type { Clock } from '@/lib/monitor/clock';
import type { PolicyHolder } from '@/lib/settings/policy';
import { StateFiles } from '@/lib/monitor/sessions/state-files';

/** The home's shared facts: all that a room may know beyond its own board. */
export interface World extends PolicyHolder {
  home: Home;
  ledgerHome: string;
  stateFiles: StateFiles;
  store: Store;
  clock: Clock;
  config: DispatcherConfig;
  /** When Hermes's pause file was first seen; null while there is none. */
  pausedSince: number | null;
  pauseFacts: PauseFacts;
  tariff: () => Tariff;
  budgets: () => BudgetStatus[];
  plans: () => PlanStatus[];
  coverOn: (slug: string) => Cover;
  elsewhere: (slug: string) => Elsewhere;
  problems: () => RatedProblem[];
}
