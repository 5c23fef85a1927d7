import { logFailure } from '@/lib/log/log';
import { ownTurn } from '@/lib/util/turns';
import type { Clock } from './clock';

const REST_MS = { unfinished: 1, working: 1, woken: 5, alert: 50, idle: 250, failed: 250 };
/** The loop counts as failed when it has completed no turn for this long. */
const FAILED_AFTER_MS = 10_000;

/** A number is the milliseconds until a burst of commits may be over. */
export type Urgency = keyof typeof REST_MS | number;

const isLong = (urgency: Urgency): boolean => urgency === 'alert' || urgency === 'idle';

/** Takes turn after turn, whatever goes wrong in one. */
export class Loop {
  private timer: NodeJS.Timeout | undefined;
  private urgency: Urgency = 'idle';
  private isWoken = false;
  private isFailing = false;
  private goodTurnMs: number | null = null;

  /** `turn` says how soon the next is wanted. */
  constructor(
    private readonly clock: Clock,
    private readonly turn: () => Urgency,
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
    if (this.timer && isLong(this.urgency)) this.rest('woken');
  };

  private run(): void {
    // A write that comes in the middle of a turn has not been looked at.
    this.isWoken &&= this.urgency === 'unfinished';
    try {
      const urgency = this.turn();
      if (urgency !== 'unfinished') [this.goodTurnMs, this.isFailing] = [this.clock.elapsedMs(), false];
      this.rest(this.isWoken && isLong(urgency) ? 'woken' : urgency);
    } catch (error) {
      this.isFailing = true;
      logFailure(error, { part: 'monitor' });
      this.rest('failed');
    }
  }

  private rest(urgency: Urgency): void {
    clearTimeout(this.timer);
    this.urgency = urgency;
    const timer = setTimeout(
      () => void ownTurn().then(() => this.timer === timer && this.run()),
      typeof urgency === 'number' ? Math.max(1, urgency) : REST_MS[urgency],
    );
    this.timer = timer;
  }
}
