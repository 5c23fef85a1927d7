import type { AuditEntry } from '@/lib/contract/audit';
import type { Recovery, TriageCard } from '@/lib/contract/triage';
import type { BoardHandle } from '@/lib/monitor/handle';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { followUp } from '@/lib/rules/stops/follow-up';
import { stopGroupKey } from '@/lib/rules/stops/groups';
import { groupBy } from '@/lib/util/collections';

const FOLLOW_SECONDS = 3600;
/** A trial is followed for as long as its group has cards left, up to this. */
const TRIAL_SECONDS = 7 * 86400;
const FOLLOWED_CARDS = 100;
const AUDIT_ENTRIES_READ = 500;

export const actorOf = ({ name, actor }: AuditEntry): string | null => name ?? actor;

/** What became of the cards that were lately freed, and of older ones whose groups are still stopped. */
export function recoveriesOn(
  { ledger, slug, state }: BoardHandle,
  openGroups: ReadonlySet<string>,
  now: number,
): Recovery[] {
  const { stopped = [], waiting = [] } = state.assessment ?? {};
  const groupOf = ({ cause, profile, fault }: AuditEntry): string =>
    stopGroupKey({ cause: cause ?? 'unknown', profile, fault });
  const freed = ledger
    .audit({ since: now - TRIAL_SECONDS, limit: AUDIT_ENTRIES_READ })
    .filter((entry) => entry.result === 'unblocked' && (isRecent(entry, now) || openGroups.has(groupOf(entry))));

  return [...groupBy(freed, (entry) => entry.cardId).values()].slice(0, FOLLOWED_CARDS).map(([entry]) => {
    const { cardId, title, at, cause, profile, priorRunId } = entry;
    const isTrial = (run: LedgerRun): boolean =>
      run.runId > (priorRunId ?? 0) && run.startedAt >= at && (cause !== 'credentials' || run.profile === profile);
    return {
      board: slug,
      cardId,
      at,
      title: title ?? cardId,
      group: groupOf(entry),
      by: actorOf(entry),
      ...followUp({
        cause: cause ?? 'unknown',
        runs: ledger.runsOfCard(cardId).filter(isTrial),
        stopped: stopped.find((card) => card.id === cardId),
        waiting: waiting.find((card) => card.id === cardId),
        canReadUsage: !state.snapshot.usageProblems.some((problem) => problem.profile === profile),
      }),
    };
  });
}

export const isRecent = ({ at }: { at: number }, now: number): boolean => now - at <= FOLLOW_SECONDS;

/** A proof stands until the rest are freed, unless a card has stopped since it began. */
export function trialFor(key: string, cards: TriageCard[], recoveries: Recovery[], now: number): Recovery | null {
  const own = recoveries.filter((recovery) => recovery.group === key);
  const proof = own.find(({ progress, at }) => progress === 'proven' && cards.every((card) => (card.since ?? 0) <= at));
  const [latest] = own;
  return proof ?? (latest && latest.progress !== 'proven' && isRecent(latest, now) ? latest : null);
}
