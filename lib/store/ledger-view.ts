import type { AuditEntry } from '@/lib/contract/audit';
import type { ListedRun } from '@/lib/contract/runs';
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, LinkDetails } from '@/lib/rules/spend/run-cost';
import type { FileChange } from '@/lib/rules/waves/overlaps';
import { holdsOf, listAudit, pendingPlans } from './audit';
import type { StoredBoard } from './boards';
import { blockedCardsIn, fileChangesIn, lifetimeTotals, runsIn, runsOfCard, type EndingTotal } from './ledger-queries';
import { Store } from './store';

/** What can be read of one board's history. */
export class LedgerView {
  constructor(
    private readonly store: Store,
    readonly board: StoredBoard,
    /** Moves whenever an answer may have changed. */
    readonly version: string = '',
  ) {}

  runsIn(window: Window, now: number): LedgerRun[] {
    return runsIn(this.store, [this.board], window, now);
  }

  runsOfCard(cardId: string): (LedgerRun & LinkDetails)[] {
    return runsOfCard(this.store, this.board, cardId);
  }

  blockedCardsIn(window: Window): string[] {
    return blockedCardsIn(this.store, this.board, window);
  }

  /** The breaker's blocks, which close no run. */
  runlessBlocksIn({ since, until }: Window): ListedRun[] {
    const sql = `SELECT card_id AS cardId, title, at FROM card_events WHERE board_id = ? AND kind = 'block' AND at >= ? AND at < ?`;
    return this.store
      .all<{ cardId: string; title: string; at: number }>(sql, this.board.id, since, until)
      .map(({ at, ...card }) => ({
        ...card,
        board: this.board.slug,
        runId: null,
        profile: null,
        startedAt: at,
        endedAt: at,
        ending: 'blocked',
        exitCode: null,
        counted: null,
        isRepeat: false,
        spend: null,
      }));
  }

  fileChangesIn(window: Window): FileChange[] {
    return fileChangesIn(this.store, this.board, window);
  }

  lifetimeTotals(): EndingTotal[] {
    return lifetimeTotals(this.store, this.board);
  }

  holdsOf(cardId: string): ReturnType<typeof holdsOf> {
    return holdsOf(this.store, this.board.id, cardId);
  }

  pendingPlans(): ReturnType<typeof pendingPlans> {
    return pendingPlans(this.store, this.board.id);
  }

  audit(filter: Parameters<typeof listAudit>[2]): AuditEntry[] {
    return listAudit(this.store, this.board, filter);
  }
}
