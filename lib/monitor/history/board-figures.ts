import type { Snapshot } from '@/lib/contract/snapshot';
import type { LiveCard } from '@/lib/hermes/facts';
import type { Hold } from '@/lib/rules/dispatch/waiting-cards';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { ownHeartbeatOf } from '@/lib/rules/runs/forecast';
import { HistorySum, type History } from '@/lib/rules/runs/history';
import { chainsOf } from '@/lib/rules/runs/reruns';
import { normsFrom, timesNorm } from '@/lib/rules/spend/baseline';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import { usdPerHour, type Sample } from '@/lib/rules/spend/burn-rate';
import { dayNamer } from '@/lib/rules/spend/calendar';
import { isImplausible, tokensOf, type LedgerRun, type Tariff } from '@/lib/rules/spend/run-cost';
import { spendOf, Tally } from '@/lib/rules/spend/tally';
import { implausiblePrices } from '@/lib/rules/spend/wording';
import type { RatedProblem, StoredAcknowledgement } from '@/lib/rules/verdict/conditions';
import type { Losses } from '@/lib/rules/verdict/losses';
import { listAcknowledgements } from '@/lib/store/acknowledgements';
import { unlessStoreFails } from '@/lib/store/faults';
import type { Ledger } from '@/lib/store/ledger';
import { memoised, omit, unique } from '@/lib/util/collections';
import { cached, nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import type { RunCost } from '@/lib/rules/runs/describe-running';

const DAY_SECONDS = 86400;
const SNAPSHOT_RECLAIMS = 50;

export interface RecentFigures {
  history: History;
  today: Snapshot['today'];
  losses: Losses;
  implausiblePrices: RatedProblem | null;
  /** By run id. A run's pace depends on its last heartbeat, which the ledger does not hold. */
  costs: Map<number, (lastBeatAt: number | null) => RunCost>;
}

interface Figures {
  recent: RecentFigures | null;
  acknowledgements: StoredAcknowledgement[];
  budgets: BudgetStatus[];
}

/** The figures that a snapshot takes from the ledger. They are summed again only when the ledger or the time moves. */
export class BoardFigures {
  private last: Figures = { recent: null, acknowledgements: [], budgets: [] };
  private readonly recent: () => RecentFigures;
  readonly norms: () => Map<string | null, number>;

  constructor(
    private readonly ledger: Ledger,
    private readonly world: World,
    isBackfilling: () => boolean,
    private readonly samplesOf: (run: LedgerRun) => Sample[],
  ) {
    const { clock } = world;
    const { store } = ledger;
    this.norms = cached(clock, 60_000, isBackfilling, () => normsFrom(ledger.view.latestFinishedRuns()));
    const inputs = (): unknown[] => [
      world.policy,
      ledger.version,
      store.generation,
      world.tariff().baseline.chatTokens,
      isBackfilling(),
    ];
    this.recent = cached(clock, 10_000, inputs, () => this.sumRecent());
  }

  /** While the store cannot be read, the last figures stand, and its problem says so. */
  forSnapshot(hasReadBoard: boolean, now: number): Figures {
    const read = (): Figures => ({
      recent: hasReadBoard ? this.recent() : null,
      acknowledgements: listAcknowledgements(this.ledger, now),
      budgets: this.world.budgets().filter(({ board }) => board === null || board === this.ledger.ref.slug),
    });
    return (this.last = unlessStoreFails(read, this.last));
  }

  costOf(card: LiveCard, recent: RecentFigures | null): RunCost {
    return (
      (card.run && recent?.costs.get(card.run.id)?.(card.details.keep ? ownHeartbeatOf(card) : card.heartbeatAt)) ?? {
        spend: null,
        timesNorm: null,
        usdPerHour: null,
        cardUsd: null,
        wave: null,
      }
    );
  }

  holdOf({ id, details: { scheduledEventId } }: LiveCard): Hold | undefined {
    if (scheduledEventId === null) return undefined;
    const hold = unlessStoreFails(() => this.ledger.view.holdsOf(id), []).find(
      ({ eventId }) => eventId === scheduledEventId,
    );
    return hold && omit(hold, 'eventId');
  }

  /** What a guardrail has already held the card for does not count against it again. */
  private cardUsdOf(run: LedgerRun, tariff: Tariff): number | null {
    if (!run.isRetry) return Tally.of([run], tariff).total.usd;
    const { view } = this.ledger;
    const heldAt = view.holdsOf(run.cardId).find(({ guardrail }) => guardrail)?.at ?? -1;
    const runs = view.attemptsOf(run.cardId).filter(({ startedAt }) => startedAt >= heldAt);
    return Tally.of(runs, tariff).total.usd;
  }

  private sumRecent(): RecentFigures {
    const now = nowOf(this.world.clock);
    const tariff = this.world.tariff();
    const window = { since: now - DAY_SECONDS, until: now + 1 };
    const midnight = dayNamer(this.world.policy.timeZone)(now).since;
    // A day can have 25 hours.
    const { view } = this.ledger;
    const runs = view.runsIn({ ...window, since: Math.min(window.since, midnight) }, now);
    const since = (at: number): LedgerRun[] => runs.filter((run) => (run.endedAt ?? now) >= at);
    const today = since(midnight);
    const waveOf = memoised((root: string) => ({ root, usd: Tally.of(view.runsOfWave(root), tariff).total.usd }));
    const costOf = (run: LedgerRun): ((lastBeatAt: number | null) => RunCost) => {
      const { tokens, usd, pricing, multiplier, estimatedTokens } = spendOf(run, tariff);
      const cost = {
        spend: { tokens, usd, pricing, multiplier, estimatedTokens },
        cardUsd: this.cardUsdOf(run, tariff),
        wave: run.wave && this.world.policy.guardrails.waveUsd !== undefined ? waveOf(run.wave.id) : null,
        timesNorm: timesNorm(run, this.norms(), this.world.policy.thresholds.aboveNormFactor),
      };
      return (lastBeatAt) => ({ ...cost, usdPerHour: usdPerHour(run, this.samplesOf(run), tariff, now, lastBeatAt) });
    };
    return {
      history: new HistorySum(window, { tariff, reclaimLimit: SNAPSHOT_RECLAIMS, utcOffset: 0 })
        .add(since(window.since))
        .result(view.blockedCardsIn(window).length),
      today: { ...Tally.of(today, tariff).total, finished: today.filter((run) => run.ending === 'completed').length },
      losses: {
        tariff,
        lost: runs.filter(boughtNothing),
        chains: unique(runs.filter((run) => run.isRepeat).map((run) => run.cardId)).map(
          (id) => chainsOf(view.attemptsOf(id)).at(-1) ?? [],
        ),
      },
      implausiblePrices: implausiblePrices(
        runs
          .flatMap(({ parts }) => parts?.filter(isImplausible) ?? [])
          .map((part) => [part.model, { implausibleUsd: part.usd, implausibleTokens: tokensOf(part) }]),
      ),
      costs: new Map(runs.filter((run) => run.endedAt === null).map((run) => [run.runId, costOf(run)])),
    };
  }
}
