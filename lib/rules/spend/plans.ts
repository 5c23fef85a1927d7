// A subscription's windows, as far as Hermes's report of them can be believed.
import type { PlanReading, UsageWindow } from '@/lib/hermes/host/plan-usage';
import type { Allowances } from '@/lib/rules/runs/limits';

export const PLAN_ASK_SECONDS = 300;
/** A reading stands until two more should have come. */
const STALE_SECONDS = 3 * PLAN_ASK_SECONDS;
/** A provider words the same reset a little differently each time. */
const SAME_RESET_SECONDS = 600;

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

/**
 * Hermes multiplies Anthropic's figures of up to 1 by 100, so its 100% may be 1%. Use never falls within a window, so
 * 100% is believed only once more than 1% has been seen in the same one.
 */
export function believed(reading: PlanReading, before: UsageWindow[]): PlanReading {
  if ('failure' in reading) return reading;
  const windows = reading.windows.map((window) => {
    const same = before.find(
      ({ label, resetsAt }) =>
        label === window.label && resetsAt && Math.abs(resetsAt - (window.resetsAt ?? 0)) < SAME_RESET_SECONDS,
    );
    const mayBeOne = window.usedPercent === 100 && /anthropic|claude/i.test(reading.provider ?? 'anthropic');
    const isDoubted = mayBeOne && (same?.usedPercent ?? 0) <= 1;
    return {
      ...window,
      resetsAt: same?.resetsAt ?? window.resetsAt,
      ...(isDoubted && { usedPercent: null, mayBeOne }),
    };
  });
  return { ...reading, windows };
}

function doubtAbout(window: UsageWindow, now: number): string | null {
  if ((window.resetsAt ?? Infinity) <= now) return 'It has reset since it was last read.';
  if ('mayBeOne' in window) return 'Hermes says 100%, which it also says for 1%.';
  return window.usedPercent === null ? 'Hermes gave no figure.' : null;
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
    const doubt = doubtAbout(window, now);
    const family = /opus|sonnet|haiku/i.exec(label)?.[0].toLowerCase();
    return {
      ...{ label, resetsAt, doubt },
      usedPercent: doubt ? null : window.usedPercent,
      limit: Math.max(percent, allowances.get(planKey(profile, window)) ?? 0),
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
