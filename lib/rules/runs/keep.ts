import { HEARTBEAT_LIMIT_SECONDS } from '@/lib/hermes/pure/constants';
import type { LossCause } from './forecast';
import type { RunningCard } from './running-cards';

/** A keep that buys less than this is not worth a heartbeat that the worker did not send. */
const LEAST_GAIN_SECONDS = 300;

const AT_ITS_CAP = 'It will reach its runtime cap, which no heartbeat moves.';
const UNKEEPABLE: Partial<Record<LossCause, string>> = {
  max_runtime: AT_ITS_CAP,
  claim_expired: 'Its lease is ending, which a heartbeat from here does not extend.',
  dead_worker: 'Its worker has gone, so there is nothing to keep.',
  orphaned: 'Its claim is broken, which no heartbeat mends.',
};

/** The first moment at which Hermes could take the run, if it were kept now. */
export const keepsUntil = ({ capAt }: Pick<RunningCard, 'capAt'>, now: number): number =>
  Math.min(now + HEARTBEAT_LIMIT_SECONDS, capAt ?? Infinity);

/** Why a heartbeat of ours would not help this run, or null if it would. */
export function keepBarOf(run: Pick<RunningCard, 'risk' | 'capAt' | 'runId' | 'notes'>, now: number): string | null {
  const { cause, earliestAt } = run.risk;
  if (run.runId === null || cause === null || earliestAt === null) return 'Hermes is not going to take it.';
  const reason = UNKEEPABLE[run.notes.includes('dead_pid') ? 'dead_worker' : cause];
  if (reason) return reason;
  const until = keepsUntil(run, now);
  if (until - earliestAt >= LEAST_GAIN_SECONDS) return null;
  if (until === run.capAt) return AT_ITS_CAP;
  return earliestAt - until > LEAST_GAIN_SECONDS
    ? 'It has over an hour left, and a heartbeat now could only bring its loss nearer.'
    : 'It already has about an hour left.';
}
