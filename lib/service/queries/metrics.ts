import { SCOPES, type Scope } from '@/lib/contract/intents';
import type { Pause } from '@/lib/contract/pauses';
import type { Assessment } from '@/lib/rules/assess';
import type { Guardrail } from '@/lib/rules/runs/limits';
import { STATUSES } from '@/lib/hermes/pure/constants';
import type { BoardHandle, Boards } from '@/lib/monitor/handle';
import { DISPATCHER_STATUSES } from '@/lib/rules/dispatch/dispatcher-state';
import { RISK_LEVELS } from '@/lib/rules/runs/forecast';
import { PROGRESS_STATES } from '@/lib/rules/runs/progress';
import { STOP_CAUSES } from '@/lib/rules/stops/cause';
import { incidentsOn } from '@/lib/rules/verdict/incidents';
import { CONDITION_KINDS, VERDICTS } from '@/lib/rules/verdict/verdict';
import { sumOf } from '@/lib/util/collections';
import type { Gauge as Series } from 'prom-client';
import { burnOf } from '@/lib/rules/runs/describe-running';

/** Name, help, and labels beside `board`. Names that end in `_total` are counters. */
const METRICS = {
  verdict: ['1 for the board’s verdict, 0 for the others.', 'verdict'],
  read_age_seconds: ['Seconds since the board was last read. Absent if it never was.'],
  cards: ['Cards by status. Statuses that Hermes does not use are "other".', 'status'],
  running_cards: ['Running cards by risk level.', 'level'],
  progress_cards: ['Running cards by what their workers are doing.', 'state'],
  act_incidents: ['Incidents that need a person now, by kind. One that spans boards counts on each.', 'kind'],
  runaways: ['Runs that loop or have passed a spending limit, and cards that are rerun in a loop.'],
  burn_usd_per_hour: ['What the running workers would cost in an hour at their recent pace. Absent if none is priced.'],
  next_loss_seconds: ['Seconds until the first run can be taken if its worker stays silent. Absent if none can.'],
  stopped_cards: ['Cards stopped until a person acts, by cause.', 'cause'],
  dispatcher_state: ['1 for the dispatcher’s state, 0 for the others.', 'state'],
  rate_limit_seconds: ['How long the current rate limit has lasted; 0 with none.'],
  rate_limit_alarm: ['1 while a rate limit has lasted long enough to count in the verdict.'],
  watched_losses_total: ['Losses that happened while Lapsewatch watched, by where they fell.', 'forecast'],
  contradictions: ['How often the board has contradicted Lapsewatch in the last day.'],
  runs_total: ['Ended runs by ending.', 'ending'],
  tokens_total: ['Measured tokens. Absent until a run has been measured.'],
  lost_tokens_total: ['Measured tokens of runs that were thrown away.'],
  usd_total: ['Dollars, mostly Hermes’s estimate. Absent until a run has been priced.'],
  lost_usd_total: ['Dollars of runs that were thrown away.'],
  budget_spent_ratio: [
    'Share of this month’s budget that is spent. The board is empty for all boards together.',
    'unit',
  ],
  day_budget_spent_ratio: [
    'Share of today’s budget that is spent. The board is empty for all boards together.',
    'unit',
  ],
  plan_used_ratio: ['Share of a subscription’s window that is used. The board is empty.', 'profile', 'window'],
  pauses: ['Pauses in force. One that spans boards counts on each.', 'scope', 'cause'],
  paused_runs: [
    'Runs under a pause: waiting at the gate, finishing a step before they wait, or ungated and going on.',
    'state',
  ],
  parked_cards: ['Cards that a pause keeps from starting.'],
  kept_runs: ['Runs whose loss a heartbeat from Lapsewatch is holding off.'],
} as const;

type Put = (name: keyof typeof METRICS, value: number | null, ...labels: (string | undefined)[]) => void;

/** The scopes in which each cause can pause. */
const PAUSE_SCOPES: Record<Guardrail | 'person', readonly Scope[]> = {
  person: SCOPES,
  loop: ['card'],
  run_usd: ['card'],
  card_usd: ['card'],
  wave_usd: ['wave'],
  budget: ['home', 'board'],
  plan: ['profile'],
};

function putPauseMetrics(pauses: Pause[], { running, waiting }: Assessment, put: Put): void {
  for (const [cause, scopes] of Object.entries(PAUSE_SCOPES))
    for (const scope of scopes)
      put(
        'pauses',
        pauses.filter((own) => own.scope === scope && (own.guardrail ?? 'person') === cause).length,
        scope,
        cause,
      );
  const states = running
    .filter(({ pauseIds }) => pauseIds.length > 0)
    .map(({ gate }) => (gate === 'waiting' ? 'waiting' : gate === 'none' ? 'ungated' : 'finishing'));
  for (const state of ['waiting', 'finishing', 'ungated'])
    put('paused_runs', states.filter((own) => own === state).length, state);
  put('parked_cards', waiting.filter(({ isParked }) => isParked).length);
  put('kept_runs', running.filter(({ kept }) => kept).length);
}

function putLiveMetrics(board: BoardHandle, put: Put): void {
  const { snapshot, assessment } = board.state;
  for (const verdict of VERDICTS) put('verdict', Number(snapshot.verdict === verdict), verdict);
  put('read_age_seconds', board.freshness.ageSeconds);
  if (snapshot.selfCheck) {
    const { watched, inside, contradictions } = snapshot.selfCheck;
    put('watched_losses_total', inside, 'inside');
    put('watched_losses_total', watched - inside, 'outside');
    put('contradictions', contradictions);
  }
  // What is not known gets no series, where a 0 would read as healthy.
  if (!assessment || snapshot.verdict === 'unknown') return;

  const { counts, now, rateLimit } = snapshot;
  const { running, stopped, dispatcher } = assessment;
  for (const status of STATUSES) put('cards', counts[status] ?? 0, status);
  put(
    'cards',
    sumOf(Object.entries(counts), ([status, cards]) => (STATUSES.includes(status) ? 0 : cards)),
    'other',
  );
  for (const level of RISK_LEVELS)
    put('running_cards', running.filter(({ risk }) => risk.level === level).length, level);
  for (const cause of STOP_CAUSES) put('stopped_cards', stopped.filter((card) => card.cause === cause).length, cause);
  for (const state of DISPATCHER_STATUSES) put('dispatcher_state', Number(dispatcher.state === state), state);
  for (const state of PROGRESS_STATES)
    put('progress_cards', running.filter(({ progress }) => progress.state === state).length, state);
  const incidents = incidentsOn([board]);
  for (const kind of CONDITION_KINDS)
    put('act_incidents', incidents.filter((own) => own.kind === kind && own.severity === 'act').length, kind);
  put('runaways', incidents.filter(({ kind }) => ['looping', 'over_limit', 'rerun'].includes(kind)).length);
  putPauseMetrics(snapshot.pauses, assessment, put);
  put('burn_usd_per_hour', burnOf(running));

  const deadlines = running.flatMap(({ risk }) => risk.earliestAt ?? []);
  put('next_loss_seconds', deadlines.length ? Math.max(0, Math.min(...deadlines) - now) : null);
  put('rate_limit_seconds', rateLimit ? rateLimit.lastAt - rateLimit.since : 0);
  put('rate_limit_alarm', Number(rateLimit?.isLong ?? false));
}

export async function renderMetrics(monitor: Boards): Promise<{ text: string; contentType: string }> {
  // Most servers are never scraped, so it is kept out of the start.
  const { Counter, Gauge, Registry } = (await import('prom-client')).default;
  const registry = new Registry();
  const putFor =
    (board: string): Put =>
    (metric, value, ...labels) => {
      if (value === null) return;
      const [help, ...labelNames] = METRICS[metric];
      const name = `lapsewatch_${metric}`;
      const options = { name, help, labelNames: ['board', ...labelNames], registers: [registry] };
      const series =
        registry.getSingleMetric(name) ?? (metric.endsWith('_total') ? new Counter(options) : new Gauge(options));
      (series as Series).inc(
        { board, ...Object.fromEntries(labelNames.map((own, index) => [own, labels[index]])) },
        value,
      );
    };
  for (const board of monitor.currentBoards()) {
    putLiveMetrics(board, putFor(board.slug));
    for (const { metric, label, value } of board.counters()) putFor(board.slug)(metric, value, label);
  }
  for (const { board, unit, share, spent, day } of monitor.budgets())
    putFor(board ?? '')(day ? 'day_budget_spent_ratio' : 'budget_spent_ratio', spent === null ? null : share, unit);
  for (const { profile, windows } of monitor.plans())
    for (const { label, usedPercent } of windows)
      putFor('')('plan_used_ratio', usedPercent === null ? null : usedPercent / 100, profile, label);
  return { text: await registry.metrics(), contentType: registry.contentType };
}
