// The cards, waves and runs that head a window's lists. The sums rank them, and only these few are then read whole.
import type { RunAboveNorm } from '@/lib/contract/spend';
import type { Boards } from '@/lib/monitor/handle';
import { timesNorm } from '@/lib/rules/spend/baseline';
import { ratedSlice, type NamedSlice, type Waste, type WastefulCard } from '@/lib/rules/spend/breakdown';
import { contains, type Window } from '@/lib/rules/spend/calendar';
import type { Suspect } from '@/lib/rules/spend/change';
import { LISTED, RANKINGS, Sums, type HeavyRun } from '@/lib/rules/spend/sums';
import { spendOf } from '@/lib/rules/spend/tally';
import type { DaySums } from '@/lib/store/day-sums';
import type { LedgerView } from '@/lib/store/ledger-view';
import { firstOf, groupBy } from '@/lib/util/collections';

/** A card is being rerun again and again from this many lost runs. */
const RERUN_LIMIT = 3;
/** The sums round a run's tokens, so those just short of the mark are read too. */
const ROUNDING = 0.99;

export interface LedgerSums {
  ledger: LedgerView;
  days: DaySums;
  sums: Sums;
}

interface Leader {
  board: string;
  id: string;
  title: string;
  sums: Sums;
}

export class Leaders {
  constructor(
    private readonly monitor: Boards,
    private readonly parts: LedgerSums[],
    private readonly window: Window,
    private readonly now: number,
  ) {}

  dearest(among: 'cards' | 'waves'): NamedSlice[] {
    return this.top(among, 'dearest').map(({ board, id, title, sums }) => ({
      board,
      id,
      ...ratedSlice(title, sums.total),
    }));
  }

  dearestCard(): Suspect | null {
    const [card] = this.top('cards', 'dearest', { count: 1 });
    return card ? { ...card, cardId: card.id } : null;
  }

  wasteful(): Pick<Waste, 'worstCards' | 'rerunCards'> {
    const cardsBy = (ranking: keyof typeof RANKINGS, fewestLost: number): WastefulCard[] =>
      this.top('cards', ranking, { fewestLost }).map(({ board, id, title, sums: { total } }) => ({
        board,
        cardId: id,
        title,
        lostSeconds: total.counts.lostSeconds,
        ...total.lost.total,
      }));
    return { worstCards: cardsBy('mostLost', 1), rerunCards: cardsBy('mostRerun', RERUN_LIMIT) };
  }

  /** Those that are still going come first. */
  aboveNorm(): RunAboveNorm[] {
    const { monitor } = this;
    const found = this.parts.flatMap(({ ledger, sums }) => {
      const norms =
        monitor.boards.find(({ slug }) => slug === ledger.board.slug)?.norms() ?? new Map<string | null, number>();
      const { aboveNormFactor } = monitor.policy.thresholds;
      const times = ([, profile, tokens]: HeavyRun): number => tokens / (norms.get(profile) || Infinity);
      const heaviest = firstOf(
        sums.heaviest.filter((run) => times(run) >= aboveNormFactor * ROUNDING),
        LISTED,
        (a, b) => times(b) - times(a),
      );
      const going = contains(this.window, this.now) ? ledger.goingRuns() : [];
      return [
        ...going,
        ...ledger.runsWithKeys(heaviest.map(([key]) => key)).filter(({ endedAt }) => endedAt !== null),
      ].flatMap((run) => {
        const { board, cardId, runId, title, profile, ending } = run;
        const over = timesNorm(run, norms, aboveNormFactor);
        return over
          ? [{ board, cardId, runId, title, profile, ending, spend: spendOf(run, monitor.tariff()), timesNorm: over }]
          : [];
      });
    });
    return found
      .sort((a, b) => Number(a.ending !== null) - Number(b.ending !== null) || b.timesNorm - a.timesNorm)
      .slice(0, LISTED);
  }

  private top(
    among: 'cards' | 'waves',
    ranking: keyof typeof RANKINGS,
    { count = LISTED, fewestLost = 0 } = {},
  ): Leader[] {
    const { boards } = this.monitor;
    const order = RANKINGS[ranking];
    return this.parts
      .flatMap((part) => firstOf(part.sums[among].values(), count, order).map((rank) => ({ ...part, rank })))
      .sort((a, b) => order(a.rank, b.rank))
      .slice(0, count)
      .filter(({ rank: [, , , , , lostRuns] }) => lostRuns >= fewestLost)
      .map(({ ledger, rank: [id] }) => {
        const all = among === 'cards' ? ledger.attemptsOf(id) : ledger.runsOfWave(id);
        const { slug } = ledger.board;
        const waveTitle =
          among === 'waves' ? boards.find((board) => board.slug === slug)?.waves.nameOf(id)?.title : undefined;
        const title = waveTitle ?? all.findLast(({ cardId }) => cardId === id)?.title ?? id;
        const own = all.filter(({ endedAt }) => contains(this.window, endedAt ?? this.now));
        const sums = new Sums(this.monitor.tariff(), 'outline').addRuns(
          own,
          groupBy(all, ({ cardId }) => cardId),
        );
        return { board: slug, id, title, sums };
      });
  }
}
