import { readGateRecord } from '@/lib/hermes/host/gate';
import type { Home } from '@/lib/hermes/host/home';
import { isWaiting } from '@/lib/rules/pauses/gate';
import { readWorkerClaim, type WorkerClaim } from '@/lib/hermes/board/steered-card';
import type { Connection } from '@/lib/hermes/connection';
import { HOST_TABLE } from '@/lib/hermes/host/process-table';
import { identifyWorkers } from '@/lib/hermes/host/run-processes';
import { LEFTOVER_QUIET_SECONDS, OUTLIVES_AFTER_SECONDS, type Leftover } from '@/lib/rules/runs/leftovers';
import type { Ledger } from '@/lib/store/ledger';
import { isPresent } from '@/lib/util/collections';

/** At a start, only this many of the latest runs have their processes looked for. */
const RUNS_A_LOOK = 100;

/** Looks for workers that have outlived their runs: by their processes where those can be seen, and by their sessions. */
export class LeftoverWatcher {
  found: Leftover[] = [];
  /** By the run's key. A claim is undefined until it has been read. */
  private readonly suspects = new Map<number, { cardId: string; runId: number; claim?: WorkerClaim | null }>();
  private readonly ended = new Set<number>();
  private lookedUntil = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly workingOn: ReadonlyMap<number, number>,
    private readonly home: Home,
  ) {}

  /** Returns whether `readClaims` is needed before the next look. */
  gather(now: number): boolean {
    const { view } = this.ledger;
    const window = { since: this.lookedUntil, until: now - OUTLIVES_AFTER_SECONDS + 1 };
    const growing = this.growingAt(now).filter((key) => !this.suspects.has(key));
    for (const { key, cardId, runId } of [...view.newestRunsIn(window, RUNS_A_LOOK), ...view.runsWithKeys(growing)])
      if (!this.suspects.has(key)) this.suspects.set(key, { cardId, runId });
    this.lookedUntil = window.until;
    return [...this.suspects.values()].some(({ claim }) => claim === undefined);
  }

  readonly readClaims = (board: Connection): void => {
    for (const suspect of this.suspects.values())
      if (suspect.claim === undefined) suspect.claim = readWorkerClaim(board, suspect.cardId, suspect.runId);
  };

  look(now: number): void {
    const growing = this.growingAt(now);
    const judged = [...this.suspects].map(([key, { claim, cardId, runId }]) => {
      // A worker that finished its card under a pause waits to make its closing call, and spends nothing.
      const record = readGateRecord(this.home, this.ledger.ref.slug, cardId);
      if (record?.runId === runId && isWaiting(record, now)) return false;
      const seen = claim ? identifyWorkers(claim, this.ledger.ref.file, HOST_TABLE) : null;
      const workers = seen && 'workers' in seen ? seen.workers.length : null;
      const wasSeen = this.found.some(({ run, isProcessSeen }) => run.key === key && isProcessSeen);
      const isThere = workers === null ? !wasSeen && growing.includes(key) : workers > 0;
      // Its last rows stay recent for a while after its process has gone.
      if (!isThere && this.workingOn.has(key) && (workers === 0 || wasSeen)) this.ended.add(key);
      if (!isThere && claim !== undefined) this.suspects.delete(key);
      const [run] = isThere ? this.ledger.view.runsWithKeys([key]) : [];
      return run && run.endedAt !== null && { run, isProcessSeen: workers !== null };
    });
    this.found = judged.filter(isPresent);
  }

  private growingAt(now: number): number[] {
    return [...this.workingOn].flatMap(([key, at]) =>
      now - at < LEFTOVER_QUIET_SECONDS && !this.ended.has(key) ? key : [],
    );
  }
}
