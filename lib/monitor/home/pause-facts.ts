import type { Intent } from '@/lib/contract/intents';
import type { Pause, PauseWish } from '@/lib/contract/pauses';
import { toPause } from '@/lib/rules/pauses/pause';
import type { Allowances } from '@/lib/rules/runs/limits';
import { unlessStoreFails } from '@/lib/store/faults';
import { pauseIntents } from '@/lib/store/intents';
import { allowancesOf } from '@/lib/store/pauses';
import type { Store } from '@/lib/store/store';

/** The home's pauses and raised limits. While the store cannot be read the last known stand, so that no fault opens the gate. */
export class PauseFacts {
  private last: { intents: Intent<PauseWish>[]; allowances: Allowances } = { intents: [], allowances: new Map() };

  constructor(
    private readonly store: Store,
    private readonly home: string,
  ) {}

  intents(): Intent<PauseWish>[] {
    return (this.last.intents = unlessStoreFails(() => pauseIntents(this.store, this.home), this.last.intents));
  }

  inForce(now: number, boards: { slug: string; name: string }[]): Pause[] {
    const nameOf = (board: string | null): string | null => boards.find(({ slug }) => slug === board)?.name ?? board;
    return this.intents().flatMap((intent) =>
      intent.action === 'pause' ? toPause(intent, now, nameOf(intent.wish.board)) : [],
    );
  }

  allowances(): Allowances {
    return (this.last.allowances = unlessStoreFails(() => allowancesOf(this.store, this.home), this.last.allowances));
  }
}
