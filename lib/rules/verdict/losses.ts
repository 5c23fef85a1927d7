// Conditions that come from how runs ended.
import type { Ending } from '@/lib/hermes/facts';
import type { Assessment } from '@/lib/rules/assess';
import { isDeliberateStop, isLost, isSilentReclaim } from '@/lib/rules/runs/endings';
import { isRerunLoop } from '@/lib/rules/runs/reruns';
import type { LedgerRun, Tariff } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import { groupBy, isPresent, unique } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';
import type { TrackedCondition } from './conditions';
import type { Condition, Cost } from './verdict';

const RECENT_SECONDS = 3600;
/** One tick books them all, and the next may book a straggler. */
const TOGETHER = { runs: 3, withinSeconds: 60 };
/** These have a condition of their own, or a person chose them. */
const EXPLAINED: (Ending | null)[] = ['rate_limited', 'credentials', 'operator', 'guardrail', 'deleted'];

export interface Losses {
  /** The last day's runs that bought nothing. */
  lost: LedgerRun[];
  /** For each card that has lately repeated itself, its runs since a person last stepped in. */
  chains: LedgerRun[][];
  tariff: Tariff;
}

function rerunCondition(
  chain: LedgerRun[],
  tariff: Tariff,
  assessment: Assessment,
  now: number,
): TrackedCondition | null {
  const [first, last] = [chain[0], chain.at(-1)];
  if (
    !first ||
    !last ||
    !isRerunLoop(chain) ||
    isDeliberateStop(last.ending) ||
    now - (last.endedAt ?? now) >= RECENT_SECONDS
  )
    return null;
  const card = [...assessment.running, ...assessment.waiting, ...assessment.stopped].find(
    ({ id }) => id === last.cardId,
  );
  if (!card || ('status' in card && ['blocked', 'scheduled'].includes(card.status))) return null;
  return {
    key: `rerun:${card.id}`,
    kind: 'rerun',
    severity: 'act',
    text: `A card has run ${number(chain.length)} times with no finish`,
    predicate: `has run ${number(chain.length)} times with no finish and no person in between`,
    card: { id: card.id, title: card.title },
    since: first.startedAt,
    cost: costOf(chain, tariff),
    members: [String(first.runId)],
  };
}

/** The largest burst of runs that ended alike. */
function lostTogether(runs: LedgerRun[]): LedgerRun[] {
  let largest: LedgerRun[] = [];
  const inOrder = runs.toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
  for (const alike of groupBy(inOrder, (run) => run.ending).values()) {
    let from = 0;
    for (const [index, run] of alike.entries()) {
      while ((run.endedAt ?? 0) - (alike[from]?.endedAt ?? 0) > TOGETHER.withinSeconds) from += 1;
      if (index + 1 - from > largest.length) largest = alike.slice(from, index + 1);
    }
  }
  return unique(largest.map(({ cardId }) => cardId)).length >= TOGETHER.runs ? largest : [];
}

export function costOf(runs: LedgerRun[], tariff: Tariff): Cost {
  const { tokens, usd, pricing } = Tally.of(runs, tariff).total;
  return { tokens, usd, pricing };
}

const named = (runs: LedgerRun[], now: number): Condition['runs'] => ({
  ids: runs.map(({ runId }) => runId),
  since: runs.reduce((first, { endedAt }) => Math.min(first, endedAt ?? now), now),
});

export function lossConditions(
  { lost, chains, tariff }: Losses,
  assessment: Assessment,
  now: number,
): TrackedCondition[] {
  const recent = lost.filter((run) => now - (run.endedAt ?? now) < RECENT_SECONDS);
  const reclaims = recent.filter((run) => isSilentReclaim(run.ending));
  const burst = lostTogether(
    recent.filter(
      ({ ending, hadWorker }) => hadWorker && isLost(ending) && !isSilentReclaim(ending) && !EXPLAINED.includes(ending),
    ),
  );
  const stopped = new Set(assessment.stopped.map(({ id }) => id));

  const conditions: (TrackedCondition | null | false)[] = [
    ...chains.map((chain) => rerunCondition(chain, tariff, assessment, now)),
    reclaims.length > 0 && {
      key: 'silent_reclaim',
      kind: 'silent_reclaim',
      severity: 'watch',
      text: `${plural(reclaims.length, 'run was', 'runs were')} silently reclaimed in the last hour`,
      cost: costOf(reclaims, tariff),
      runs: named(reclaims, now),
      members: [],
    },
    // Where the burst stopped its cards, that stop is the incident.
    burst.some(({ cardId }) => !stopped.has(cardId)) && {
      key: 'lost_together',
      kind: 'lost_together',
      severity: 'watch',
      text: `${number(burst.length)} runs were lost together`,
      since: burst[0]?.endedAt ?? undefined,
      cost: costOf(burst, tariff),
      runs: named(burst, now),
      members: [],
    },
  ];
  return conditions.filter(isPresent);
}
