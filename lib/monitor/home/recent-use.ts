import type { Boards } from '@/lib/monitor/handle';
import { Tally } from '@/lib/rules/spend/tally';
import { groupBy } from '@/lib/util/collections';
import { perLedger } from './per-ledger';

const RECENT = { seconds: 7 * 86400, runsPerBoard: 50 };

export interface ModelUse {
  profile: string | null;
  model: string;
  isUnpriced: boolean;
  isInPlan: boolean;
}

const distinct = <Item extends { use: ModelUse }>(items: Item[]): Item[] =>
  [...groupBy(items, ({ use }) => Object.values(use).join('\n')).values()].map(([first]) => first);

/** Returns a function that lists the models of each profile's going and latest runs. */
export function recentUse(monitor: Boards): () => ModelUse[] {
  const latestOn = perLedger(monitor, (ledger) => {
    const tariff = monitor.tariff();
    const latest = ledger.newestRunsIn({ since: 0, until: Number.MAX_SAFE_INTEGER }, RECENT.runsPerBoard);
    return distinct(
      [...ledger.goingRuns(), ...latest].flatMap((run) =>
        (run.parts ?? []).map((part) => ({
          at: run.endedAt ?? Infinity,
          use: {
            profile: run.profile,
            model: part.model,
            isUnpriced: new Tally(tariff).add(run, [part]).sums.unpricedTokens > 0,
            isInPlan: part.pricing === 'included',
          },
        })),
      ),
    );
  });
  return () => {
    const since = monitor.now - RECENT.seconds;
    const recent = monitor.boards.flatMap(({ ledger }) => latestOn(ledger)).filter(({ at }) => at >= since);
    return distinct(recent).map(({ use }) => use);
  };
}
