import { LIMITS } from '@/lib/contract/limits';
import type { Viewer } from '@/lib/contract/session';
import type { HeldCard, Triage, TriageCard, TriageGroup } from '@/lib/contract/triage';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { mergeIncidents } from '@/lib/rules/dispatch/rate-limits';
import { allowsBulk, stopGroupKey, stopSentence, whatToFix } from '@/lib/rules/stops/groups';
import { byUrgency } from '@/lib/rules/stops/stopped-cards';
import { boardsFor } from '@/lib/service/lookup';
import { unlessStoreFails } from '@/lib/store/faults';
import { groupBy, sumOf, unique } from '@/lib/util/collections';
import { isRecent, recoveriesOn, trialFor } from './recoveries';
import { stoppedFor } from './visibility';

function heldOn(board: BoardHandle): HeldCard[] {
  const { state, slug, name } = board;
  return (state.assessment?.waiting ?? []).flatMap(({ id, title, profile, hold, holdId }) => {
    if (!hold) return [];
    const entry = unlessStoreFails(() => board.ledger.audit({ cardId: id, since: hold.at }), []).find(
      ({ eventId }) => eventId === holdId,
    );
    const reasons = { note: entry?.note ?? null, why: entry?.priorReason ?? null };
    return { board: slug, boardName: name, id, title, profile, hold, holdId, ...reasons };
  });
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
  const grouped = groupBy(boards.flatMap(stoppedOn).sort(byUrgency), stopGroupKey);
  const openGroups = new Set(grouped.keys());
  const recoveries = boards
    .flatMap((board) => unlessStoreFails(() => recoveriesOn(board, openGroups, monitor.now), []))
    .sort((a, b) => b.at - a.at);

  const groups = [...grouped].map(([key, cards]): TriageGroup => {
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
      trial: allowsBulk(cause) ? trialFor(key, cards, recoveries, monitor.now) : null,
    };
  });
  return {
    groups: groups.sort((a, b) => b.behind - a.behind || b.total - a.total || (a.key < b.key ? -1 : 1)),
    held: boards.flatMap(heldOn).sort((a, b) => a.hold.at - b.hold.at),
    recoveries: recoveries.filter((recovery) => isRecent(recovery, monitor.now)),
    rateLimit: mergeIncidents(boards.flatMap(({ state }) => state.snapshot.rateLimit ?? [])),
    unreadableBoards: boards.filter(({ state }) => state.snapshot.verdict === 'unknown').map(({ name }) => name),
  };
}
