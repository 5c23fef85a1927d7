import { json, real, record, time, word } from '@/lib/hermes/cells';
import { SAME_RESET_SECONDS } from '@/lib/hermes/pure/constants';
import { forDisplay } from '@/lib/hermes/pure/error-text';
import { cut } from '@/lib/util/format';
import type { HermesFinder } from './finder';
import type { Environment, Home } from './home';
import { runHermes } from './program';

export interface UsageWindow {
  label: string;
  usedPercent: number | null;
  resetsAt: number | null;
  /** The true figure may be a hundredth of this one. */
  mayBeMultiplied?: boolean;
}

/** `failure` finishes a sentence, and is fit for any viewer. `said` is Hermes's own complaint, for the log. */
export type PlanReading =
  { provider: string | null; plan: string | null; windows: UsageWindow[] } | { failure: string; said?: string };

export type PlanAsker = (profile: string) => Promise<PlanReading>;

const MOST_WINDOWS = 12;

const nameIn = (value: unknown): string | null => (word(value) ? cut(forDisplay(String(value)), 40) : null);

/**
 * Hermes multiplies Anthropic's figures of up to 1 by 100. They have at most one decimal, so 10, 20 and so on to 100 may
 * each be a hundredth of that. Use never falls within a window, so an earlier figure that is surely above 1 settles it.
 */
function mayBeMultiplied(used: number | null, earlier: UsageWindow | undefined): boolean {
  const isSettled = (earlier?.usedPercent ?? 0) > 1 && !earlier?.mayBeMultiplied;
  return !isSettled && used !== null && used > 1 && used <= 100 && Math.round(used * 100) % 1000 === 0;
}

/** `before` is the last good reading's. */
function readingIn(stdout: string, before: UsageWindow[]): PlanReading {
  // A notice may come before the JSON.
  const answer = json(stdout.slice(Math.max(0, stdout.search(/^\{/m))));
  const windows = (Array.isArray(answer.windows) ? answer.windows : []).slice(0, MOST_WINDOWS).map(record);
  const said = word(answer.unavailable_reason);
  if (said || windows.length === 0) return { failure: 'Hermes reported no window', said: forDisplay(said ?? '') };
  const provider = nameIn(answer.provider);
  const isAnthropic = /anthropic|claude/i.test(provider ?? 'anthropic');
  return {
    provider,
    plan: nameIn(answer.plan),
    windows: windows.map((window, index) => {
      const [used, resetsAt] = [real(window.used_percent), time(window.resets_at)];
      const label = nameIn(window.label) ?? `Window ${index + 1}`;
      const earlier = before.find(
        (own) => own.label === label && own.resetsAt && Math.abs(own.resetsAt - (resetsAt ?? 0)) < SAME_RESET_SECONDS,
      );
      return {
        label,
        usedPercent: used !== null && used >= 0 ? used : null,
        resetsAt: earlier?.resetsAt ?? resetsAt,
        mayBeMultiplied: isAnthropic && mayBeMultiplied(used, earlier),
      };
    }),
  };
}

/** Hermes asks the provider each time, with its own credentials. */
export function planAsker({ home, finder, env }: { home: Home; finder: HermesFinder; env: Environment }): PlanAsker {
  const lastGood = new Map<string, UsageWindow[]>();
  return async (profile) => {
    // A card's assignee is anyone's text, and must not become a flag.
    if (!/^\w[\w-]*$/.test(profile)) return { failure: 'that is not a profile’s name' };
    const { program, failures } = await finder.find();
    if (!program) return { failure: 'no working hermes command was found', said: failures[0] };
    const args = ['-p', profile, 'usage', '--json'];
    const { isOk, stdout, complaint } = await runHermes(program, args, env, { HERMES_HOME: home.root });
    if (isOk) {
      const reading = readingIn(stdout, lastGood.get(profile) ?? []);
      if ('windows' in reading) lastGood.set(profile, reading.windows);
      return reading;
    }
    const isMissing = /invalid choice|unrecognized arguments|is not a .*command/.test(complaint);
    return {
      failure: isMissing ? 'this Hermes has no usage command, which needs 0.21.5 or later' : 'hermes usage failed',
      said: complaint,
    };
  };
}
