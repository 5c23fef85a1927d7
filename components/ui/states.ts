import type { EndingGroup } from '@/lib/rules/runs/endings';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { Condition, ConditionKind, Verdict } from '@/lib/rules/verdict/verdict';
import {
  Activity,
  Ban,
  CircleCheck,
  CircleHelp,
  CirclePause,
  Flame,
  Ghost,
  Hourglass,
  KeyRound,
  OctagonAlert,
  RefreshCw,
  Snowflake,
  Timer,
  TriangleAlert,
  Unplug,
  type LucideIcon,
} from 'lucide-react';

/** A pause is no verdict: what waits under one is neither well nor in trouble. */
export type Tone = Verdict | 'paused';

/** A state is always shown by word and shape as well as by colour. */
export interface Look {
  word: string;
  icon: LucideIcon;
  tone: Tone;
}

export const VERDICT_LOOKS: Record<Verdict, Look> = {
  ok: { word: 'OK', icon: CircleCheck, tone: 'ok' },
  watch: { word: 'Watch', icon: TriangleAlert, tone: 'watch' },
  act: { word: 'Act', icon: OctagonAlert, tone: 'act' },
  unknown: { word: 'Unknown', icon: CircleHelp, tone: 'unknown' },
};

export const PAUSED_LOOK: Look = { word: 'Paused', icon: CirclePause, tone: 'paused' };

const KINDS: Record<ConditionKind, [word: string, icon: LucideIcon]> = {
  unreadable: ['Unknown', CircleHelp],
  stalled: ['Not ticking', Unplug],
  unfinished_action: ['Not done', OctagonAlert],
  looping: ['Looping', RefreshCw],
  over_limit: ['Over its limit', Flame],
  leftover_worker: ['Stray worker', Ghost],
  at_risk: ['At risk', Timer],
  near_cap: ['Near its cap', Timer],
  rerun: ['Rerun', RefreshCw],
  hung: ['Waiting long', Hourglass],
  credentials: ['Credentials', KeyRound],
  paused: ['Paused', CirclePause],
  guardrail_hold: ['Held', CirclePause],
  launch_refused: ['Cannot start', Ban],
  stuck: ['Stuck', Ban],
  leftover_claim: ['Cannot start', Ban],
  budget: ['Budget', Flame],
  stopped: ['Stopped', OctagonAlert],
  frozen: ['Frozen', Snowflake],
  same_failure: ['Same failure', RefreshCw],
  runaway: ['Far above norm', Flame],
  problem: ['Problem', TriangleAlert],
  rate_limit: ['Rate limited', Hourglass],
  lost_together: ['Lost', TriangleAlert],
  silent_reclaim: ['Lost', TriangleAlert],
  quiet: ['Quiet', TriangleAlert],
  unassigned: ['Unassigned', TriangleAlert],
  forgotten: ['Forgotten', TriangleAlert],
};

export function lookOf({ kind, severity }: Pick<Condition, 'kind' | 'severity'>): Look {
  const [word, icon] = KINDS[kind];
  return { word, icon, tone: severity };
}

/** A heartbeat alone is never called healthy, and nor is anything on a board that cannot be read. */
export function runLook(
  { concern, progress, lastHeartbeatAt, gate, pauseIds }: RunningCard,
  isBlind: boolean = false,
): Look {
  if (isBlind) return VERDICT_LOOKS.unknown;
  if (gate === 'waiting') return PAUSED_LOOK;
  if (concern) return lookOf(concern);
  if (pauseIds.length > 0 && gate !== 'none') return { ...PAUSED_LOOK, word: 'Pausing' };
  if (lastHeartbeatAt === null) return { ...VERDICT_LOOKS.unknown, word: 'No beat yet' };
  return { word: progress.state === 'unknown' ? 'Beating' : 'Healthy', icon: Activity, tone: 'ok' };
}

/** Red and amber are left to what is going wrong now. */
export const ENDING_COLORS: Record<EndingGroup, string> = {
  finished: 'var(--bar-good)',
  handed_off: 'var(--bar-passed)',
  waiting: 'var(--bar-waiting)',
  silent_reclaim: 'var(--bar-reclaimed)',
  rate_limited: 'var(--bar-limited)',
  failed: 'var(--bar-failed)',
  unknown: 'var(--unknown)',
};

export const TONE_TEXT: Record<Tone, string> = {
  paused: 'text-accent',
  ok: 'text-ok',
  watch: 'text-watch',
  act: 'text-act',
  unknown: 'text-unknown',
};

export const TONE_BOX: Record<Tone, string> = {
  paused: 'bg-paused-tint',
  ok: 'bg-surface',
  watch: 'bg-watch-tint border-watch-fill/60',
  act: 'bg-act-tint border-act-fill/50',
  unknown: 'bg-unknown-tint border-unknown/50',
};
