import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import type { Tally } from '@/lib/rules/spend/tally';
import type { LedgerView } from '@/lib/store/ledger-view';
import { memoised } from '@/lib/util/collections';

interface Summed {
  since: number;
  now: number;
  /** The first ending from `since` on, the last up to `now`, and the first after that. */
  ends: Record<'first' | 'last' | 'next', number | null>;
  tally: Tally;
}

/** A window that slides keeps its sum until a run leaves or enters it. */
const holds = ({ ends, ...summed }: Summed, since: number, now: number): boolean =>
  since >= summed.since && since <= (ends.first ?? Infinity) && now >= summed.now && now < (ends.next ?? Infinity);

/** What budgets need of one version of one board's ledger. */
export class LedgerSpend {
  readonly going: LedgerRun[];
  readonly firstAt: number | undefined;
  /** The ended runs that were going at a moment. */
  readonly endedAcross: (at: number) => LedgerRun[];
  private readonly windows = new Map<string, Summed>();

  constructor(private readonly ledger: LedgerView) {
    this.going = ledger.goingRuns();
    this.firstAt = ledger.firstRunAt();
    this.endedAcross = memoised((at: number) => ledger.runsEndedAcross(at));
  }

  /** The runs that have ended from `since` to `now`, and when the latest of all did. */
  endedSince(name: string, since: number, now: number, tariff: Tariff): { tally: Tally; lastAt: number | null } {
    let summed = this.windows.get(name);
    if (!summed || !holds(summed, since, now)) {
      const window = { since, until: now + 1 };
      const tally = this.ledger.days(tariff, now).endedIn(window, 'totals').total.all;
      summed = { since, now, tally, ends: this.ledger.endsAround(window) };
      this.windows.set(name, summed);
    }
    return { tally: summed.tally, lastAt: summed.ends.last };
  }
}
