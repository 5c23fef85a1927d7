import type { Boards } from '@/lib/monitor/handle';
import { Tally } from '@/lib/rules/spend/tally';
import { groupBy } from '@/lib/util/collections';

const RECENT = { seconds: 7 * 86400, runsPerBoard: 50 };

export interface ModelUse {
  profile: string | null;
  model: string;
  isUnpriced: boolean;
  isInPlan: boolean;
}

/** The models of each profile's going and latest runs. */
export function recentUse(monitor: Boards): ModelUse[] {
  const { now, boards } = monitor;
  const tariff = monitor.tariff();
  const window = { since: now - RECENT.seconds, until: now + 1 };
  const uses = boards
    .flatMap(({ ledger }) => [...ledger.goingRuns(), ...ledger.newestRunsIn(window, RECENT.runsPerBoard)])
    .flatMap((run) =>
      (run.parts ?? []).map((part) => ({
        profile: run.profile,
        model: part.model,
        isUnpriced: new Tally(tariff).add(run, [part]).sums.unpricedTokens > 0,
        isInPlan: part.pricing === 'included',
      })),
    );
  return [...groupBy(uses, (use) => JSON.stringify(use)).values()].map(([first]) => first);
}
