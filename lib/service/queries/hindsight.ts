import type { PreviewQuery } from '@/lib/contract/inputs';
import { LIMIT_NAMES, type LimitName, type LimitPreview, type Proposal } from '@/lib/contract/set-up';
import type { Boards } from '@/lib/monitor/handle';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { dayAround, dayNamer, monthAround, type Window } from '@/lib/rules/spend/calendar';
import { effectOf, isBudget, runsPast, type PastRun, type Replay } from '@/lib/rules/spend/hindsight';
import { proposeLimits } from '@/lib/rules/spend/proposal';
import { Tally } from '@/lib/rules/spend/tally';
import type { LedgerView } from '@/lib/store/ledger-view';
import { sumOf } from '@/lib/util/collections';
import { breather } from '@/lib/util/turns';

const DAY = 86400;
const LOOKBACK_DAYS = 30;

interface History extends Pick<LimitPreview, 'unmeasuredRuns' | 'unpricedRuns' | 'unpricedModels'> {
  window: Window;
  ledgers: LedgerView[];
  runs: PastRun[];
  /** Those of the same cards and waves that ended before the window. */
  earlier: PastRun[];
}

async function readHistory(monitor: Boards, ledgers: LedgerView[], window: Window): Promise<History> {
  const tariff = monitor.tariff();
  const [runs, earlier]: [PastRun[], PastRun[]] = [[], []];
  const models = new Set<string>();
  const breathe = breather();
  let [unmeasuredRuns, unpricedRuns] = [0, 0];
  for (const ledger of ledgers) {
    for (const page of ledger.runCostPages(window)) {
      for (const run of page) {
        const { key, profile, endedAt, parts } = run;
        const costed = { parts, endedAt, hadWorker: true, wave: null, subagents: 0 };
        const { sums } = new Tally(tariff).add(costed);
        const isLost = boughtNothing(run);
        (endedAt < window.since ? earlier : runs).push({
          key,
          profile,
          endedAt,
          isLost,
          isFinished: !isLost && run.ending === 'completed',
          card: `${ledger.board.id} ${run.cardId}`,
          wave: run.waveId && `${ledger.board.id} ${run.waveId}`,
          usd: sums.billed + sums.hermesEstimate + sums.yourPrices,
        });
        if (endedAt < window.since) continue;
        unmeasuredRuns += Number(!parts);
        if (sums.unpricedTokens === 0) continue;
        unpricedRuns += 1;
        for (const part of parts ?? [])
          if (new Tally(tariff).add(costed, [part]).sums.unpricedTokens > 0) models.add(part.model);
      }
      await breathe();
    }
  }
  runs.sort((a, b) => a.endedAt - b.endedAt || a.key - b.key);
  return { window, ledgers, runs, earlier, unmeasuredRuns, unpricedRuns, unpricedModels: [...models].sort() };
}

function spentIn(monitor: Boards, ledgers: LedgerView[], window: Window): number {
  const [tariff, { now }] = [monitor.tariff(), monitor];
  return sumOf(ledgers, (ledger) => ledger.days(tariff, now).sumsIn(window, 'totals').total.all.total.usd ?? 0);
}

const periodAround = (name: LimitName, at: number, { policy }: Boards): ReturnType<typeof dayAround> =>
  (name === 'day_usd' ? dayAround : monthAround)(at, policy.timeZone);

function replayOf(monitor: Boards, { window, ledgers, runs, earlier }: History, name: LimitName): Replay {
  const { timeZone, guardrails } = monitor.policy;
  if (isBudget(name)) {
    const dayOf = dayNamer(timeZone);
    const { since, label } = periodAround(name, window.since, monitor);
    const opening = new Map([[label, spentIn(monitor, ledgers, { since, until: window.since })]]);
    // A day's label begins with its month's.
    return { runs, opening, subjectOf: ({ endedAt }) => dayOf(endedAt).label.slice(0, label.length) };
  }
  const subjectOf = (run: PastRun): string | number | null => {
    if (name === 'wave_usd') return run.wave;
    const own = guardrails.profiles.get(run.profile ?? '');
    if (name === 'run_usd') return own?.runUsd === undefined ? run.key : null;
    return own?.cardUsd === undefined ? run.card : null;
  };
  const opening = new Map<string | number, number>();
  for (const run of earlier) {
    const subject = subjectOf(run);
    if (subject !== null) opening.set(subject, (opening.get(subject) ?? 0) + run.usd);
  }
  return { runs, subjectOf, opening };
}

/** What each of these limits would have done over the last 30 days. */
export async function previewLimits(monitor: Boards, query: PreviewQuery): Promise<LimitPreview> {
  const { ledgers, now } = monitor;
  const window = { since: Math.max(0, now - LOOKBACK_DAYS * DAY), until: now + 1 };
  const history = await readHistory(monitor, ledgers, window);
  const { runs, unmeasuredRuns, unpricedRuns, unpricedModels } = history;
  const limits: LimitPreview['limits'] = {};
  const breathe = breather();
  for (const name of LIMIT_NAMES) {
    const usd = query[name];
    if (usd === undefined) continue;
    const isReachedNow = isBudget(name) && spentIn(monitor, ledgers, periodAround(name, now, monitor)) >= usd;
    limits[name] = { usd, isReachedNow, ...effectOf(runsPast(replayOf(monitor, history, name), name, usd)) };
    await breathe();
  }
  const isPartial = monitor.boards.some(({ freshness }) => freshness.isBackfilling || !freshness.canSync);
  return { ...window, runs: runs.length, unmeasuredRuns, unpricedRuns, unpricedModels, isPartial, limits };
}

/** The keys of the runs behind a preview. */
export async function keysPast(monitor: Boards, window: Window, past: string): Promise<Set<number>> {
  const [name, usd] = past.split(':') as [LimitName, string];
  const replay = replayOf(monitor, await readHistory(monitor, monitor.ledgers, window), name);
  return new Set([...runsPast(replay, name, Number(usd)).keys()].map(({ key }) => key));
}

export async function proposal(monitor: Boards): Promise<Proposal> {
  const { ledgers, now } = monitor;
  const today = periodAround('day_usd', now, monitor);
  // Whole days, with today as the last. Counting back from noon keeps a change of the clocks from adding one.
  const { since } = periodAround('day_usd', today.since + DAY / 2 - (LOOKBACK_DAYS - 1) * DAY, monitor);
  const history = await readHistory(monitor, ledgers, { since, until: now + 1 });
  const todayUsd = spentIn(monitor, ledgers, today);
  return { limits: proposeLimits((name) => replayOf(monitor, history, name), todayUsd) };
}
