import type { CardsQuery } from '@/lib/api/schemas';
import type { Viewer } from '@/lib/api/viewer';
import { readCardRecord, type CardRecord } from '@/lib/hermes/card-record';
import { distinctValues, searchCards, type CardSummary } from '@/lib/hermes/card-search';
import type { Ending, Run } from '@/lib/hermes/facts';
import { readHandoff, type HandoffQuestion } from '@/lib/hermes/handoff';
import { readCardRuns } from '@/lib/hermes/history';
import { bookedError, findProviderFault } from '@/lib/hermes/pure/error-text';
import type { BoardWatcher } from '@/lib/monitor/board-watcher';
import type { Monitor } from '@/lib/monitor/monitor';
import { isSilentReclaim } from '@/lib/rules/endings';
import type { Overlap } from '@/lib/rules/overlaps';
import {
  spendOf,
  Tally,
  type Baseline,
  type LedgerRun,
  type LinkDetails,
  type RunSpend,
  type Spend,
  type Tariff,
} from '@/lib/rules/run-cost';
import type { RunningCard } from '@/lib/rules/running-cards';
import type { StoppedCard } from '@/lib/rules/stopped-cards';
import type { WaitingCard } from '@/lib/rules/waiting-cards';
import { listAudit, type AuditEntry } from '@/lib/store/audit';
import { blockedCardsIn, runsOfCard } from '@/lib/store/ledger-queries';
import { ApiError } from '@/lib/util/api-error';
import { omit, unique } from '@/lib/util/collections';
import { cut } from '@/lib/util/format';
import { redact, redactJson } from '@/lib/util/redact';
import { readBoard, requireBoard, windowOf } from './lookup';
import { overlapsIn } from './spend';
import { auditFor, stoppedFor } from './visibility';

export interface CardPage {
  cards: (CardSummary & { why: string | null })[];
  nextCursor: string | null;
  profiles: string[];
  tenants: string[];
}

export interface Attempt extends Pick<
  Run,
  'id' | 'profile' | 'startedAt' | 'endedAt' | 'outcome' | 'ending' | 'exitCode' | 'counted' | 'hadWorker'
> {
  lastHeartbeatAt: number | null;
  beats: number[];
  summary: string | null;
  /** Redacted, and for operators only. */
  errorLines: string[];
  spend: RunSpend & Partial<LinkDetails> & Pick<LedgerRun, 'wave' | 'subagents'>;
}

export interface CardView extends Omit<CardRecord, 'runs'> {
  board: string;
  /** Oldest first. */
  runs: Attempt[];
  spend: Spend;
  baseline: Baseline;
  running: RunningCard | null;
  stopped: StoppedCard | null;
  waiting: WaitingCard | null;
  handoff: { answered: HandoffQuestion[]; metadata: string | null } | null;
  overlaps: Overlap[];
  audit: AuditEntry[];
  usageProblems: string[];
}

function cardsThatHad(watcher: BoardWatcher, query: CardsQuery, now: number): string[] | undefined {
  if (!query.had) return undefined;
  const window = windowOf(query, now, 86400);
  if (query.had === 'block') return blockedCardsIn(watcher.ledger.store, watcher.ledger.board, window);
  const matches = (ending: Ending | null): boolean =>
    query.had === 'silent_reclaim'
      ? isSilentReclaim(ending)
      : ending === (query.had === 'finished' ? 'completed' : query.had);
  return watcher.figures.runsIn(window).flatMap((run) => (matches(run.ending) ? [run.cardId] : []));
}

export async function listCards(monitor: Monitor, slug: string, query: CardsQuery): Promise<CardPage> {
  const watcher = requireBoard(monitor, slug);
  const ids = cardsThatHad(watcher, query, monitor.now);
  const { cards, ...page } = await readBoard(watcher, (board) => ({
    ...searchCards(board, { ...query, ids }),
    profiles: distinctValues(board, 'assignee'),
    tenants: distinctValues(board, 'tenant'),
  }));
  const { stopped = [], waiting = [] } = watcher.state.assessment ?? {};
  const why = new Map([
    ...waiting.map((card) => [card.id, card.sentence] as const),
    ...stopped.map((card) => [card.id, card.reason] as const),
  ]);
  return { ...page, cards: cards.map((card) => ({ ...card, why: why.get(card.id) ?? null })) };
}

function toAttempt(
  run: CardRecord['runs'][number],
  kept: (LedgerRun & LinkDetails) | undefined,
  tariff: Tariff,
  viewer: Viewer,
): Attempt {
  const { id, profile, startedAt, endedAt, outcome, exitCode, counted, hadWorker, beats, error } = run;
  const { wave = null, subagents = 0, parts = null, method = null, isAmbiguous, hasUncountedReasoning } = kept ?? {};
  const isShown = error !== null && viewer.role === 'operator';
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
    errorLines: isShown ? unique([bookedError(error), ...(findProviderFault(error)?.lines ?? [])]) : [],
    spend: {
      ...spendOf({ hadWorker, wave, subagents, parts }, tariff),
      wave,
      subagents,
      method,
      isAmbiguous,
      hasUncountedReasoning,
    },
  };
}

export async function viewCard(monitor: Monitor, slug: string, cardId: string, viewer: Viewer): Promise<CardView> {
  const watcher = requireBoard(monitor, slug);
  const record = await readBoard(watcher, (board) => readCardRecord(board, cardId));
  if (!record) throw new ApiError(404, 'card_not_found', `This board has no card “${cardId.slice(0, 64)}”.`);
  const { ledger, meter } = watcher;
  watcher.attempt(() => {
    if (watcher.isCopying) ledger.record({ runs: readCardRuns(watcher.source.connection, cardId) });
    meter.measureCard(cardId);
    return true;
  });

  const tariff = monitor.tariff();
  const kept = new Map(
    runsOfCard(ledger.store, ledger.board, cardId).map((run) => [`${run.runId} ${run.startedAt}`, run]),
  );
  const finished = record.runs.find((run) => run.ending === 'completed' || run.outcome === 'review_requested');
  const { running, stopped, waiting } = watcher.state.assessment ?? {};
  const own = <Card extends { id: string }>(cards: Card[] = []): Card | null =>
    cards.find((card) => card.id === cardId) ?? null;
  const stop = own(stopped);
  const around = finished && { since: finished.startedAt, until: (finished.endedAt ?? 0) + 86400 };
  return {
    ...omit(record, 'runs'),
    board: watcher.location.slug,
    runs: record.runs.toReversed().map((run) => toAttempt(run, kept.get(`${run.id} ${run.startedAt}`), tariff, viewer)),
    spend: Tally.of(kept.values(), tariff).total,
    baseline: tariff.baseline,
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
    overlaps: around ? overlapsIn(monitor, watcher, around, cardId) : [],
    audit: listAudit(ledger.store, ledger.board, { cardId, limit: 50 }).map((entry) => auditFor(viewer, entry)),
    usageProblems: meter.problems
      .filter(({ profile }) => record.runs.some((run) => run.profile === profile))
      .map(({ message }) => message),
  };
}
