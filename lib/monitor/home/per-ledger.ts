import type { PolicyHolder } from '@/lib/settings/policy';
import type { LedgerView } from '@/lib/store/ledger-view';

/** Keeps what was read from each board's ledger until that or the policy changes, so that a quiet board costs nothing. */
export function perLedger<Value>(
  holder: PolicyHolder,
  read: (ledger: LedgerView) => Value,
): (ledger: LedgerView) => Value {
  const kept = new Map<number, { version: string; policy: PolicyHolder['policy']; value: Value }>();
  return (ledger) => {
    const [{ version, board }, { policy }] = [ledger, holder];
    const last = kept.get(board.id);
    if (last?.version === version && last.policy === policy) return last.value;
    const value = read(ledger);
    kept.set(board.id, { version, policy, value });
    return value;
  };
}
