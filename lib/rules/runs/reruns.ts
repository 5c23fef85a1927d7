import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { sumOf } from '@/lib/util/collections';
import { isDeliberateStop } from './endings';

/** A card is a runaway from this many attempts with no finish and no person in between. */
export const RERUN_LIMIT = 5;
/** A shorter rate-limited run cost next to nothing, and belongs to the rate limit. */
const PAID_SECONDS = 300;

export type ChainedRun = Pick<LedgerRun, 'ending' | 'startedAt' | 'endedAt' | 'hadWorker' | 'isFreshStart'>;

/** A round of review takes two runs, and is one attempt. */
function attemptsIn({ ending, startedAt, endedAt, hadWorker }: ChainedRun): number {
  if (!hadWorker || endedAt === null || ending === 'completed') return 0;
  if (ending === 'rate_limited') return Number(endedAt - startedAt >= PAID_SECONDS);
  return ending === 'review' ? 0.5 : 1;
}

/** Splits one card's runs, oldest first, wherever it finished or a person stepped in. */
export function chainsOf<Run extends ChainedRun>(runs: Run[]): Run[][] {
  const chains: Run[][] = [];
  for (const run of runs) {
    const chain = chains.at(-1);
    const before = chain?.at(-1)?.ending;
    if (!chain || run.isFreshStart || before === 'completed' || isDeliberateStop(before)) chains.push([run]);
    else chain.push(run);
  }
  return chains;
}

export const isRerunLoop = (chain: ChainedRun[]): boolean => sumOf(chain, attemptsIn) >= RERUN_LIMIT;

/** The runs that only repeated an earlier one. */
export function repeatsIn<Run extends ChainedRun>(runs: Run[]): Run[] {
  return chainsOf(runs)
    .filter(isRerunLoop)
    .flatMap((chain) => chain.slice(1).filter((run) => attemptsIn(run) > 0));
}
