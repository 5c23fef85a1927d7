import { invalid, noSuchCard } from '@/lib/contract/errors';
import type { Attempt, CardList, CardView, CommentList, FoundCard } from '@/lib/contract/cards';
import type { CardsQuery } from '@/lib/contract/inputs';
import type { Viewer } from '@/lib/contract/session';
import { readCardRecord, type CardRecord } from '@/lib/hermes/board/card-record';
import { distinctValues, holdsStatus, searchCards } from '@/lib/hermes/board/card-search';
import { readHandoff } from '@/lib/hermes/board/handoff';
import { STATUSES } from '@/lib/hermes/pure/constants';
import { bookedError, findBookedFault } from '@/lib/hermes/pure/error-text';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import type { LedgerRun, LinkDetails, Tariff } from '@/lib/rules/spend/run-cost';
import { spendOf, Tally } from '@/lib/rules/spend/tally';
import { requireBoard, windowOf } from '@/lib/service/lookup';
import { omit, unique } from '@/lib/util/collections';
import { cut } from '@/lib/util/format';
import { redact, redactJson } from '@/lib/util/redact';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { overlapsIn } from './overlaps';
import { hadThis, pagesOfRuns } from './runs';
import { auditFor, recordFor, stoppedFor } from './visibility';

async function cardsThatHad(board: BoardHandle, query: CardsQuery, now: number): Promise<string[] | undefined> {
  if (!query.had) return undefined;
  const window = windowOf(query, now, 86400);
  if (query.had === 'block') return board.ledger.blockedCardsIn(window);
  const ids: string[] = [];
  for await (const runs of pagesOfRuns([board.ledger], window, now))
    ids.push(...runs.filter((run) => hadThis(query.had, run.ending)).map((run) => run.cardId));
  return ids;
}

/** Why each card that is not moving is not. */
export function reasonsOn({ state }: BoardHandle): Map<string, string> {
  const { stopped = [], waiting = [] } = state.assessment ?? {};
  return new Map([
    ...waiting.map((card) => [card.id, card.sentence] as const),
    ...stopped.map((card) => [card.id, card.reason] as const),
  ]);
}

/** A newer Hermes may have statuses of its own, so the board has the last word. */
async function checkStatus(board: BoardHandle, status: string | undefined): Promise<void> {
  if (status === undefined || STATUSES.includes(status)) return;
  if (await board.read((file) => holdsStatus(file, status))) return;
  throw invalid(`status: Expected one of ${STATUSES.join(', ')}.`);
}

export async function listCards(monitor: Boards, slug: string, query: CardsQuery): Promise<CardList> {
  const board = requireBoard(monitor, slug);
  await checkStatus(board, query.status);
  const ids = await cardsThatHad(board, query, monitor.now);
  const { cards, ...page } = await board.read((file) => ({
    ...searchCards(file, { ...query, ids }),
    profiles: distinctValues(file, 'assignee'),
    tenants: distinctValues(file, 'tenant'),
  }));
  const why = reasonsOn(board);
  return { ...page, cards: cards.map((card) => ({ ...card, why: why.get(card.id) ?? null })) };
}

const FOUND_CARDS = 20;

/** The newest matches on every board that can be read. */
export async function findCards(monitor: Boards, q: string | undefined): Promise<{ cards: FoundCard[] }> {
  const cards: FoundCard[] = [];
  for (const board of monitor.boards.filter(({ state }) => state.snapshot.verdict !== 'unknown')) {
    const found = await board.read((file) => searchCards(file, { q }).cards);
    cards.push(...found.map((card) => ({ ...card, board: board.slug, boardName: board.name })));
    await nextTurn();
  }
  return { cards: cards.sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0)).slice(0, FOUND_CARDS) };
}

export async function listComments(
  monitor: Boards,
  slug: string,
  cardId: string,
  before: number | undefined,
  viewer: Viewer,
): Promise<CommentList> {
  const record = await requireBoard(monitor, slug).read((file) => readCardRecord(file, cardId, before));
  if (!record) throw noSuchCard(cardId);
  const { comments, olderComments } = recordFor(viewer, record);
  return { comments: comments.toReversed(), nextCursor: olderComments > 0 ? (comments[0]?.id ?? null) : null };
}

function toAttempt(
  run: CardRecord['runs'][number],
  kept: (LedgerRun & LinkDetails) | undefined,
  tariff: Tariff,
): Attempt {
  const { id, profile, startedAt, endedAt, outcome, exitCode, counted, hadWorker, beats, error } = run;
  const { wave = null, subagents = 0, parts = null, method = null, isAmbiguous, hasUncountedReasoning } = kept ?? {};

  return {
    id,
    profile,
    startedAt,
    endedAt,
    outcome,
    exitCode,
    counted,
    hadWorker,
    beats,
    // The ledger read the ending before Hermes's gc could remove its event.
    ending: (endedAt !== null && kept?.ending !== 'deleted' ? kept?.ending : null) ?? run.ending,
    lastHeartbeatAt: run.heartbeatAt,
    summary: run.summary && cut(redact(run.summary), 2000),
    errorLines:
      error !== null
        ? unique([bookedError(error), ...(findBookedFault(error, run.ending === 'credentials')?.lines ?? [])])
        : [],
    spend: {
      ...spendOf({ hadWorker, wave, subagents, parts, endedAt }, tariff),
      // Only a session is a measurement.
      ...(hadWorker && !method && { tokens: null, usd: null }),
      wave,
      subagents,
      method,
      isAmbiguous,
      hasUncountedReasoning,
      lateTokens: kept?.lateTokens ?? 0,
    },
  };
}

const AUDIT_ENTRIES = 50;

export async function viewCard(monitor: Boards, slug: string, cardId: string, viewer: Viewer): Promise<CardView> {
  const board = requireBoard(monitor, slug);
  const whole = await board.read((file) => readCardRecord(file, cardId));
  if (!whole) throw noSuchCard(cardId);
  const record = recordFor(viewer, whole);

  const tariff = monitor.tariff();
  const kept = new Map((await board.runsOfCard(cardId)).map((run) => [`${run.runId} ${run.startedAt}`, run]));
  const finished = record.runs.find((run) => run.ending === 'completed' || run.outcome === 'review_requested');
  const { running, stopped, waiting } = board.state.assessment ?? {};
  const own = <Card extends { id: string }>(cards: Card[] = []): Card | null =>
    cards.find((card) => card.id === cardId) ?? null;
  const stop = own(stopped);
  const audit = board.ledger.audit({ cardId, limit: AUDIT_ENTRIES + 1 });
  const around = finished && { since: finished.startedAt, until: (finished.endedAt ?? 0) + 86400 };
  return {
    ...omit(record, 'runs'),
    board: board.slug,
    runs: record.runs.toReversed().map((run) => toAttempt(run, kept.get(`${run.id} ${run.startedAt}`), tariff)),
    spend: Tally.of(kept.values(), tariff).detail,
    baseline: tariff.baseline,
    wave: board.waves.nameOf(cardId),
    running: own(running),
    stopped: stop && stoppedFor(viewer, stop),
    waiting: own(waiting),
    handoff:
      finished && ['done', 'review', 'archived'].includes(record.status)
        ? {
            answered: readHandoff(finished.metadata).answered,
            metadata: Object.keys(finished.metadata).length ? cut(redactJson(finished.metadata), 10_000) : null,
          }
        : null,
    overlaps: around ? await overlapsIn(monitor, board, around, cardId) : [],
    audit: audit.slice(0, AUDIT_ENTRIES).map((entry) => auditFor(viewer, entry)),
    hasOlderAudit: audit.length > AUDIT_ENTRIES,
    usageProblems: board.state.snapshot.usageProblems
      .filter(({ profile }) => record.runs.some((run) => run.profile === profile))
      .map(({ message }) => message),
  };
}
