// Files say what Hermes was told. The board shows what its dispatcher does, and where they differ the board is right.
import type { LiveBoard, LiveCard } from '@/lib/hermes/facts';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { groupBy } from '@/lib/util/collections';

/** A tick that was under way when a file changed can still start cards. */
const TICK_UNDER_WAY_SECONDS = 60;
/** A single tick may have been run by hand, so it disproves a pause for only this long. */
const TICKING_SECONDS = 300;

export type CapName = 'maxSpawn' | 'maxInProgress' | 'maxPerProfile';

/** The config as this board's Hermes heeds it. `pausedSince` is when the pause file was first seen. */
export function configInForce(
  config: DispatcherConfig,
  { release, activity }: LiveBoard,
  pausedSince: number | null,
  now: number,
): DispatcherConfig {
  const tickAt = activity.lastTickAt ?? 0;
  const ticksAnyway = tickAt > (pausedSince ?? now) + TICK_UNDER_WAY_SECONDS && now - tickAt <= TICKING_SECONDS;
  const startsAnyway = (activity.latest.spawnAt ?? 0) > config.editedAt + TICK_UNDER_WAY_SECONDS;
  const isForgiven = config.syntaxError?.isRepeatedKey && (!release.mayRefuseRepeatedKeys || startsAnyway);
  return {
    ...config,
    isPaused: config.isPaused && release.obeysPause && !ticksAnyway,
    isShortOfMemory: config.isShortOfMemory && release.heedsMemory,
    syntaxError: isForgiven ? null : config.syntaxError,
  };
}

/** A claim's lock ends with the pid of the dispatcher that made it. */
const claimerOf = ({ claimLock }: LiveCard): number | null => Number(/:(\d+)$/.exec(claimLock ?? '')?.[1]) || null;
const startOf = ({ run }: LiveCard): number => run?.startedAt ?? 0;
const hasWorker = ({ status, workerPid }: LiveCard): boolean => status === 'running' && workerPid !== null;

export function newestClaimer(cards: LiveCard[]): number | null {
  const [newest] = cards.filter(hasWorker).sort((a, b) => startOf(b) - startOf(a));
  return newest ? claimerOf(newest) : null;
}

/** How many workers the running dispatcher has shown that it allows under each cap. */
export function workersAllowed(
  { cards, activity }: LiveBoard,
  { dispatching }: DispatcherConfig,
): Record<CapName, number> {
  // Reviews pass some caps, and an earlier gateway or a tick run by hand may have had others.
  const workers = cards.filter((card) => hasWorker(card) && !activity.latest.reviewRuns.includes(card.run?.id ?? 0));
  const isItsOwn = (card: LiveCard): boolean =>
    !dispatching || (claimerOf(card) === dispatching.pid && startOf(card) >= (dispatching.startedAt ?? 0));
  const atLastStart = (among: LiveCard[]): number => {
    const lastStartAt = among.filter(isItsOwn).reduce((last, card) => Math.max(last, startOf(card)), -1);
    return among.filter((card) => startOf(card) <= lastStartAt).length;
  };
  const byProfile = [...groupBy(workers, (card) => card.run?.profile ?? card.assignee).values()];
  const onBoard = atLastStart(workers);
  return { maxSpawn: onBoard, maxInProgress: onBoard, maxPerProfile: Math.max(0, ...byProfile.map(atLastStart)) };
}
