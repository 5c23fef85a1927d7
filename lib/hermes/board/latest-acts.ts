import { integer, type Row } from '@/lib/hermes/cells';

/** What the dispatcher has lately done, against which Lapsewatch checks its own beliefs. */
export interface LatestActs {
  spawnAt: number | null;
  staleAt: number | null;
  reviewRuns: number[];
  /** Runs whose workers outlived a kill, so that their reclaim was put off. */
  deferredRuns: number[];
  renewals: { runId: number; at: number }[];
  /** A gateway has run a card itself. */
  hasAdmitted: boolean;
}

const KEPT = 200;

export const NO_ACTS: LatestActs = {
  spawnAt: null,
  staleAt: null,
  reviewRuns: [],
  deferredRuns: [],
  renewals: [],
  hasAdmitted: false,
};

const plus = <Item>(items: Item[], item: Item): Item[] => [...items.slice(1 - KEPT), item];

export function withAct(acts: LatestActs, event: Row, payload: Row, at: number | null): LatestActs {
  const runId = integer(event.run_id) ?? 0;
  if (at === null) return acts;
  switch (event.kind) {
    case 'spawned':
      return { ...acts, spawnAt: at };
    case 'stale':
      return { ...acts, staleAt: at };
    case 'claimed':
      return payload.source_status === 'review' ? { ...acts, reviewRuns: plus(acts.reviewRuns, runId) } : acts;
    case 'reclaim_deferred':
      return { ...acts, deferredRuns: plus(acts.deferredRuns, runId) };
    case 'claim_extended':
      return { ...acts, renewals: plus(acts.renewals, { runId, at }) };
    case 'owner_admitted':
      return { ...acts, hasAdmitted: true };
    default:
      return acts;
  }
}
