import type { RiskLevel } from '@/lib/rules/runs/forecast';
import type { Verdict } from '@/lib/rules/verdict/verdict';
import {
  Activity,
  CircleCheck,
  CircleHelp,
  CirclePause,
  OctagonAlert,
  TimerOff,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';

/** A state is always shown by word and shape as well as by colour. */
export interface Look {
  word: string;
  icon: LucideIcon;
  tone: Verdict;
}

export const VERDICT_LOOKS: Record<Verdict, Look> = {
  ok: { word: 'OK', icon: CircleCheck, tone: 'ok' },
  watch: { word: 'Watch', icon: TriangleAlert, tone: 'watch' },
  act: { word: 'Act', icon: OctagonAlert, tone: 'act' },
  unknown: { word: 'Unknown', icon: CircleHelp, tone: 'unknown' },
};

export const RISK_LOOKS: Record<RiskLevel, Look> = {
  ok: { word: 'Healthy', icon: Activity, tone: 'ok' },
  quiet: { word: 'Quiet', icon: TriangleAlert, tone: 'watch' },
  held: { word: 'Held', icon: CirclePause, tone: 'watch' },
  at_risk: { word: 'At risk', icon: OctagonAlert, tone: 'act' },
  overdue: { word: 'Overdue', icon: TimerOff, tone: 'act' },
};

export const TONE_TEXT: Record<Verdict, string> = {
  ok: 'text-ok',
  watch: 'text-watch',
  act: 'text-act',
  unknown: 'text-unknown',
};

export const TONE_BOX: Record<Verdict, string> = {
  ok: 'bg-surface',
  watch: 'bg-watch-tint border-watch-fill/60',
  act: 'bg-act-tint border-act-fill/50',
  unknown: 'bg-unknown-tint border-unknown/50',
};
