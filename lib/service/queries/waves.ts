import { ApiError } from '@/lib/contract/errors';
import type { WavesQuery } from '@/lib/contract/inputs';
import type { WaveCard, WaveList, WaveSummary, WaveView } from '@/lib/contract/waves';
import { readLinksTo, readMembers, readSummaries, type MemberCard } from '@/lib/hermes/board/lineage';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { boughtNothing } from '@/lib/rules/runs/endings';
import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import { holdUps, isCardsOwn, neededCards, type HoldUp } from '@/lib/rules/waves/blockers';
import { DELETED_ROOT, type Wave } from '@/lib/rules/waves/membership';
import { longestPath, outlookFor, precedentsIn, type OpenCard } from '@/lib/rules/waves/outlook';
import { standingOf } from '@/lib/rules/waves/standing';
import { stateReader } from '@/lib/rules/waves/states';
import { boardsFor, requireBoard } from '@/lib/service/lookup';
import { groupBy, unique } from '@/lib/util/collections';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';
import { reasonsOn } from './cards';
import { toListed } from './runs';

const USUAL_PAGE = 30;
const SUMMARY_CHARACTERS = 600;

const isOpen = ({ status }: MemberCard): boolean => status !== 'done' && status !== 'archived';
const whenGrouped = (boards: BoardHandle[]): Promise<unknown> =>
  soon(() => !boards.some(({ freshness }) => (freshness.isGrouping || freshness.isBackfilling) && freshness.canSync));

function openIdsOf({ state: { assessment } }: BoardHandle): string[] {
  return assessment
    ? [assessment.running, assessment.stopped, assessment.waiting].flatMap((cards) => cards.map(({ id }) => id))
    : [];
}

function troublesOn({ state: { assessment, dependencies, snapshot } }: BoardHandle): {
  stuck: HoldUp[];
  stateOf: (card: MemberCard) => string;
} {
  const stuck = assessment ? holdUps(assessment, dependencies, snapshot.pauses) : [];
  return { stuck, stateOf: stateReader(stuck, assessment?.running ?? []) };
}

/** Returns what sums up one wave of this board. */
function summariser(
  board: BoardHandle,
  tariff: Tariff,
): (wave: Wave, cards: MemberCard[], runs: LedgerRun[]) => WaveSummary {
  const { dependencies } = board.state;
  const { stuck, stateOf } = troublesOn(board);
  return ({ root, kind, createdAt }, cards, runs) => {
    const open = cards.filter(isOpen).map(({ id }) => id);
    const needed = neededCards(open, dependencies);
    const found = needed.size > 0 ? stuck.find(({ id }) => needed.has(id)) : undefined;
    const spend = Tally.of(runs, tariff).total;
    const countBy = (keyOf: (card: MemberCard) => string): Record<string, number> =>
      Object.fromEntries([...groupBy(cards, keyOf)].map(([key, own]) => [key, own.length]));
    return {
      board: board.slug,
      root,
      kind,
      createdAt,
      counts: countBy(({ status }) => status),
      standings: countBy(standingOf),
      states: countBy(stateOf),
      spend,
      title: cards.find(({ id }) => id === root)?.title ?? DELETED_ROOT,
      done: cards.filter((card) => standingOf(card) === 'done').length,
      total: cards.length,
      isFinished: open.length === 0,
      usd: spend.usd,
      tokens: spend.tokens,
      lost: Tally.of(runs.filter(boughtNothing), tariff).total,
      measuredMultiplier: spend.tokens === null ? null : spend.tokens / tariff.baseline.chatTokens,
      blockedBy: found && isCardsOwn(found) ? found.id : null,
      blocker: found ? { ...found, isOutside: !open.includes(found.id), behind: dependencies.behind(found.id) } : null,
    };
  };
}

/** Unfinished first, then newest first. Only the page that is asked for is read. */
export async function listWaves(
  monitor: Boards,
  { board: slug, cursor = 0, limit = USUAL_PAGE }: WavesQuery,
): Promise<WaveList> {
  const named = boardsFor(monitor, slug);
  await whenGrouped(named);
  const boards = named.filter(({ state }) => slug !== undefined || state.snapshot.verdict !== 'unknown');
  const all = boards
    .flatMap((board) => {
      const unfinished = new Set(openIdsOf(board).map((id) => board.waves.of(id)));
      return board.waves.all.map((wave) => ({ board, wave, isOpen: unfinished.has(wave) }));
    })
    .sort((a, b) => Number(b.isOpen) - Number(a.isOpen) || b.wave.createdAt - a.wave.createdAt);
  const page = all.slice(cursor, cursor + limit);
  const summaries = new Map<Wave, WaveSummary>();
  for (const board of slug ? boards : unique(page.map((entry) => entry.board))) {
    const sumUp = summariser(board, monitor.tariff());
    const own = page.filter((entry) => entry.board === board).map(({ wave }) => wave);
    const members = await board.read((file) => own.map((wave) => [wave, readMembers(file, wave.cardIds)] as const));
    for (const [wave, cards] of members) summaries.set(wave, sumUp(wave, cards, board.ledger.runsOfWave(wave.root)));
  }
  return {
    waves: page.flatMap(({ wave }) => summaries.get(wave) ?? []),
    total: all.length,
    nextCursor: cursor + limit < all.length ? cursor + limit : null,
    isComplete:
      boards.length === named.length &&
      boards.every(({ freshness }) => !freshness.isGrouping && !freshness.isBackfilling),
  };
}

function openCards(
  { state: { assessment, dependencies } }: BoardHandle,
  members: MemberCard[],
  now: number,
): OpenCard[] {
  const own = members.filter(isOpen).map(({ id }) => id);
  const memberIds = new Set(own);
  const { running = [], waiting = [] } = assessment ?? {};
  const profiles = new Map([...running, ...waiting].map(({ id, profile }) => [id, profile]));
  const starts = new Map(running.map(({ id, startedAt }) => [id, startedAt]));
  return [...neededCards(own, dependencies)].map((id) => ({
    id,
    profile: profiles.get(id) ?? null,
    parents: dependencies.parentsOf(id).map(({ parentId }) => parentId),
    isMember: memberIds.has(id),
    elapsed: Math.max(0, now - (starts.get(id) ?? now)),
  }));
}

function lookAhead(
  monitor: Boards,
  board: BoardHandle,
  members: MemberCard[],
  { isFinished, blocker }: WaveSummary,
): Pick<WaveView, 'longestPath' | 'outlook' | 'noOutlook'> {
  if (isFinished) return { longestPath: [], outlook: null, noOutlook: 'finished' };
  const { context } = board.state;
  const open = openCards(board, members, monitor.now);
  const history = precedentsIn(board.ledger.runsOfLatestFinishedCards(), monitor.tariff());
  const needsPerson = blocker !== null;
  const outlook =
    needsPerson || !context
      ? null
      : outlookFor(open, history, {
          tickSeconds: context.settings.intervalSeconds,
          workers: context.settings.maxInProgress,
        });
  return {
    longestPath: longestPath(open, history),
    outlook,
    noOutlook: needsPerson ? 'needs_person' : outlook ? null : 'little_history',
  };
}

/** Any of a wave's cards names it, so that a link outlives a change of root. */
export async function viewWave(monitor: Boards, slug: string, cardId: string): Promise<WaveView> {
  const board = requireBoard(monitor, slug);
  await whenGrouped([board]);
  const wave = board.waves.of(cardId);
  const { members, others, links, summaries } = await board.read((file) => {
    const ids = wave?.cardIds ?? [];
    const own = readMembers(file, ids);
    const needed = neededCards(
      own.filter(isOpen).map(({ id }) => id),
      board.state.dependencies,
    );
    const toThem = readLinksTo(file, unique([...ids, ...needed]));
    const outside = unique(toThem.map(([parent]) => parent)).filter((id) => board.waves.of(id) !== wave);
    return { members: own, links: toThem, others: readMembers(file, outside), summaries: readSummaries(file, ids) };
  });
  if (!wave)
    throw new ApiError(404, 'wave_not_found', `This board has no wave with the card “${cardId.slice(0, 64)}”.`);

  const tariff = monitor.tariff();
  const runs = board.ledger.runsOfWave(wave.root);
  const runsByCard = groupBy(runs, (run) => run.cardId);
  const why = reasonsOn(board);
  const { stateOf } = troublesOn(board);
  const describe =
    (isOutside: boolean) =>
    (card: MemberCard): WaveCard => ({
      ...card,
      isOutside,
      state: stateOf(card),
      why: why.get(card.id) ?? null,
      summary: cut(redact(summaries.get(card.id) ?? ''), SUMMARY_CHARACTERS) || null,
      spend: Tally.of(runsByCard.get(card.id) ?? [], tariff).total,
    });
  const summary = summariser(board, tariff)(wave, members, runs);
  const shown = new Set([...members, ...others].map(({ id }) => id));
  return {
    ...summary,
    ...lookAhead(monitor, board, members, summary),
    cards: members.map(describe(false)),
    outside: others.map(describe(true)),
    links: links.filter((link) => link.every((id) => shown.has(id))).map(([parent, child]) => ({ parent, child })),
    runs: runs.filter(({ hadWorker }) => hadWorker).map((run) => toListed(run, tariff)),
  };
}
