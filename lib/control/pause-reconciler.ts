import { isApiError } from '@/lib/contract/errors';
import type { GateCount } from '@/lib/hermes/host/gate';
import { ledgerHome } from '@/lib/hermes/host/home';
import { writeGate } from '@/lib/hermes/write/gate';
import { log, logFailure } from '@/lib/log/log';
import type { ActionHost } from '@/lib/monitor/handle';
import { covers } from '@/lib/rules/pauses/pause';
import { newLimitText, scopeText } from '@/lib/rules/pauses/wording';
import { unlessStoreFails } from '@/lib/store/faults';
import { saveIntent } from '@/lib/store/intents';
import { plural } from '@/lib/util/format';
import { filingBoard } from './pause-orders';
import { gateEntries, settleBoard } from './pause-steps';

/** The reconciler's part for pauses, which are carried out together since they overlap. */
export class PauseReconciler {
  count: GateCount | null = null;
  private gateTrouble: string | null = null;
  private settling: Promise<void> | null = null;
  /** A copy of a board, such as a backup, has no workers of its own. */
  private readonly ownsGate: boolean;

  constructor(private readonly monitor: ActionHost) {
    this.ownsGate = ledgerHome(monitor.home) === monitor.home.kanbanRoot;
  }

  /** It never waits for a board, so the gate is shut before anything else is tried. */
  writeGate(dropsOthers: boolean = false): void {
    const { home, storeId } = this.monitor;
    try {
      if (this.ownsGate) writeGate(home, storeId, gateEntries(this.monitor), this.count, dropsOthers);
      this.gateTrouble = null;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (!syscall) throw error;
      this.gateTrouble = `The gate’s file in Hermes’s home cannot be written (${code}), so running workers are not told.`;
    }
  }

  /** Resolves once a whole round has been made that began after this call. */
  async settle(): Promise<void> {
    await this.settling;
    await this.turn();
  }

  turn(): Promise<void> {
    return (this.settling ??= this.round().finally(() => (this.settling = null)));
  }

  private async round(): Promise<void> {
    const { monitor } = this;
    const intents = monitor.pauseIntents();
    const troubles = new Map<string, string>();
    const reached = monitor.boards.filter(({ slug }) => intents.some(({ wish }) => (wish.board ?? slug) === slug));
    for (const board of reached) {
      await settleBoard(board).catch((error: unknown) => {
        if (!isApiError(error)) logFailure(error, { part: 'pauses', board: board.slug });
        troubles.set(board.slug, `The cards of ${board.name} cannot be parked or released yet.`);
      });
    }
    for (const intent of intents) {
      const { action, wish } = intent;
      const boards = reached.filter(({ slug }) => (wish.board ?? slug) === slug);
      const trouble = this.gateTrouble ?? boards.map(({ slug }) => troubles.get(slug)).find(Boolean) ?? null;
      const hasCardsLeft = (): boolean =>
        boards.some(
          ({ state, ledger }) =>
            ledger
              .intents()
              .some(
                (open) =>
                  (open.wish as { isForPause?: true }).isForPause &&
                  !state.assessment?.running.some(({ id, pauseIds }) => id === open.target && pauseIds.length > 0),
              ) ||
            (state.assessment
              ? state.assessment.waiting.some(({ isParked, pauseIds }) => isParked && !pauseIds)
              : ledger.parkedCards().length > 0),
        );
      const isDone = action === 'resume' && trouble === null && !unlessStoreFails(hasCardsLeft, true);
      if (!isDone && trouble === intent.trouble) continue;
      const raised = action === 'resume' && wish.limit && newLimitText(wish.limit);
      const detail = [isDone ? this.readBack(intent) : trouble, raised].filter(Boolean).join(' ') || null;
      const change = isDone ? { result: 'done' as const, detail } : { detail };
      unlessStoreFails(
        () => filingBoard(monitor, wish.board).record((store) => saveIntent(store, { ...intent, trouble }, change)),
        null,
      );
      log.info(
        { action, scope: intent.scope, audit: intent.id, trouble },
        isDone ? 'An action has ended' : 'A pause has changed',
      );
      boards.forEach((board) => board.refresh());
    }
  }

  private readBack({ scope, target, wish }: ReturnType<ActionHost['pauseIntents']>[number]): string {
    const resumed = {
      scope,
      board: wish.board,
      profile: target,
      cardId: scope === 'card' || scope === 'wave' ? target : null,
    };
    const stillPaused = this.monitor.boards.flatMap(({ slug, state: { assessment }, waves }) =>
      [...(assessment?.running ?? []), ...(assessment?.waiting ?? [])].filter(
        ({ id, profile, pauseIds }) =>
          pauseIds?.length && covers(resumed, { board: slug, cardId: id, profile, wave: waves.of(id)?.root ?? null }),
      ),
    ).length;
    if (stillPaused > 0) return `${plural(stillPaused, 'card is', 'cards are')} still under another pause.`;
    const place = { board: wish.board ?? '', cardId: resumed.cardId ?? '', profile: target, wave: resumed.cardId };
    const other = this.monitor.pauses().find((pause) => covers(pause, place));
    return other ? `${scopeText(other)} is still paused by ${other.by}.` : 'No pause covers it any more.';
  }
}
