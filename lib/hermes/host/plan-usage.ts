import { json, real, record, time, word } from '@/lib/hermes/cells';
import { forDisplay } from '@/lib/hermes/pure/error-text';
import { cut } from '@/lib/util/format';
import type { HermesFinder } from './finder';
import type { Environment, Home } from './home';
import { runHermes } from './program';

export interface UsageWindow {
  label: string;
  usedPercent: number | null;
  resetsAt: number | null;
}

/** `failure` finishes a sentence, and is fit for any viewer. `said` is Hermes's own complaint, for the log. */
export type PlanReading =
  { provider: string | null; plan: string | null; windows: UsageWindow[] } | { failure: string; said?: string };

export type PlanAsker = (profile: string) => Promise<PlanReading>;

const MOST_WINDOWS = 12;

const nameIn = (value: unknown): string | null => (word(value) ? cut(forDisplay(String(value)), 40) : null);

function readingIn(stdout: string): PlanReading {
  // A notice may come before the JSON.
  const answer = json(stdout.slice(Math.max(0, stdout.search(/^\{/m))));
  const windows = (Array.isArray(answer.windows) ? answer.windows : []).slice(0, MOST_WINDOWS).map(record);
  const said = word(answer.unavailable_reason);
  if (said || windows.length === 0) return { failure: 'Hermes reported no window', said: forDisplay(said ?? '') };
  return {
    provider: nameIn(answer.provider),
    plan: nameIn(answer.plan),
    windows: windows.map((window, index) => {
      const used = real(window.used_percent);
      const label = nameIn(window.label) ?? `Window ${index + 1}`;
      return { label, usedPercent: used !== null && used >= 0 ? used : null, resetsAt: time(window.resets_at) };
    }),
  };
}

/** Hermes asks the provider each time, with its own credentials. */
export function planAsker({ home, finder, env }: { home: Home; finder: HermesFinder; env: Environment }): PlanAsker {
  return async (profile) => {
    // A card's assignee is anyone's text, and must not become a flag.
    if (!/^\w[\w-]*$/.test(profile)) return { failure: 'that is not a profile’s name' };
    const { program, failures } = await finder.find();
    if (!program) return { failure: 'no working hermes command was found', said: failures[0] };
    const args = ['-p', profile, 'usage', '--json'];
    const { isOk, stdout, complaint } = await runHermes(program, args, env, { HERMES_HOME: home.root });
    if (isOk) return readingIn(stdout);
    const isMissing = /invalid choice|unrecognized arguments|is not a .*command/.test(complaint);
    return {
      failure: isMissing ? 'this Hermes has no usage command, which needs 0.21.5 or later' : 'hermes usage failed',
      said: complaint,
    };
  };
}
