import type { Viewer } from '@/lib/api/viewer';
import type { BoardWatcher } from '@/lib/monitor/board-watcher';
import type { Monitor } from '@/lib/monitor/monitor';
import { followUp, type FollowUp } from '@/lib/rules/follow-up';
import { mergeIncidents, type RateLimitIncident } from '@/lib/rules/rate-limits';
import type { StopCause } from '@/lib/rules/stop-cause';
import { allowsBulk, stopGroupKey, stopSentence, whatToFix } from '@/lib/rules/stop-groups';
import { byUrgency, type StoppedCard } from '@/lib/rules/stopped-cards';
import { listAudit, type AuditEntry } from '@/lib/store/audit';
import { runsOfCard } from '@/lib/store/ledger-queries';
import { groupBy, sumOf, unique } from '@/lib/util/collections';
import { LIMITS } from '@/lib/util/limits';
import { boardsFor } from './lookup';
import { auditFor, stoppedFor } from './visibility';

const FOLLOW_SECONDS = 3600;
const FOLLOWED_CARDS = 100;
const AUDIT_PAGE = 500;

export type TriageCard = StoppedCard & { board: string; boardName?: string };

export interface Recovery extends FollowUp {
  board: string;
  cardId: string;
  title: string;
  at: number;
  group: string;
}

export interface TriageGroup {
  key: string;
  cause: StopCause;
  profile: string | null;
  sentence: string;
  fix: string;
  inferred: boolean;
  evidence: string[];
  behind: number;
  total: number;
  /** Cards of the same group on boards that were not asked for. */
  elsewhere: number;
  allowsBulk: boolean;
  cards: TriageCard[];
  /** The card of this group that was freed last, while its fate still says something about the rest. */
  trial: Recovery | null;
}

export interface Triage {
  groups: TriageGroup[];
  recoveries: Recovery[];
  rateLimit: RateLimitIncident | null;
  unreadableBoards: string[];
}

function recoveriesOn(watcher: BoardWatcher, now: number): Recovery[] {
  const { store, board } = watcher.ledger;
  const freed = listAudit(store, board, { since: now - FOLLOW_SECONDS, limit: AUDIT_PAGE }).filter(
    ({ result }) => result === 'unblocked',
  );
  if (freed.length > 0) watcher.freshenUsage();
  const { stopped = [], waiting = [] } = watcher.state.assessment ?? {};
  return [...groupBy(freed, (entry) => entry.cardId).values()]
    .slice(0, FOLLOWED_CARDS)
    .map(([{ cardId, title, at, cause, profile, priorRunId }]) => ({
      board: board.slug,
      cardId,
      title: title ?? cardId,
      at,
      group: stopGroupKey({ cause: cause ?? 'unknown', profile }),
      ...followUp({
        runs: runsOfCard(store, board, cardId).filter((run) => run.runId > (priorRunId ?? 0) && run.startedAt >= at),
        stopped: stopped.find((card) => card.id === cardId),
        waiting: waiting.find((card) => card.id === cardId),
        canReadUsage: !watcher.meter.problems.some((problem) => problem.profile === profile),
      }),
    }));
}

/** A card that stopped after the trial began means that the trial no longer speaks for the key. */
function trialFor(key: string, cards: TriageCard[], recoveries: Recovery[]): Recovery | null {
  const trial = recoveries.find((recovery) => recovery.group === key);
  const isOutdated = trial?.progress === 'proven' && cards.some((card) => (card.since ?? 0) > trial.at);
  return trial && !isOutdated ? trial : null;
}

export function triage(monitor: Monitor, slug: string | undefined, viewer: Viewer): Triage {
  const watchers = boardsFor(monitor, slug);
  const stoppedOn = ({ state, location }: BoardWatcher): TriageCard[] =>
    (state.assessment?.stopped ?? []).map((card) => ({
      ...stoppedFor(viewer, card),
      board: location.slug,
      boardName: location.name,
    }));
  const elsewhere = groupBy(
    monitor.boards.filter((watcher) => !watchers.includes(watcher)).flatMap(stoppedOn),
    stopGroupKey,
  );
  const recoveries = watchers.flatMap((watcher) => recoveriesOn(watcher, monitor.now)).sort((a, b) => b.at - a.at);

  const groups = [...groupBy(watchers.flatMap(stoppedOn).sort(byUrgency), stopGroupKey)].map(
    ([key, cards]): TriageGroup => {
      const { cause, profile } = cards[0];
      const idsOn = (board: string): string[] => cards.filter((card) => card.board === board).map((card) => card.id);
      return {
        key,
        cause,
        profile,
        sentence: stopSentence(cards),
        fix: whatToFix(cards.find((card) => card.fault) ?? cards[0]),
        inferred: cards.every((card) => card.inferred),
        evidence: unique(cards.flatMap((card) => card.evidence)).slice(0, 3),
        behind: sumOf(watchers, (watcher) => watcher.dependencies().behindAll(idsOn(watcher.location.slug))),
        total: cards.length,
        elsewhere: elsewhere.get(key)?.length ?? 0,
        allowsBulk: allowsBulk(cause),
        cards: cards.slice(0, LIMITS.cardsPerUnblock),
        trial: allowsBulk(cause) ? trialFor(key, cards, recoveries) : null,
      };
    },
  );
  return {
    groups: groups.sort((a, b) => b.behind - a.behind || b.total - a.total || (a.key < b.key ? -1 : 1)),
    recoveries,
    rateLimit: mergeIncidents(watchers.flatMap(({ state }) => state.snapshot.rateLimit ?? [])),
    unreadableBoards: watchers
      .filter(({ state }) => state.snapshot.verdict === 'unknown')
      .map(({ location }) => location.name),
  };
}

export function auditLog(monitor: Monitor, slug: string | undefined, viewer: Viewer): { entries: AuditEntry[] } {
  const watchers = boardsFor(monitor, slug);
  const boards = slug ? watchers.map(({ ledger }) => ledger.board) : monitor.storedBoards;
  const entries = boards
    .flatMap((board) => listAudit(monitor.store, board, { limit: AUDIT_PAGE }))
    .sort((a, b) => b.at - a.at);
  return { entries: entries.slice(0, AUDIT_PAGE).map((entry) => auditFor(viewer, entry)) };
}
