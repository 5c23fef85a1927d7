import type { AuditEntry } from '@/lib/contract/audit';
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
