import { logFailure } from '@/lib/log/log';
import { ownTurn } from '@/lib/util/turns';
import type { Clock } from './clock';

const REST_MS = { least: 1, woken: 5, failed: 250 };
/** A write does not cut a rest as short as this, which waits for a burst of them to end. */
const BRIEF_REST_MS = 20;
/** The loop counts as failed when it has completed no turn for this long. */
const FAILED_AFTER_MS = 10_000;

/** The milliseconds until the next turn is wanted, unless this one was broken off. */
export type Rest = number | 'unfinished';

const isLong = (rest: Rest): boolean => rest !== 'unfinished' && rest > BRIEF_REST_MS;

/** Takes turn after turn, whatever goes wrong in one. */
export class Loop {
  private timer: NodeJS.Timeout | undefined;
  private lastRest: Rest = Infinity;
  private isWoken = false;
  private isFailing = false;
  private goodTurnMs: number | null = null;

  constructor(
    private readonly clock: Clock,
    private readonly turn: () => Rest,
  ) {}

  /** One that was never started has not failed: `check` takes its own turns. */
  get isTurning(): boolean {
    return this.goodTurnMs === null || !this.isFailing || this.clock.elapsedMs() - this.goodTurnMs < FAILED_AFTER_MS;
  }

  start(): void {
    this.goodTurnMs = this.clock.elapsedMs();
    this.run();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** Cuts a rest short, because a board has been written to. */
  readonly wake = (): void => {
    this.isWoken = true;
    if (this.timer && isLong(this.lastRest)) this.rest(REST_MS.woken);
  };

  private run(): void {
    // A write that comes in the middle of a turn has not been looked at.
    this.isWoken &&= this.lastRest === 'unfinished';
    try {
      const rest = this.turn();
      if (rest !== 'unfinished') [this.goodTurnMs, this.isFailing] = [this.clock.elapsedMs(), false];
      this.rest(this.isWoken && isLong(rest) ? REST_MS.woken : rest);
    } catch (error) {
      this.isFailing = true;
      logFailure(error, { part: 'monitor' });
      this.rest(REST_MS.failed);
    }
  }

  private rest(rest: Rest): void {
    clearTimeout(this.timer);
    this.lastRest = rest;
    const timer = setTimeout(
      () => void ownTurn().then(() => this.timer === timer && this.run()),
      rest === 'unfinished' ? REST_MS.least : Math.max(REST_MS.least, rest),
    );
    this.timer = timer;
  }
}
