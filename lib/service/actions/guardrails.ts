import type { ActionAnswer } from '@/lib/contract/actions';
import { GUARDRAIL_ACTOR } from '@/lib/contract/audit';
import type { ActionHost, BoardControls, BoardHandle } from '@/lib/monitor/handle';
import { STALE_DATA_SECONDS } from '@/lib/rules/context';
import type { Breach } from '@/lib/rules/runs/guardrails';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { usdText } from '@/lib/rules/spend/wording';
import { problem } from '@/lib/rules/verdict/conditions';
import { Steering } from './steering';

/** More at once is likelier a fault of ours, or a wrong limit, than so many runaways. */
const MOST_HOLDS_A_MINUTE = 3;
/** A person who releases a card has seen why it was held. */
const GRACE_SECONDS = 900;

interface Due {
  board: BoardControls;
  card: RunningCard;
  breach: Breach;
}

/** Holds the cards that breach a guardrail which is set to hold. */
export class GuardrailKeeper {
  private heldAt: number[] = [];
  private isTripped = false;
  /** A hold that failed has been audited, and the run's own alarm stands. */
  private readonly tried = new Set<string>();

  constructor(
    private readonly monitor: ActionHost,
    private readonly steering: Steering,
  ) {
    const advice = `They would have held over ${MOST_HOLDS_A_MINUTE} cards in a minute, so they only warn until no run breaches them. Check the limits, and stop what must be stopped.`;
    monitor.problemSources.push(() =>
      this.isTripped ? [problem('guardrails_tripped', 'act', 'The guardrails have stopped holding cards', advice)] : [],
    );
  }

  async enforce(): Promise<void> {
    const { now, policy, clock, boards } = this.monitor;
    if (policy.isReadOnly || clock.isFrozen) return;
    const due = boards.flatMap((board) => this.dueOn(board));
    this.heldAt = this.heldAt.filter((at) => now - at < 60);
    this.isTripped = due.length > 0 && (this.isTripped || due.length + this.heldAt.length > MOST_HOLDS_A_MINUTE);
    if (!this.isTripped) await Promise.allSettled(due.map((own) => this.hold(own)));
  }

  private dueOn(board: BoardControls): Due[] {
    const { assessment, snapshot } = board.state;
    const { canSync, isCopying, ageSeconds } = board.freshness;
    if (
      !assessment ||
      snapshot.verdict === 'unknown' ||
      !canSync ||
      isCopying ||
      (ageSeconds ?? Infinity) >= STALE_DATA_SECONDS
    )
      return [];
    return assessment.running.flatMap((card) => {
      const breach = card.breaches.find(({ holds }) => holds);
      if (!breach || this.tried.has(keyOf(board, card)) || this.steering.isBusy(board, card.id)) return [];
      const isMeasured =
        board.sessionOf(card.id)?.isGuess === false &&
        !snapshot.usageProblems.some(({ profile }) => profile === card.profile);
      return isMeasured && !this.wasJustReleased(board, card.id) ? { board, card, breach } : [];
    });
  }

  private wasJustReleased({ ledger }: BoardControls, cardId: string): boolean {
    const heldAt = ledger.holdsOf(cardId).find(({ guardrail }) => guardrail)?.at;
    if (heldAt === undefined) return false;
    const since = Math.max(heldAt, this.monitor.now - GRACE_SECONDS + 1);
    const entries = ledger
      .audit({ cardId, since: heldAt, limit: 100 })
      .filter(({ action, result }) => (action === 'release' && result === 'done') || result === 'elsewhere');
    return (entries.at(-1)?.at ?? -1) >= since;
  }

  private hold({ board, card, breach: { guardrail, predicate } }: Due): Promise<ActionAnswer> {
    this.tried.add(keyOf(board, card));
    this.heldAt.push(this.monitor.now);
    const cost = card.spend?.usd ? ` This run had cost ${usdText(card.spend)}.` : '';
    const note = `Held by the ${guardrail} guardrail, because the card ${predicate}.${cost}`;
    return this.steering.take(board, card.id, {
      action: 'hold',
      runId: card.runId,
      note,
      actor: GUARDRAIL_ACTOR,
      name: 'guardrail',
      guardrail,
    });
  }
}

const keyOf = (board: BoardHandle, { id, runId }: RunningCard): string => `${board.slug} ${id} ${runId}`;
