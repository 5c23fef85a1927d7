import { LIMITS } from '@/lib/contract/limits';
import type { Viewer } from '@/lib/contract/session';
import type { Recovery, Triage, TriageCard, TriageGroup } from '@/lib/contract/triage';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { mergeIncidents } from '@/lib/rules/dispatch/rate-limits';
import { followUp } from '@/lib/rules/stops/follow-up';
import { allowsBulk, stopGroupKey, stopSentence, whatToFix } from '@/lib/rules/stops/groups';
import { byUrgency } from '@/lib/rules/stops/stopped-cards';
import { boardsFor } from '@/lib/service/lookup';
import { unlessStoreFails } from '@/lib/store/faults';
import { groupBy, sumOf, unique } from '@/lib/util/collections';
import { stoppedFor } from './visibility';

const FOLLOW_SECONDS = 3600;
const FOLLOWED_CARDS = 100;
const AUDIT_ENTRIES_READ = 500;

function recoveriesOn(board: BoardHandle, now: number): Recovery[] {
  const { ledger } = board;
  const freed = ledger
    .audit({ since: now - FOLLOW_SECONDS, limit: AUDIT_ENTRIES_READ })
    .filter(({ result }) => result === 'unblocked');

  const { stopped = [], waiting = [] } = board.state.assessment ?? {};
  return [...groupBy(freed, (entry) => entry.cardId).values()]
    .slice(0, FOLLOWED_CARDS)
    .map(([{ cardId, title, at, cause, fault, profile, priorRunId }]) => ({
      board: board.slug,
      cardId,
      title: title ?? cardId,
      at,
      group: stopGroupKey({ cause: cause ?? 'unknown', profile, fault }),
      ...followUp({
        runs: ledger.runsOfCard(cardId).filter((run) => run.runId > (priorRunId ?? 0) && run.startedAt >= at),
        stopped: stopped.find((card) => card.id === cardId),
        waiting: waiting.find((card) => card.id === cardId),
        canReadUsage: !board.state.snapshot.usageProblems.some((problem) => problem.profile === profile),
      }),
    }));
}

/** A card that stopped after the trial began means that the trial no longer speaks for the key. */
function trialFor(key: string, cards: TriageCard[], recoveries: Recovery[]): Recovery | null {
  const trial = recoveries.find((recovery) => recovery.group === key);
  const isOutdated = trial?.progress === 'proven' && cards.some((card) => (card.since ?? 0) > trial.at);
  return trial && !isOutdated ? trial : null;
}

export function triage(monitor: Boards, slug: string | undefined, viewer: Viewer): Triage {
  const boards = boardsFor(monitor, slug);
  const stoppedOn = ({ state, slug, name }: BoardHandle): TriageCard[] =>
    (state.assessment?.stopped ?? []).map((card) => ({
      ...stoppedFor(viewer, card),
      board: slug,
      boardName: name,
    }));
  const elsewhere = groupBy(monitor.boards.filter((board) => !boards.includes(board)).flatMap(stoppedOn), stopGroupKey);
  const recoveries = boards
    .flatMap((board) => unlessStoreFails(() => recoveriesOn(board, monitor.now), []))
    .sort((a, b) => b.at - a.at);

  const groups = [...groupBy(boards.flatMap(stoppedOn).sort(byUrgency), stopGroupKey)].map(
    ([key, cards]): TriageGroup => {
      const { cause, profile } = cards[0];
      const idsOn = (slug: string): string[] => cards.filter((card) => card.board === slug).map((card) => card.id);
      return {
        key,
        cause,
        profile,
        sentence: stopSentence(cards),
        fix: whatToFix(cards.find((card) => card.fault) ?? cards[0]),
        inferred: cards.every((card) => card.inferred),
        evidence: unique(cards.flatMap((card) => card.evidence)).slice(0, 3),
        behind: sumOf(boards, (board) => board.state.dependencies.behindAll(idsOn(board.slug))),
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
    rateLimit: mergeIncidents(boards.flatMap(({ state }) => state.snapshot.rateLimit ?? [])),
    unreadableBoards: boards.filter(({ state }) => state.snapshot.verdict === 'unknown').map(({ name }) => name),
  };
}
