import { invalid } from '@/lib/contract/errors';
import type { CardsQuery, RunsQuery } from '@/lib/contract/inputs';
import { NONE, type ListedRun, type RunList } from '@/lib/contract/runs';
import type { Ending } from '@/lib/hermes/facts';
import type { Boards } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { boughtNothing, isSilentReclaim } from '@/lib/rules/runs/endings';
import { contains, type Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import { isCostKnown, leadModelOf, wasPutToUse } from '@/lib/rules/spend/work';
import { costOf } from '@/lib/rules/verdict/losses';
import { ledgersFor, windowOf } from '@/lib/service/lookup';
import type { LedgerView } from '@/lib/store/ledger-view';
import { isPresent } from '@/lib/util/collections';
import { breather } from '@/lib/util/turns';
import { keysPast } from './hindsight';

const USUAL_PAGE = 50;

export function hadThis(had: CardsQuery['had'], ending: Ending | null): boolean {
  if (had === 'silent_reclaim') return isSilentReclaim(ending);
  return had === undefined || ending === { rate_limited: 'rate_limited', block: 'blocked', finished: 'completed' }[had];
}

const ONLY: Record<NonNullable<RunsQuery['only']>, (run: LedgerRun, tariff: Tariff) => boolean> = {
  lost: boughtNothing,
  kept: (run) => !boughtNothing(run),
  used: wasPutToUse,
  unknown: (run, tariff) => wasPutToUse(run) && !isCostKnown(Tally.of([run], tariff).total),
};

function matches(run: LedgerRun, query: RunsQuery, tariff: Tariff): boolean {
  const is = (wanted: string | undefined, value: string | null): boolean =>
    wanted === undefined || wanted === (value ?? NONE);
  return (
    (run.hadWorker || query.had !== undefined || query.runs !== undefined || query.ending === 'spawn_failed') &&
    hadThis(query.had, run.ending) &&
    is(query.profile, run.profile) &&
    is(query.tenant, run.tenant) &&
    is(query.card, run.cardId) &&
    is(query.wave, run.wave?.id ?? null) &&
    is(query.ending, run.ending) &&
    (query.only === undefined || ONLY[query.only](run, tariff)) &&
    (query.lead === undefined || is(query.lead, leadModelOf(run))) &&
    (run.parts?.length
      ? run.parts.some(({ model }) => is(query.model, model))
      : query.model === undefined || (query.model === NONE && !run.parts))
  );
}

/** Lets everything else have a turn now and then, so that a year of runs stalls nothing. */
export function pagesOfRuns(ledgers: LedgerView[], window: Window, now: number): AsyncGenerator<LedgerRun[]> {
  const books = ledgers.map((ledger) => ledger.runPagesIn(window, now));
  return (async function* (): AsyncGenerator<LedgerRun[]> {
    const breathe = breather();
    for (const pages of books) {
      for (const runs of pages) {
        yield runs;
        await breathe();
      }
    }
  })();
}

export function toListed(run: LedgerRun, tariff: Tariff): ListedRun {
  const { board, cardId, runId, title, profile, startedAt, endedAt, ending, exitCode, counted, isRepeat } = run;
  return {
    board,
    cardId,
    runId,
    title,
    profile,
    startedAt,
    endedAt,
    ending,
    exitCode,
    counted,
    isRepeat,
    spend: run.hadWorker ? costOf([run], tariff) : null,
  };
}

/** A slug means today's board of that name. Earlier ones count if there is none today, or if they are asked for. */
function ledgersNamed(monitor: Boards, { board, archived }: RunsQuery): LedgerView[] {
  const slug = board?.toLowerCase();
  const named =
    slug && (archived || !monitor.board(slug)) ? monitor.ledgers.filter((own) => own.board.slug === slug) : [];
  return named.length > 0 ? named : ledgersFor(monitor, board);
}

/** A model's row holds only that model's part of a run. */
const partOn = (model: string | undefined, run: LedgerRun): LedgerRun =>
  model === undefined ? run : { ...run, parts: run.parts?.filter((part) => part.model === model) ?? null };

/** Exactly the runs behind a count, a bar or a row. */
export async function listRuns(monitor: Boards, query: RunsQuery): Promise<RunList> {
  const runIds = query.runs?.split(',').map(Number);
  if (runIds && !query.board) throw invalid('runs: needs a board, since each has its own ids');
  const boards = query.board ? [monitor.board(query.board.toLowerCase())].filter(isPresent) : monitor.currentBoards();
  await soon(() => !boards.some(({ freshness }) => freshness.isCopying && freshness.canSync));
  const { now } = monitor;
  const { cursor = 0, limit = USUAL_PAGE } = query;
  const ledgers = ledgersNamed(monitor, query);
  const window = windowOf(query, now, runIds ? Infinity : 86400);
  const tariff = monitor.tariff();
  const caught = query.past === undefined ? null : await keysPast(monitor, window, query.past);

  const rank = (run: ListedRun): number =>
    query.order === 'dearest' ? (run.spend?.usd ?? -1) : (run.endedAt ?? now + 1);
  const order = (a: ListedRun, b: ListedRun): number => rank(b) - rank(a) || b.startedAt - a.startedAt;
  let first =
    query.had === 'block' && !runIds ? ledgers.flatMap((ledger) => ledger.runlessBlocksIn(window)).sort(order) : [];
  let total = first.length;
  const tally = new Tally(tariff);
  const sources = ledgers.map((ledger) => ({
    isArchived: !boards.some((board) => board.ledger.board.id === ledger.board.id),
    pages: runIds
      ? [ledger.runsWithIds(runIds).filter(({ endedAt }) => contains(window, endedAt ?? now))]
      : pagesOfRuns([ledger], window, now),
  }));
  for (const { isArchived, pages } of sources) {
    for await (const page of pages) {
      const found = page
        .filter((run) => (caught?.has(run.key) ?? true) && matches(run, query, tariff))
        .map((run) => partOn(query.model, run));
      for (const run of found) if (run.hadWorker) tally.add(run);
      const runs = found.map((run) => ({ ...toListed(run, tariff), ...(isArchived && { isArchived }) }));
      total += runs.length;
      first = first
        .concat(runs)
        .sort(order)
        .slice(0, cursor + limit);
    }
  }
  return {
    runs: first.slice(cursor, cursor + limit),
    total,
    spend: tally.total,
    nextCursor: cursor + limit < total ? cursor + limit : null,
  };
}
