import { onWrite } from '@/lib/hermes/change';
import { pace, type Clock } from './clock';
import { Lull } from './lull';

/** With no sign of a write, a board is still looked at this often, since some file systems report none. */
const IDLE_POLL_MS = 500;
/** After a sign of a write, it is looked at on every turn for this long. */
const ALERT_MS = 2000;

/** Decides, turn by turn, whether a board is worth a look. */
export class Attention {
  isDue = true;
  private readonly lull: Lull;
  private readonly isIdlePollDue: () => boolean;
  private stirredMs = -Infinity;
  private stopListening: (() => void) | null = null;

  constructor(
    private readonly file: string,
    private readonly clock: Clock,
  ) {
    this.lull = new Lull(file);
    this.isIdlePollDue = pace(clock, IDLE_POLL_MS);
  }

  /** A burst of commits is under way. */
  get awaitsLull(): boolean {
    return this.lull.isAwaited;
  }

  get isAlert(): boolean {
    return this.awaitsLull || this.clock.elapsedMs() - this.stirredMs < ALERT_MS;
  }

  stir(): void {
    this.stirredMs = this.clock.elapsedMs();
  }

  check(wake: () => void): void {
    this.stopListening ??= onWrite(this.file, () => {
      this.stir();
      wake();
    });
    this.isDue = this.isAlert || this.isIdlePollDue();
    if (!this.isDue) return;
    this.lull.check(this.clock.elapsedMs());
    this.isDue = this.lull.mayRefresh;
  }

  /** The next check listens afresh, as it must when the folder may have been replaced. */
  release(): void {
    this.stopListening?.();
    this.stopListening = null;
  }
}
