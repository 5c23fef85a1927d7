import { logFailure } from '@/lib/log/log';
import type { Clock } from './clock';

const REST_MS = { working: 1, woken: 5, alert: 50, idle: 250, failed: 250 };
/** The loop counts as failed when it has completed no turn for this long. */
const FAILED_AFTER_MS = 10_000;

/** A number is the milliseconds until a burst of commits may be over. */
export type Urgency = keyof typeof REST_MS | number;

/** Takes turn after turn, whatever goes wrong in one. */
export class Loop {
  private timer: NodeJS.Timeout | undefined;
  private urgency: Urgency = 'idle';
  private goodTurnMs: number | null = null;

  /** `turn` says how soon the next is wanted. */
  constructor(
    private readonly clock: Clock,
    private readonly turn: () => Urgency,
  ) {}

  /** One that was never started has not failed: `check` takes its own turns. */
  get isTurning(): boolean {
    return (
      this.goodTurnMs === null ||
      this.urgency !== 'failed' ||
      this.clock.elapsedMs() - this.goodTurnMs < FAILED_AFTER_MS
    );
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
    if (this.timer && (this.urgency === 'alert' || this.urgency === 'idle')) this.rest('woken');
  };

  private run(): void {
    try {
      const urgency = this.turn();
      this.goodTurnMs = this.clock.elapsedMs();
      this.rest(urgency);
    } catch (error) {
      logFailure(error, { part: 'monitor' });
      this.rest('failed');
    }
  }

  private rest(urgency: Urgency): void {
    clearTimeout(this.timer);
    this.urgency = urgency;
    this.timer = setTimeout(() => this.run(), typeof urgency === 'number' ? Math.max(1, urgency) : REST_MS[urgency]);
  }
}
