import { isSuccess, refusalIn, request, type Reply } from '@/lib/alerts/channels/http';
import { log } from '@/lib/log/log';
import { pace } from '@/lib/monitor/clock';
import type { AlertHost, BoardHandle } from '@/lib/monitor/handle';
import { STALE_DATA_SECONDS } from '@/lib/rules/context';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';

const PING_MS = 60_000;

/** healthchecks.io answers 200 to a ping that it throws away, as `OK (not found)` or `OK (rate limited)`. */
function failureIn(reply: Reply): string | null {
  if (!isSuccess(reply)) return refusalIn(reply);
  const reason = /^OK \(([a-z ]{1,40})\)$/.exec(reply.body.trim())?.[1];
  if (reason === 'not found') return 'it has no check at this address, so nothing would notice if Lapsewatch stopped';
  return reason ? `it ignored the ping (${reason})` : null;
}

/** Its ping means "I have lately read every board, and could have alerted". Anything less, and its silence says so. */
export class DeadMan {
  private failure: string | null = null;
  private readonly isDue: () => boolean;

  constructor(
    private readonly monitor: AlertHost,
    private readonly url: string,
  ) {
    this.isDue = pace(monitor.clock, PING_MS);
  }

  problems(): RatedProblem[] {
    return this.failure
      ? [problem('dead_man', 'watch', 'The dead-man ping is failing', `${new URL(this.url).host}: ${this.failure}.`)]
      : [];
  }

  async pingIfWell(canAlert: boolean): Promise<void> {
    const { isTurning, store, boards } = this.monitor;
    const isRead = ({ state, freshness }: BoardHandle): boolean =>
      state.snapshot.verdict !== 'unknown' && (freshness.ageSeconds ?? Infinity) < STALE_DATA_SECONDS;
    if (!(canAlert && isTurning && !store.failure && boards.every(isRead) && this.isDue())) return;
    const reply = await request(this.url, { method: 'GET' });
    this.failure = typeof reply === 'string' ? reply : failureIn(reply);
    if (this.failure) log.warn({ error: this.failure }, 'The dead-man ping failed');
  }
}
