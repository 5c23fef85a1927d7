// Each rule looks at one board's ended runs, oldest first, and speaks only when several of them say the same.
import type { Advice } from '@/lib/contract/report';
import type { Ending } from '@/lib/hermes/facts';
import { configCommand } from '@/lib/hermes/pure/commands';
import type { DispatcherSettings } from '@/lib/rules/dispatch/settings';
import { isSilentReclaim } from '@/lib/rules/runs/endings';
import { limitsFor } from '@/lib/rules/runs/guardrails';
import type { Guardrails } from '@/lib/rules/runs/limits';
import { secondsRun, type Tariff } from '@/lib/rules/spend/run-cost';
import { Tally, tidy } from '@/lib/rules/spend/tally';
import { leadModelOf } from '@/lib/rules/spend/work';
import { groupBy, isPresent, median, sumOf } from '@/lib/util/collections';
import { dollars, duration, number, plural } from '@/lib/util/format';
import { findFullCap } from './full-cap';
import type { ReportedRun } from './reported-run';

export const MOST_ADVICE = 3;
const ENOUGH_LOSSES = 3;
const ENOUGH_FINISHES = 5;
/** A retry that finishes in less than this share of a capped run suggests that the run was stuck, and the cap right. */
const NEEDED_SHARE = 0.5;
const DEARER_BY = 1.2;
/** As many as one list of runs can be asked for. */
const MOST_CITED = 500;
/** The losses that another model might not have had. */
const MODELS_OWN: (Ending | null)[] = ['protocol_violation', 'iteration_budget', 'max_runtime'];

export interface AdviceContext {
  board: string;
  tariff: Tariff;
  caps: DispatcherSettings | null;
  guardrails: Guardrails;
}

type Finding = Omit<Advice, 'board' | 'runIds'> & { runs: ReportedRun[] };
type ProfileRule = (profile: string, runs: ReportedRun[], context: AdviceContext) => Finding | null;

const hasFinished = ({ ending }: ReportedRun): boolean => ending === 'completed';

/** Runs that a cap ended, each with the run that later finished its card and needed about as long. */
function cutShort(runs: ReportedRun[], cap: Ending): { killed: ReportedRun[]; finishes: ReportedRun[] } {
  const byCard = groupBy(runs.filter(hasFinished), ({ cardId }) => cardId);
  const pairs = runs
    .filter(({ ending }) => ending === cap)
    .flatMap((run) => {
      const finish = byCard.get(run.cardId)?.find(({ runId }) => runId > run.runId);
      return finish && secondsRun(finish) >= NEEDED_SHARE * secondsRun(run) ? [{ run, finish }] : [];
    })
    .slice(-MOST_CITED);
  return { killed: pairs.map(({ run }) => run), finishes: pairs.map(({ finish }) => finish) };
}

const runtimeCap: ProfileRule = (profile, runs) => {
  const { killed, finishes } = cutShort(runs, 'max_runtime');
  if (killed.length < ENOUGH_LOSSES) return null;
  const cap = median(killed.map(secondsRun)) ?? 0;
  const minutes = 5 * Math.ceil(Math.max(2 * cap, 1.25 * Math.max(...finishes.map(secondsRun))) / 300);
  return {
    kind: 'runtime_cap',
    title: `Give ${profile}’s cards more time`,
    evidence: `${plural(killed.length, 'run')} hit a runtime cap after about ${duration(cap)}. Their cards then finished in runs of about ${duration(median(finishes.map(secondsRun)) ?? 0)}.`,
    action: 'Add this to “hermes kanban create” for such cards:',
    change: `--max-runtime ${minutes}m`,
    runs: killed,
  };
};

const turnCap: ProfileRule = (profile, runs) => {
  const cap = runs.findLast(({ notes }) => notes.turnCap !== null)?.notes.turnCap;
  if (!cap) return null;
  const killed = cutShort(runs, 'iteration_budget').killed.filter(({ notes }) => notes.turnCap === cap);
  const lastAt = killed.at(-1)?.startedAt ?? 0;
  // A run that used up its calls makes one more, to sum up.
  const wasRaised = runs.some(({ startedAt, notes }) => startedAt > lastAt && notes.mainCalls > cap + 1);
  if (killed.length < ENOUGH_LOSSES || wasRaised) return null;
  return {
    kind: 'turn_cap',
    title: `Allow ${profile} more model calls`,
    evidence: `${plural(killed.length, 'run')} used up all ${number(cap)} calls, and their cards finished on a later try.`,
    action: 'Run this on the board’s host:',
    change: configCommand(profile, 'agent.max_turns', 2 * cap),
    runs: killed,
  };
};

const heartbeats: ProfileRule = (profile, runs, { guardrails }) => {
  const unheard = runs
    .filter(({ ending, notes }) => isSilentReclaim(ending) && notes.neverBeat && notes.mainCalls > 0)
    .slice(-MOST_CITED);
  if (limitsFor(guardrails, profile).keeps || unheard.length < ENOUGH_LOSSES) return null;
  return {
    kind: 'heartbeats',
    title: `${profile}’s heartbeats do not reach the board`,
    evidence: `${plural(unheard.length, 'run')} made model calls but never sent a heartbeat, and Hermes took them back.`,
    action: 'To have such runs kept while they work, add this to the file that the Settings page names:',
    change: 'guardrails: { keep: true }',
    runs: unheard,
  };
};

const dearModel: ProfileRule = (profile, runs, { tariff }) => {
  const telling = runs.filter((run) => hasFinished(run) || run.isRepeat || MODELS_OWN.includes(run.ending));
  const byModel = groupBy(telling, leadModelOf);
  if (byModel.size < 2) return null;
  const models = [...byModel].flatMap(([model, all]) => {
    const own = all.slice(-MOST_CITED);
    const { usd, pricing } = Tally.of(own, tariff).total;
    const finished = own.filter(hasFinished).length;
    if (model === null || !usd || pricing !== 'priced') return [];
    return { model, own, finished, perRun: usd / own.length, perFinish: usd / Math.max(1, finished) };
  });
  const [best] = models.filter(({ finished }) => finished >= ENOUGH_FINISHES).sort((a, b) => a.perFinish - b.perFinish);
  const worst = models.find(
    ({ own, finished, perRun, perFinish }) =>
      best &&
      own.length - finished >= ENOUGH_LOSSES &&
      perRun < best.perRun &&
      tidy(perFinish - DEARER_BY * best.perFinish) >= 0,
  );
  if (!best || !worst) return null;
  const lost = worst.own.filter((run) => !hasFinished(run));
  const outcome = worst.finished
    ? `a finished card cost ${dollars(worst.perFinish)}`
    : `${dollars(worst.perFinish)} finished no card`;
  return {
    kind: 'model',
    title: `${worst.model} loses ${profile} more than it saves`,
    evidence: `Its runs are cheaper, but ${plural(lost.length, 'run')} bought nothing, so ${outcome}. On ${best.model} one cost ${dollars(best.perFinish)}.`,
    action: 'If both models come from the same provider, run this on the board’s host:',
    change: configCommand(profile, 'model.default', best.model),
    runs: lost,
  };
};

function workerCap(runs: ReportedRun[], { caps }: AdviceContext): Finding | null {
  const full = caps && findFullCap(runs, caps);
  if (!full) return null;
  const waits = full.waits.slice(-MOST_CITED);
  return {
    kind: 'worker_cap',
    title: 'Let more workers run at once',
    evidence: `${plural(waits.length, 'run')} waited about ${duration(median(waits.map(({ seconds }) => seconds)) ?? 0)} to start while the cap of ${number(full.cap)} was full, and none was rate limited.`,
    action: 'If the host has room, run this there and restart the gateway:',
    change: configCommand(null, `kanban.${full.key}`, Math.ceil(full.cap * 1.5)),
    runs: waits.map(({ run }) => run),
  };
}

/** `stake` ranks advice across boards: losses by the worker time that they threw away, and a queue after them. */
export function adviceOn(runs: ReportedRun[], context: AdviceContext): { advice: Advice; stake: number }[] {
  const worked = runs.filter(({ hadWorker }) => hadWorker);
  const ofProfiles = [...groupBy(worked, ({ profile }) => profile)].flatMap(([profile, own]) =>
    profile === null ? [] : [runtimeCap, turnCap, heartbeats, dearModel].map((rule) => rule(profile, own, context)),
  );
  return [...ofProfiles, workerCap(worked, context)].filter(isPresent).map(({ runs: cited, ...finding }) => ({
    advice: { ...finding, board: context.board, runIds: cited.map(({ runId }) => runId) },
    stake: finding.kind === 'worker_cap' ? 0 : sumOf(cited, secondsRun),
  }));
}
