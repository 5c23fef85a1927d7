import type { ReportQuery } from '@/lib/contract/inputs';
import type { FinishedCard, Report } from '@/lib/contract/report';
import type { Viewer } from '@/lib/contract/session';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { adviceOn, MOST_ADVICE } from '@/lib/rules/report/advice';
import { FlowSum } from '@/lib/rules/report/flow';
import { doubtfulFirst, ReportSum, toFinished } from '@/lib/rules/report/report-sum';
import type { ReportedRun } from '@/lib/rules/report/reported-run';
import { waitersOn } from '@/lib/rules/report/waiting';
import type { Window } from '@/lib/rules/spend/calendar';
import { windowOf } from '@/lib/service/lookup';
import type { LedgerView } from '@/lib/store/ledger-view';
import { sumOf } from '@/lib/util/collections';
import { breather } from '@/lib/util/turns';
import { spendScope } from './spend';
import { auditFor, finishedFor, stoppedFor } from './visibility';

const USUAL_PAGE = 50;
const LISTED = 200;
/** Advice rests on a board's newest runs in the window, so that a year costs it no more than a week or two. */
const ADVISING_RUNS = 5000;
/** Background work takes a slice at every pause, so a week's runs are read with only one or two. */
const SLICE_MS = 30;

/** A pause of more than one board is filed in the audit of only one. */
function interventionsIn(
  monitor: Boards,
  asked: LedgerView[],
  window: Window,
  viewer: Viewer,
): Pick<Report, 'interventions' | 'interventionsTotal'> {
  const found = monitor.ledgers.map((ledger) =>
    ledger.interventionsIn(window, {
      limit: LISTED,
      onlyShared: !asked.some(({ board }) => board.id === ledger.board.id),
    }),
  );
  const entries = found.flatMap((own) => own.entries).sort((a, b) => b.at - a.at || (b.id ?? 0) - (a.id ?? 0));
  return {
    interventions: entries.slice(0, LISTED).map((entry) => auditFor(viewer, entry)),
    interventionsTotal: sumOf(found, ({ total }) => total),
  };
}

function adviceFor(monitor: Boards, board: BoardHandle, runs: ReportedRun[]): ReturnType<typeof adviceOn> {
  return adviceOn(runs, {
    board: board.slug,
    tariff: monitor.tariff(),
    caps: board.state.snapshot.hermes?.values ?? null,
    guardrails: monitor.policy.guardrails,
  });
}

/** Reads the window's runs once, a page at a time, and lets everything else have a turn now and then. */
export async function report(monitor: Boards, query: ReportQuery, viewer: Viewer): Promise<Report> {
  const { boards, ledgers, timeZone, now } = await spendScope(monitor, query);
  const { cursor = 0, limit = USUAL_PAGE } = query;
  const window = windowOf(query, now, 86400);
  const going = ledgers.flatMap((ledger) => ledger.runsGoingAt(window.until));
  const sum = new ReportSum(window, now, monitor.tariff(), going);
  const flow = new FlowSum(timeZone);
  const found: ReturnType<typeof adviceOn> = [];
  const breathe = breather(SLICE_MS);
  let first: FinishedCard[] = [];

  for (const { ledger, pages } of ledgers.map((own) => ({ ledger: own, pages: own.runPagesIn(window, now) }))) {
    const board = boards.find((own) => own.ledger.board.id === ledger.board.id);
    let newest: ReportedRun[] = [];
    for (const page of pages) {
      if (page.length === 0) continue;
      const runs = ledger.withNotes(page);
      sum.add(runs);
      const cards = runs
        .filter(({ ending }) => ending === 'completed')
        .map((run) => finishedFor(viewer, toFinished(run), run.notes.quotesError));
      for (const card of cards) {
        flow.add(card.at, card.time);
        if (!board) card.isArchived = true;
      }
      first = first
        .concat(cards)
        .sort(doubtfulFirst)
        .slice(0, cursor + limit);
      newest = newest.concat(runs).slice(-ADVISING_RUNS);
      await breathe();
    }
    if (board) found.push(...adviceFor(monitor, board, newest));
  }

  const summary = sum.summary(boards);
  return {
    ...summary,
    waiting: waitersOn(boards)
      .slice(0, LISTED)
      .map((own) =>
        own.kind === 'stopped' ? { ...own, card: { ...own.card, ...stoppedFor(viewer, own.card) } } : own,
      ),
    finishedCards: first.slice(cursor),
    nextCursor: cursor + limit < summary.finished ? cursor + limit : null,
    losses: sum.losses,
    ...interventionsIn(monitor, ledgers, window, viewer),
    flow: flow.result(window, now),
    advice: found
      .sort((a, b) => b.stake - a.stake)
      .slice(0, MOST_ADVICE)
      .map(({ advice }) => advice),
  };
}
