import type { FinishedCard, Loss, ReportSummary } from '@/lib/contract/report';
import type { Ending } from '@/lib/hermes/facts';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { contains, type Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import type { ReportedRun } from './reported-run';
import { waitersOn, type JudgedBoard } from './waiting';

const isUnverified = ({ answered }: LedgerRun): boolean => answered !== null && !answered.includes('verified');

export function toFinished(run: ReportedRun): FinishedCard {
  const { board, cardId, runId, title, profile } = run;
  const { result, risk, time } = run.notes;
  const at = run.endedAt ?? run.startedAt;
  return { board, cardId, runId, title, profile, at, result, risk, isUnverified: isUnverified(run), time };
}

const doubtOf = (card: FinishedCard): number => (card.risk === null ? Number(card.isUnverified) : 2);

export const doubtfulFirst = (a: FinishedCard, b: FinishedCard): number =>
  doubtOf(b) - doubtOf(a) || b.at - a.at || b.runId - a.runId;

/** Sums a window's runs by the same rules as Spend and the lists of runs, so that they cannot disagree. */
export class ReportSum {
  private readonly counts = { finished: 0, withRisk: 0, unverified: 0, failedLaunches: 0 };
  private readonly all: Tally;
  private readonly lost: Tally;
  private readonly stillGoing: Tally;
  private readonly lostBy = new Map<Ending, Tally>();

  constructor(
    private readonly window: Window,
    now: number,
    private readonly tariff: Tariff,
    goingAtItsEnd: LedgerRun[],
  ) {
    [this.all, this.lost] = [new Tally(tariff), new Tally(tariff)];
    const later = contains(window, now) || window.since > now ? [] : goingAtItsEnd;
    this.stillGoing = Tally.of(later, tariff);
  }

  add(runs: ReportedRun[]): void {
    const { counts } = this;
    for (const run of runs) {
      if (run.ending === 'completed') {
        counts.finished += 1;
        counts.withRisk += Number(run.notes.risk !== null);
        counts.unverified += Number(isUnverified(run));
      }
      counts.failedLaunches += Number(run.ending === 'spawn_failed');
      if (!run.hadWorker) continue;
      this.all.add(run);
      if (run.ending === null || !boughtNothing(run)) continue;
      this.lost.add(run);
      this.lostBy.set(run.ending, (this.lostBy.get(run.ending) ?? new Tally(this.tariff)).add(run));
    }
  }

  get losses(): Loss[] {
    return [...this.lostBy]
      .map(([ending, { total }]) => ({ ending, ...total }))
      .sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.runs - a.runs);
  }

  summary(boards: JudgedBoard[]): ReportSummary {
    const [spend, lost] = [this.all.total, this.lost.total];
    return {
      ...this.window,
      ...this.counts,
      lostRuns: lost.runs,
      usd: spend.usd,
      lostUsd: lost.usd,
      spend,
      lost,
      stillGoing: this.stillGoing.total,
      waitingForPerson: waitersOn(boards).length,
      unreadableBoards: boards.filter(({ state }) => state.snapshot.verdict === 'unknown').map(({ name }) => name),
      isCopying: boards.some(({ state }) => state.snapshot.backfill.isCopying),
    };
  }
}
