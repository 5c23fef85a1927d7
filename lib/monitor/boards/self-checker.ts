import type { Activity } from '@/lib/hermes/facts';
import type { Assessment } from '@/lib/rules/assess';
import type { RuleContext } from '@/lib/rules/context';
import type { Finding, SelfCheckRecord } from '@/lib/rules/self-check/findings';
import { isCurrent, judgeReservation, judgeLoss, watch, type WatchedRun } from '@/lib/rules/self-check/watched-run';
import { unlessStoreFails } from '@/lib/store/faults';
import type { Ledger } from '@/lib/store/ledger';
import { endingOf, readSelfCheck, saveFinding, type RunRef } from '@/lib/store/self-checks';
import { cached, nowOf, type Clock } from '@/lib/monitor/clock';

/** The ledger usually has an ending at once, but not while it copies a long history. */
const ENDING_AWAITED_SECONDS = 600;

const refOf = ({ id, runId, startedAt }: WatchedRun['card']): RunRef => ({
  cardId: id,
  runId: runId ?? 0,
  startedAt: startedAt ?? 0,
});

/** Remembers each running card's forecast, and records whether the board bore it out. */
export class SelfChecker {
  private running = new Map<string, WatchedRun>();
  /** Runs that left the board while their forecast was current. */
  private readonly ended = new Set<WatchedRun>();
  private readonly unsaved = new Map<string, Finding & RunRef>();
  private readonly brokenHolds = new Set<string>();
  private readonly read: () => SelfCheckRecord;
  private last: SelfCheckRecord | null = null;

  constructor(
    private readonly ledger: Ledger,
    clock: Clock,
  ) {
    const { store } = ledger;
    const version = (): string => `${store.generation} ${ledger.version}`;
    this.read = cached(clock, 10_000, version, () => readSelfCheck(store, ledger.board.id, nowOf(clock)));
  }

  /** While the store cannot be read, the last record stands. */
  get record(): SelfCheckRecord | null {
    return (this.last = unlessStoreFails(this.read, this.last));
  }

  /** Only for an assessment of the board as it is now. */
  observe({ running, dispatcher }: Assessment, activity: Activity, context: RuleContext): void {
    const before = this.running;
    this.running = new Map();
    for (const card of running.filter(({ runId }) => runId !== null)) {
      const key = Object.values(refOf(card)).join();
      const run = watch(card, before.get(key), { activity, dispatcher, context });
      this.running.set(key, run);
      const finding = !this.brokenHolds.has(key) && judgeReservation(run, activity);
      if (!finding) continue;
      this.brokenHolds.add(key);
      this.note(run, finding);
    }
    for (const [key, run] of before) {
      if (this.running.has(key)) continue;
      this.brokenHolds.delete(key);
      if (isCurrent(run, context.now)) this.ended.add(run);
    }
    for (const run of this.ended) if (context.now - run.seenAt > ENDING_AWAITED_SECONDS) this.ended.delete(run);
  }

  /** Judges the runs whose endings have reached the ledger. What cannot be saved now is kept for the next call. */
  settle(context: RuleContext): void {
    const { store } = this.ledger;
    unlessStoreFails(() => {
      for (const run of this.ended) {
        const end = endingOf(store, this.ledger.board.id, refOf(run.card));
        if (!end) continue;
        this.ended.delete(run);
        const finding = judgeLoss(run, end.ending, end.at, context);
        if (finding) this.note(run, finding);
      }
      if (this.unsaved.size === 0) return;
      this.ledger.write((board) => this.unsaved.forEach((finding) => saveFinding(store, board, finding)));
      this.unsaved.clear();
    }, undefined);
  }

  private note({ card }: WatchedRun, finding: Finding): void {
    this.unsaved.set(`${finding.runId} ${finding.result}`, { ...finding, ...refOf(card) });
  }
}
