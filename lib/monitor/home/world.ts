import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Home } from '@/lib/hermes/host/home';
import type { Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Tariff } from '@/lib/rules/spend/run-cost';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import type { Store } from '@/lib/store/store';
import { BoardWatcher } from '@/lib/monitor/boards/board-watcher';
import type { Clock } from '@/lib/monitor/clock';
import type { Policy } from '@/lib/settings/policy';
import { StateFiles } from '@/lib/monitor/sessions/state-files';

/** What a watcher needs from the monitor that holds it. */
export interface World {
  home: Home;
  ledgerHome: string;
  stateFiles: StateFiles;
  store: Store;
  clock: Clock;
  policy: Policy;
  config: DispatcherConfig;
  /** When Hermes's pause file was first seen; null while there is none. */
  pausedSince: number | null;
  /** A worker has been seen to beat with no such pid here, so a matching host name means nothing. */
  arePidsForeign: boolean;
  tariff: () => Tariff;
  budgets: () => BudgetStatus[];
  elsewhere: (slug: string) => Elsewhere;
  problems: () => RatedProblem[];
  publish: (watcher: BoardWatcher) => void;
}
