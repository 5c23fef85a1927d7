import { countAskedAtMs } from '@/lib/hermes/host/gate';
import { sweepGateRecords } from '@/lib/hermes/write/gate';
import type { Hands } from '@/lib/hermes/write/hands';
import { logFailure } from '@/lib/log/log';
import { pace } from '@/lib/monitor/clock';
import type { ActionHost } from '@/lib/monitor/handle';
import { unlessStoreFails } from '@/lib/store/faults';
import { ownTurn } from '@/lib/util/turns';
import { raiseHolds, raiseKeeps } from './guardrails';
import { freeCallsUnder, hasActingLimit } from './limits';
import { raisePauses } from './pause-guardrails';
import { Reconciler } from './reconciler';

const TURN_MS = 1000;
/** Near a limit a worker waits for its last call to be counted, so its request is looked for this often. */
const LISTEN_MS = 50;
/** With this many, a worker hardly ever uses them up between two counts. */
const FEW_FREE_CALLS = 6;
/** However many workers ask, counting rests this many times as long as it took. */
const REST_FACTOR = 10;
/** With nobody asking, the count is renewed often enough for the gate to know that we are there. */
const RECOUNT_MS = 5500;
const SWEEP_MS = 3600_000;

/** What happens with no request: guardrails raise intents, and the reconciler carries them out. */
export class Control {
  readonly reconciler: Reconciler;
  private readonly isSweepDue: () => boolean;
  private countedMs = -Infinity;

  constructor(
    private readonly monitor: ActionHost,
    hands: Hands,
  ) {
    this.reconciler = new Reconciler(monitor, hands);
    this.isSweepDue = pace(monitor.clock, SWEEP_MS);
  }

  /** `onGuarded` is called once the gate is written. What follows can wait long for a `hermes`. */
  async turn(onGuarded?: () => void): Promise<void> {
    const { monitor, reconciler } = this;
    if (monitor.policy.isReadOnly) return onGuarded?.();
    try {
      if (!monitor.clock.isFrozen) await this.guard();
      reconciler.pauses.writeGate();
    } finally {
      onGuarded?.();
      await reconciler.turn();
    }
    const isRunning = (name: string): boolean =>
      monitor.boards.some(({ slug, state }) =>
        state.assessment?.running.some(({ id }) => name === `${slug}.${id}.json`),
      );
    if (this.isSweepDue()) sweepGateRecords(monitor.home, isRunning);
  }

  start(): void {
    let turnedMs = -Infinity;
    let restMs = 0;
    const listen = async (): Promise<void> => {
      if (performance.now() - turnedMs >= (this.isAsked ? restMs : TURN_MS)) {
        await ownTurn();
        const startedMs = performance.now();
        await new Promise<void>(
          (guarded) => void this.turn(guarded).catch((error) => logFailure(error, { part: 'control' })),
        );
        turnedMs = performance.now();
        restMs = Math.min(TURN_MS, (turnedMs - startedMs) * REST_FACTOR);
      }
      const isListening =
        (this.reconciler.pauses.count?.freeCalls ?? Infinity) < FEW_FREE_CALLS &&
        this.monitor.boards.some(({ state }) => state.assessment?.running.length);
      setTimeout(listen, isListening ? LISTEN_MS : TURN_MS).unref();
    };
    void listen();
  }

  private get isAsked(): boolean {
    const { count } = this.reconciler.pauses;
    // A file's time can lag the clock by a tick of the system's.
    return count !== null && countAskedAtMs(this.monitor.home) > count.countedAtMs - LISTEN_MS;
  }

  /** The gate is told of a count only once every pause that it calls for has been recorded. */
  private async guard(): Promise<void> {
    const { monitor } = this;
    const { pauses } = this.reconciler;
    const [countedAtMs, nowMs] = [Date.now(), monitor.clock.elapsedMs()];
    const isLimited = hasActingLimit(monitor);
    const isDue = isLimited && (this.isAsked || nowMs - this.countedMs >= RECOUNT_MS);
    const isCounted = isDue && (await monitor.recount());
    unlessStoreFails(() => {
      if (raisePauses(monitor)) monitor.refreshPauses();
      raiseHolds(monitor);
      raiseKeeps(monitor);
      if (isCounted) this.countedMs = nowMs;
      pauses.count = isCounted ? { countedAtMs, freeCalls: freeCallsUnder(monitor) } : isLimited ? pauses.count : null;
    }, undefined);
  }
}
