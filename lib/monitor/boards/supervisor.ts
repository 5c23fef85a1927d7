import { logFailure } from '@/lib/log/log';
import type { Clock } from '@/lib/monitor/clock';
import { unlessStoreFails } from '@/lib/store/faults';

/** After a failure of our own, the board is left alone for a moment, and is unknown until we have managed for a while. */
const REST_MS = 1000;
const SHOWN_MS = 3000;

/** Keeps whatever goes wrong in one board's steps with that board. */
export class Supervisor {
  private failedMs = -Infinity;

  constructor(
    private readonly slug: string,
    private readonly clock: Clock,
  ) {}

  get hasFailed(): boolean {
    return this.clock.elapsedMs() - this.failedMs < SHOWN_MS;
  }

  /** The step's answer, or `ifFailed`. False while the board is left alone. */
  run(step: () => boolean, ifFailed: boolean = false): boolean {
    if (this.clock.elapsedMs() - this.failedMs < REST_MS) return false;
    try {
      return unlessStoreFails(step, ifFailed);
    } catch (error) {
      this.note(error);
      return ifFailed;
    }
  }

  note(error: unknown): void {
    this.failedMs = this.clock.elapsedMs();
    logFailure(error, { board: this.slug });
  }
}
