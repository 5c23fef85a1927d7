// A subscription's windows, as far as Hermes's report of them can be believed.
import type { PlanReading, UsageWindow } from '@/lib/hermes/host/plan-usage';
import { SAME_RESET_SECONDS } from '@/lib/hermes/pure/constants';
import type { Allowances } from '@/lib/rules/runs/limits';

export const PLAN_ASK_SECONDS = 300;
/** A reading stands until two more should have come. */
const STALE_SECONDS = 3 * PLAN_ASK_SECONDS;

export interface PlanWindow extends UsageWindow {
  /** Why `usedPercent` is null, as a sentence. */
  doubt: string | null;
  /** `guardrails.plan_percent`, or what a resume has allowed for this window. */
  limit: number;
  /** False for the window of a model that the profile has not lately used. */
  applies: boolean;
}

export interface PlanStatus {
  profile: string;
  provider: string | null;
  plan: string | null;
  readAt: number | null;
  /** Why nothing is known, finishing a sentence. There are then no windows. */
  failure: string | null;
  windows: PlanWindow[];
  /** Reaching the limit pauses the profile. */
  pauses: boolean;
}

export interface KnownPlan {
  at: number;
  reading: PlanReading;
}

export const planKey = (profile: string, { label, resetsAt }: UsageWindow): string =>
  `plan ${profile} ${label} ${Math.round((resetsAt ?? 0) / SAME_RESET_SECONDS)}`;

function doubtAbout(window: UsageWindow, limit: number, now: number): string | null {
  if ((window.resetsAt ?? Infinity) <= now) return 'It has reset since it was last read.';
  if (window.usedPercent === null) return 'Hermes gave no figure.';
  const said = Math.round(window.usedPercent);
  return window.mayBeMultiplied && window.usedPercent >= limit
    ? `Hermes says ${said}%, which it also says for ${said / 100}%.`
    : null;
}

interface PlanFacts extends Pick<PlanStatus, 'profile' | 'pauses'> {
  known: KnownPlan | undefined;
  models: string[];
  percent: number;
  allowances: Allowances;
}

export function judgePlan({ profile, pauses, known, models, percent, allowances }: PlanFacts, now: number): PlanStatus {
  const unknown = { profile, pauses, provider: null, plan: null, readAt: null, windows: [] };
  if (!known) return { ...unknown, failure: 'it has not been asked for' };
  const { at, reading } = known;
  if ('failure' in reading) return { ...unknown, failure: reading.failure };
  if (now - at > STALE_SECONDS) return { ...unknown, failure: 'its last reading is too old' };
  const windows = reading.windows.map((window) => {
    const { label, resetsAt } = window;
    const limit = Math.max(percent, allowances.get(planKey(profile, window)) ?? 0);
    const doubt = doubtAbout(window, limit, now);
    const family = /opus|sonnet|haiku/i.exec(label)?.[0].toLowerCase();
    return {
      ...{ label, resetsAt, doubt },
      usedPercent: doubt ? null : window.usedPercent,
      limit,
      applies: !family || models.some((model) => model.toLowerCase().includes(family)),
    };
  });
  return { ...reading, profile, pauses, windows, readAt: at, failure: null };
}

/** Why its limit cannot bite just now, finishing a sentence. */
export function blindSpotOf({ failure, windows }: PlanStatus): string | null {
  const blind = windows.find(({ applies, usedPercent, resetsAt }) => applies && (usedPercent === null || !resetsAt));
  return failure ?? (blind ? `${blind.label} has no sure ${blind.usedPercent === null ? 'figure' : 'reset'}` : null);
}
