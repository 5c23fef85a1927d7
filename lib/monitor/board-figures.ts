import type { LiveCard } from '@/lib/hermes/facts';
import { normsFrom, timesNorm } from '@/lib/rules/baseline';
import type { BudgetStatus } from '@/lib/rules/budget';
import { dayNamer, type Window } from '@/lib/rules/calendar';
import type { StoredAcknowledgement } from '@/lib/rules/conditions';
import { isSilentReclaim } from '@/lib/rules/endings';
import { summarise, type History } from '@/lib/rules/history';
import { spendOf, Tally, type LedgerRun } from '@/lib/rules/run-cost';
import type { RunningCard } from '@/lib/rules/running-cards';
import type { Snapshot } from '@/lib/rules/snapshot';
import { listAcknowledgements } from '@/lib/store/acknowledgements';
import type { Ledger } from '@/lib/store/ledger';
import { blockedCardsIn, latestFinishedRuns, runsIn } from '@/lib/store/ledger-queries';
import { StoreError } from '@/lib/store/store';
import { cached, nowOf } from './clock';
import type { World } from './world';

const DAY_SECONDS = 86400;
const SNAPSHOT_RECLAIMS = 50;

export interface RecentFigures {
  history: History;
  today: Snapshot['today'];
  reclaimTimes: number[];
  costs: Map<number, Pick<RunningCard, 'spend' | 'timesNorm'>>;
}

/** The figures that a snapshot takes from the ledger. They are summed again only when the ledger or the time moves. */
export class BoardFigures {
  private readonly recent: () => RecentFigures;
  readonly norms: () => Map<string | null, number>;
  private readonly dayOf: ReturnType<typeof dayNamer>;

  constructor(
    private readonly ledger: Ledger,
    private readonly world: World,
    isBackfilling: () => boolean,
  ) {
    const { clock } = world;
    const { store } = ledger;
    this.dayOf = dayNamer(world.policy.timeZone);
    this.norms = cached(clock, 60_000, isBackfilling, () => normsFrom(latestFinishedRuns(store, ledger.board)));
    const inputs = (): string =>
      [ledger.version, store.generation, world.tariff().baseline.chatTokens, isBackfilling()].join();
    this.recent = cached(clock, 10_000, inputs, () => this.sumRecent());
  }

  /** A store that cannot be read costs a snapshot these, and no more. */
  forSnapshot(
    hasReadBoard: boolean,
    now: number,
  ): {
    recent: RecentFigures | null;
    acknowledgements: StoredAcknowledgement[];
    budgets: BudgetStatus[];
  } {
    try {
      return {
        recent: hasReadBoard ? this.recent() : null,
        acknowledgements: listAcknowledgements(this.ledger, now),
        budgets: this.world.budgets().filter(({ board }) => board === null || board === this.ledger.ref.slug),
      };
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      return { recent: null, acknowledgements: [], budgets: [] };
    }
  }

  history(
    window: Window,
    options: { reclaimLimit: number; utcOffset: number },
    runs: LedgerRun[] = this.runsIn(window),
  ): History {
    const blocks = blockedCardsIn(this.ledger.store, this.ledger.board, window).length;
    return summarise({ runs, blocks }, window, { tariff: this.world.tariff(), ...options });
  }

  runsIn(window: Window): LedgerRun[] {
    return runsIn(this.ledger.store, [this.ledger.board], window, nowOf(this.world.clock));
  }

  costOf(card: LiveCard, recent: RecentFigures | null): Pick<RunningCard, 'spend' | 'timesNorm'> {
    return (card.run && recent?.costs.get(card.run.id)) ?? { spend: null, timesNorm: null };
  }

  private sumRecent(): RecentFigures {
    const now = nowOf(this.world.clock);
    const tariff = this.world.tariff();
    const window = { since: now - DAY_SECONDS, until: now + 1 };
    const midnight = this.dayOf(now).since;
    // A day can have 25 hours.
    const runs = this.runsIn({ ...window, since: Math.min(window.since, midnight) });
    const since = (at: number): LedgerRun[] => runs.filter((run) => (run.endedAt ?? now) >= at);
    const today = since(midnight);
    const costOf = (run: LedgerRun): Pick<RunningCard, 'spend' | 'timesNorm'> => {
      const { tokens, usd, pricing, multiplier, estimatedTokens } = spendOf(run, tariff);
      return {
        spend: { tokens, usd, pricing, multiplier, estimatedTokens },
        timesNorm: timesNorm(run, this.norms(), this.world.policy.thresholds.runawayFactor),
      };
    };
    return {
      history: this.history(window, { reclaimLimit: SNAPSHOT_RECLAIMS, utcOffset: 0 }, since(window.since)),
      today: { ...Tally.of(today, tariff).total, finished: today.filter((run) => run.ending === 'completed').length },
      reclaimTimes: runs.flatMap((run) => (isSilentReclaim(run.ending) ? (run.endedAt ?? []) : [])),
      costs: new Map(runs.filter((run) => run.endedAt === null).map((run) => [run.runId, costOf(run)])),
    };
  }
}
