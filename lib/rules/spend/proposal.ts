// Limits that leave this home's good work alone, and still catch a runaway.
import type { ProposedLimit } from '@/lib/contract/set-up';
import { dollars, plural } from '@/lib/util/format';
import type { Replay } from './hindsight';

/** In the order in which each contains the one before. A month's budget is a decision, which no history can make. */
const KINDS = [
  { name: 'run_usd', noun: 'finished run', enough: 20, starter: 5 },
  { name: 'card_usd', noun: 'finished card', enough: 20, starter: 15 },
  { name: 'wave_usd', noun: 'wave', enough: 5, starter: 50 },
  { name: 'day_usd', noun: 'working day', enough: 5, starter: 50 },
] as const;
const HEADROOM = 2;
const USUAL_SHARE = 0.95;
const ROUND_STEPS = [1, 1.5, 2, 3, 4, 5, 6, 8, 10];

function roundUp(usd: number): number {
  if (usd <= 10) return Math.max(1, Math.ceil(usd));
  const scale = 10 ** Math.floor(Math.log10(usd));
  return scale * (ROUND_STEPS.find((step) => step * scale >= usd) ?? 10);
}

/** What each subject in which something finished has cost, cheapest first. */
function costsOf({ runs, subjectOf, opening }: Replay): number[] {
  const totals = new Map(opening);
  const finished = new Set<string | number>();
  for (const run of runs) {
    const subject = subjectOf(run);
    if (subject === null) continue;
    totals.set(subject, (totals.get(subject) ?? 0) + run.usd);
    if (run.isFinished) finished.add(subject);
  }
  return [...finished].flatMap((subject) => totals.get(subject) || []).sort((a, b) => a - b);
}

export function proposeLimits(replayOf: (name: ProposedLimit['name']) => Replay, todayUsd: number): ProposedLimit[] {
  const proposed: ProposedLimit[] = [];
  for (const { name, noun, enough, starter } of KINDS) {
    const costs = costsOf(replayOf(name));
    const usual = costs.length >= enough ? costs[Math.ceil(costs.length * USUAL_SHARE) - 1] : undefined;
    const own = usual === undefined ? starter : roundUp(usual * HEADROOM);
    const reason =
      usual === undefined
        ? `Too little history: ${costs.length} of the ${enough} priced ${noun}s that it takes.`
        : `95% of your ${plural(costs.length, noun)} cost ${dollars(usual)} or less. This is twice that, rounded up.`;
    const smaller = proposed.findLast((limit) => limit.name !== 'wave_usd')?.usd ?? 0;
    const room = name === 'day_usd' ? roundUp(todayUsd * HEADROOM) : 0;
    const usd = Math.max(own, smaller, room);
    const raised =
      usd === room ? `today has already cost ${dollars(todayUsd)}` : 'it should not be below a limit within it';
    proposed.push({
      name,
      usd,
      basis: usual === undefined ? 'starter' : 'history',
      reason: usd > own ? `${reason} It is raised, since ${raised}.` : reason,
    });
  }
  return proposed;
}
