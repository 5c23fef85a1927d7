import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { unlessStoreFails } from '@/lib/store/faults';
import { Store } from '@/lib/store/store';
import { hashOf, hasNeededLogin, noteLoginIsNeeded, readTokenTable, type TokenInfo } from '@/lib/store/tokens';

/** The tokens in force. It remembers them, so that no fault of the store can remove the login or lock everyone out. */
export class Keyring {
  private table: ReturnType<typeof readTokenTable>;
  /** The store has lost its tokens, and nobody asked for that. */
  areTokensLost: boolean;

  constructor(private readonly store: Store) {
    this.table = readTokenTable(store);
    this.areTokensLost = this.table.tokens.size === 0 && hasNeededLogin(store);
    store.checkHealth();
    if (this.table.tokens.size > 0) noteLoginIsNeeded(store);
  }

  /** Revoked tokens count, or revoking the last one would open the dashboard to its holder. */
  get isEmpty(): boolean {
    return this.table.tokens.size === 0 && !this.areTokensLost;
  }

  refresh(): void {
    const table = unlessStoreFails(() => readTokenTable(this.store), null);
    if (!table) return;
    this.areTokensLost = table.tokens.size === 0 && !this.isEmpty && table.clearedAtMs <= this.table.clearedAtMs;
    if (!this.areTokensLost) this.table = table;
  }

  knows(token: string): boolean {
    return this.table.tokens.has(hashOf(token));
  }

  find(token: string): TokenInfo | undefined {
    const found = this.table.tokens.get(hashOf(token));
    return found?.revokedAt === null ? found : undefined;
  }

  problems(): RatedProblem[] {
    const advice =
      'Those that were in force work until a restart, after which nobody can sign in. Restore the database, or run: lapsewatch token add NAME';
    return this.areTokensLost
      ? [problem('tokens_lost', 'watch', 'The tokens are gone from Lapsewatch’s database', advice)]
      : [];
  }
}
