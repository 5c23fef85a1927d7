import type { Hands } from '@/lib/hermes/write/hands';
import { logFailure } from '@/lib/log/log';
import type { ActionHost } from '@/lib/monitor/handle';
import { unlessStoreFails } from '@/lib/store/faults';
import { raiseHolds } from './guardrails';
import { Reconciler } from './reconciler';

const TURN_MS = 1000;

/** What happens with no request: guardrails raise intents, and the reconciler carries them out. */
export class Control {
  readonly reconciler: Reconciler;

  constructor(
    private readonly monitor: ActionHost,
    hands: Hands,
  ) {
    this.reconciler = new Reconciler(monitor, hands);
  }

  async turn(): Promise<void> {
    try {
      unlessStoreFails(() => raiseHolds(this.monitor), null);
    } finally {
      await this.reconciler.turn();
    }
  }

  start(): void {
    const turn = (): void => void this.turn().catch((error) => logFailure(error, { part: 'control' }));
    turn();
    setInterval(turn, TURN_MS).unref();
  }
}
